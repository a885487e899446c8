// Edits one field in a YAML or JSON text, and leaves every other byte as it is.
import { isDeepStrictEqual } from "node:util";
import {
  Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  type Node,
  parseDocument,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { isObject, type Json, parseJson, type Path } from "../base/json.js";
import { oncePerText } from "../base/per-text.js";
import { splitDocuments } from "./chunks.js";
import { parseDocuments } from "./documents.js";
import { yamlText } from "./yaml-text.js";

export type TextEdit = { path: Path } & ({ set: Json } | { remove: true } | { rename: string } | { quote: true });

type Splice = [from: number, to: number, text: string];

const OPTIONS = { version: "1.1", uniqueKeys: false, prettyErrors: false } as const;
const lineStart = (text: string, at: number): number => text.lastIndexOf("\n", at - 1) + 1;
const lineEnd = (text: string, at: number): number => (text.includes("\n", at) ? text.indexOf("\n", at) : text.length);
const startOf = (item: unknown): number =>
  isPair(item) ? startOf(item.key) : isNode(item) ? (item.range?.[0] ?? 0) : 0;

function endOf(item: unknown, text: string): number {
  if (isPair(item)) return Math.max(endOf(item.key, text) + 1, endOf(item.value, text));
  if (isCollection(item) && !item.flow) return endOf(item.items.at(-1), text);
  return isNode(item) ? text.slice(0, item.range?.[1]).trimEnd().length : 0;
}

/** In flow style. JSON stays JSON. */
function inline(value: Json, isJson: boolean): string {
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, isJson)).join(", ")}]`;
  if (isObject(value))
    return `{ ${Object.entries(value)
      .map(([key, item]) => `${inline(key, isJson)}: ${inline(item ?? null, isJson)}`)
      .join(", ")} }`;
  return typeof value === "string" && !isJson && /^[\w./-]+$/.test(value) && yamlText(value) === `${value}\n`
    ? value
    : JSON.stringify(value);
}

function inserted(text: string, parent: YAMLMap | YAMLSeq, addition: Json, isJson: boolean): Splice {
  const last = parent.items.at(-1);
  if (parent.flow) {
    const at = last ? endOf(last, text) : startOf(parent) + 1;
    return [at, at, (last ? ", " : "") + inline(addition, isJson).slice(1, -1).trim()];
  }
  const indent = " ".repeat(startOf(parent) - lineStart(text, startOf(parent)));
  const at = lineEnd(text, endOf(last, text));
  return [at, at, `\n${yamlText(addition).trimEnd()}`.replaceAll("\n", `\n${indent}`)];
}

function removed(text: string, parent: YAMLMap | YAMLSeq, index: number): Splice {
  const [before, item, next] = [parent.items[index - 1], parent.items[index], parent.items[index + 1]];
  const [start, end] = [startOf(item), endOf(item, text)];
  if (!before && !next) return [startOf(parent), endOf(parent, text), isMap(parent) ? "{}" : "[]"];
  const lead = text.slice(lineStart(text, start), start);
  if (!parent.flow && (!isMap(parent) || lead.trim() === "")) return [start - lead.length, lineEnd(text, end) + 1, ""];
  return next ? [start, startOf(next), ""] : [endOf(before, text), end, ""];
}

function spliceFor(text: string, root: Node | null, edit: TextEdit): Splice | undefined {
  const isJson = /^\s*\{\s*"/.test(text);
  const like = (old: unknown, value: Json): Splice => {
    const keepsQuotes = isScalar(old) && old.type?.startsWith("QUOTE") && typeof value === "string";
    return [startOf(old), endOf(old, text), inline(value, isJson || keepsQuotes === true)];
  };
  let parent: unknown = root;
  for (const [depth, step] of edit.path.entries()) {
    if (!isCollection(parent)) return undefined;
    const index = isMap(parent)
      ? parent.items.findIndex(({ key }) => isScalar(key) && key.source === step)
      : Number(step);
    const item: unknown = parent.items[index];
    if (item === undefined) {
      if (!("set" in edit)) return undefined;
      const addition = edit.path
        .slice(depth)
        .reduceRight<Json>((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), edit.set);
      return inserted(text, parent, addition, isJson);
    }
    const value = isPair(item) ? item.value : item;
    if (depth < edit.path.length - 1) parent = value;
    else if ("remove" in edit) return removed(text, parent, index);
    else if ("rename" in edit)
      return isPair(item) && !parent.has(edit.rename) ? like(item.key, edit.rename) : undefined;
    else if ("quote" in edit)
      return isScalar(value) ? [startOf(value), endOf(value, text), JSON.stringify(value.source)] : undefined;
    else return like(value, edit.set);
  }
  return undefined;
}

/** What kubectl reads, with a copy in place of each alias. Undefined where it refuses the text. */
const valueIn = (text: string): Json | undefined => parseJson(JSON.stringify(parseDocuments(text).values?.[0]));

/** One document may have many fixes. */
const withRanges = oncePerText((text) => parseDocument(text, OPTIONS));

/** What the document should hold afterwards. */
function expected(before: Json, written: Document, edit: TextEdit): unknown {
  const document = new Document(before);
  const old = written.getIn(edit.path, true);
  if ("set" in edit) document.setIn(edit.path, edit.set);
  else if ("quote" in edit) document.setIn(edit.path, isScalar(old) ? old.source : undefined);
  else {
    if ("rename" in edit) document.setIn([...edit.path.slice(0, -1), edit.rename], document.getIn(edit.path, true));
    document.deleteIn(edit.path);
  }
  return document.toJS();
}

/** The text with one field of its `index`th document edited. Undefined where more would change, as through an alias. */
export function withEdit(text: string, index: number, edit: TextEdit): string | undefined {
  const chunk = splitDocuments(text)[index];
  const document = chunk && withRanges(chunk.text);
  const splice = chunk && document?.errors.length === 0 ? spliceFor(chunk.text, document.contents, edit) : undefined;
  if (!chunk || !document || !splice) return undefined;
  const edited = chunk.text.slice(0, splice[0]) + splice[2] + chunk.text.slice(splice[1]);
  const [before, after] = [valueIn(chunk.text), valueIn(edited)];
  try {
    if (before === undefined || !isDeepStrictEqual(after, expected(before, document, edit))) return undefined;
  } catch {
    // The path leads through a scalar that a merge key brought in.
    return undefined;
  }
  const offset = text.split("\n", chunk.firstLine).reduce((sum, line) => sum + line.length + 1, 0);
  return text.slice(0, offset) + edited + text.slice(offset + chunk.text.length);
}
