import {
  constructFromEvents,
  defineMappingTag,
  defineScalarTag,
  defineSequenceTag,
  FAILSAFE_SCHEMA,
  loadAll,
  mapTag,
  mergeTag,
  NOT_RESOLVED,
  nullCoreTag,
  parseEvents,
  type ScalarTagDefinition,
  YAMLException,
} from "js-yaml";
import type { Json } from "../base/json.js";
import { type Objection, objectionTo, withMergesReversed } from "./go-reader.js";
import { LIMITS, passedLimit } from "./limits.js";
import { BOOLEAN_STARTS, NUMBER_STARTS, readBoolean, readNumber } from "./scalars.js";
import { readSimple } from "./simple.js";

export interface Problem {
  message: string;
  line: number;
  column: number;
}

export type Documents = { values: Json[]; problem?: undefined } | { values?: undefined; problem: Problem };

export const OVERSIZE: Problem = {
  message: `the file is larger than ${LIMITS.fileBytes >> 20} MiB`,
  line: 1,
  column: 1,
};

const identify = (): boolean => false;
const standardTag = (
  name: string,
  starts: string[] | undefined,
  read: (text: string) => Json | undefined,
): ScalarTagDefinition =>
  defineScalarTag(`tag:yaml.org,2002:${name}`, {
    implicit: starts !== undefined,
    implicitFirstChars: starts ?? null,
    resolve: (text) => read(text) ?? NOT_RESOLVED,
    identify,
  });

const KUBECTL_SCHEMA = FAILSAFE_SCHEMA.withTags(
  nullCoreTag,
  mergeTag,
  standardTag("bool", BOOLEAN_STARTS, readBoolean),
  standardTag("int", NUMBER_STARTS, readNumber),
  standardTag("float", undefined, readNumber),
  standardTag("binary", undefined, (text) => Buffer.from(text, "base64").toString()),
  // kubectl ignores a tag that it does not know.
  ...["!", "tag:"].flatMap((prefix) => [
    defineScalarTag(prefix, { matchByTagPrefix: true, resolve: (text) => text, identify }),
    defineSequenceTag<unknown[]>(prefix, {
      matchByTagPrefix: true,
      create: () => [],
      addItem: (list, item) => void list.push(item),
      identify,
    }),
    defineMappingTag(prefix, { ...mapTag, matchByTagPrefix: true, identify }),
  ]),
);

const OPTIONS = {
  schema: KUBECTL_SCHEMA,
  // A repeated key takes its last value.
  json: true,
  maxDepth: LIMITS.depth,
  maxTotalMergeKeys: LIMITS.expandedValues,
};

/** A merge asks `has` before it sets a key, and in kubectl it replaces the keys that stand above it. */
const MERGING_OPTIONS = {
  ...OPTIONS,
  schema: KUBECTL_SCHEMA.withTags(defineMappingTag(mapTag.tagName, { ...mapTag, has: () => false })),
};

const MAX_REPARSED_CHARACTERS = 200_000_000;

/** kubectl accepts a few things that the specification does not. Each repair keeps the value and the line numbers. */
function repair(text: string, { reason, mark }: YAMLException): string | undefined {
  if (!mark) return undefined;
  const at = Math.min(mark.position, text.length);
  const insert = (addition: string): string => text.slice(0, at) + addition + text.slice(at);
  if (reason === "deficient indentation" && at < text.length) {
    const start = text.lastIndexOf("\n", at - 1) + 1;
    return text.slice(0, start) + " ".repeat(40) + text.slice(start);
  }
  if (text[at] === "-" && /[,\]]/.test(text[at + 1] ?? "")) return `${text.slice(0, at)}"-"${text.slice(at + 1)}`;
  if (text[at] === "#" && /["'\]}]/.test(text[at - 1] ?? "")) return insert(" ");
  if (reason === "unknown escape sequence" && text[at] === "'") return text.slice(0, at - 1) + text.slice(at);
  return undefined;
}

function problemOf({ reason, mark }: YAMLException): Problem {
  const message = reason.includes("complex keys")
    ? "a key is itself a mapping, as in an unrendered {{ … }}"
    : // The parser quotes aliases and tags, and a password that starts with * or ! is read as one.
      reason.replace(/ ".*"| !<.*>|(?<=characters): .*/s, "");
  return { message, line: (mark?.line ?? 0) + 1, column: (mark?.column ?? 0) + 1 };
}

/** What comes in by pasting or merging, and for which the parser's own message names only a symptom. */
const STRAY_TEXT = [
  [/^<{7} /, "a merge conflict is not resolved"],
  [/^```/, "a Markdown code fence was pasted in"],
  [/^\s*\/\/ /, "a comment starts with //, which neither JSON nor YAML allows"],
  [/^[\w\s"./-]*:?\u00a0/, "there is a no-break space where a plain space belongs"],
] as const;

export function strayText(text: string, problem: Problem): Problem {
  const lines = text.split("\n", problem.line + 1);
  for (const [pattern, message] of STRAY_TEXT) {
    const index = lines.findIndex((line, at) => at >= problem.line - 3 && pattern.test(line));
    if (index >= 0) return { message, line: index + 1, column: 1 };
  }
  return problem;
}

const usesAliases = (text: string): boolean => text.includes("*") && text.includes("&");

function problemAt(text: string, { message, offset }: Objection): Problem {
  const lines = text.slice(0, offset).split("\n");
  return { message, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

/** For what Go's own encoder wrote, which holds nothing that its reader would object to. */
export function parseEncoded(text: string): Documents {
  if (text.length > LIMITS.fileBytes) return { problem: OVERSIZE };
  // The encoder's documents stand alone, so one that is not simple need not slow the others down.
  const documents = text.split(/(?<=\n)---\n/).map((one) => readSimple(one) ?? parseYaml(one, true).values);
  return documents.every((values) => values !== undefined) ? { values: documents.flat() } : parseYaml(text, true);
}

function parseYaml(text: string, suitsGo = false): Documents {
  let first: Problem | undefined;
  for (let source = text.replace(/(?<=^---\n)\ufeff/gm, ""), spent = 0; ; spent += source.length) {
    try {
      const events = parseEvents(source, OPTIONS);
      const objection = suitsGo ? undefined : objectionTo(source, events);
      if (objection?.repaired !== undefined && spent < MAX_REPARSED_CHARACTERS) {
        source = objection.repaired;
        continue;
      }
      if (objection) return { problem: problemAt(source, objection) };
      const values = constructFromEvents(withMergesReversed(source, events), { ...MERGING_OPTIONS, source }) as Json[];
      const limit = usesAliases(text) ? passedLimit(values) : undefined;
      return limit ? { problem: { message: limit, line: 1, column: 1 } } : { values };
    } catch (error) {
      if (error instanceof RangeError) return { problem: { message: "aliases nest too deeply", line: 1, column: 1 } };
      if (!(error instanceof YAMLException)) throw error;
      first ??= strayText(text, problemOf(error));
      const repaired = spent < MAX_REPARSED_CHARACTERS ? repair(source, error) : undefined;
      if (repaired === undefined) return { problem: first };
      source = repaired;
    }
  }
}

/** As `parseDocuments`, with js-yaml alone. */
export function parseInFull(text: string): Documents {
  if (!/^\s*\{/.test(text)) return parseYaml(text);
  // kubectl also reads JSON objects that simply follow one another.
  const asOne = parseYaml(text, /^\s*\{\s*"/.test(text));
  return asOne.problem && /\}\s*\n\{/.test(text) ? parseYaml(separateJsonObjects(text), true) : asOne;
}

/** Every document of a YAML or JSON text, with the values that kubectl would read. */
export function parseDocuments(text: string): Documents {
  if (text.length > LIMITS.fileBytes) return { problem: OVERSIZE };
  const values = readSimple(text);
  return values ? { values } : parseInFull(text);
}

function separateJsonObjects(text: string): string {
  return text.replace(/(?<=\}[ \t\r\n]*\n)\{/g, "--- {");
}

/** The first key that a mapping repeats. kubectl takes the last value, but Kustomize refuses the file. */
export function repeatedKey(text: string): Problem | undefined {
  try {
    loadAll(text, { ...OPTIONS, json: false });
    return undefined;
  } catch (error) {
    return error instanceof YAMLException && error.reason.includes("duplicated") ? problemOf(error) : undefined;
  }
}

/** Set where a text's aliases pass the limits, so that no renderer may be given it. */
export function aliasProblemIn(text: string): Problem | undefined {
  const namesAfter = (sign: RegExp): string[] => Array.from(text.matchAll(sign), ([, name = ""]) => name);
  // Descriptions in CRDs are full of both signs, and parsing those takes long.
  const anchors = new Set(usesAliases(text) ? namesAfter(/&(?=([\w-]+|\S))/g) : []);
  const isUsed = anchors.size > 0 && namesAfter(/\*(?=([\w-]+|\S))/g).some((name) => anchors.has(name));
  const problem = isUsed ? parseYaml(text, true).problem : undefined;
  return problem && /^(aliases|merge keys) /.test(problem.message) ? problem : undefined;
}
