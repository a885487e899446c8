import { CST, Lexer } from "yaml";
import { getOrAdd } from "../base/collections.js";
import { oncePerText } from "../base/per-text.js";
import { scanHeaders } from "../manifest/scan.js";
import { MARKER, parseDirective, type Directive } from "./directive.js";

// Reach is worked out from indentation, so that it also holds in a Helm template and in a file that does not parse.

export interface Comment {
  /** Lines count from 1. */
  line: number;
  from: number;
  to: number;
  /** What it stands on: the object and the keys that lead there. It stays the same when lines move. */
  subject: string;
  /** Undefined where the comment is not in the form. */
  directives: Directive[] | undefined;
}

const COMMENT = new RegExp(String.raw`^#+\s*${MARKER}(-file)?\b:?(.*)`);
const LEXER_MARKS: string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];

const isBoundary = (line: string): boolean => /^(---|\.\.\.)(\s|$)/.test(line);
const isContent = (line: string): boolean => /^\s*[^\s#]/.test(line) && !isBoundary(line);
const isItem = (line: string): boolean => /^\s*-(\s|$)/.test(line);
/** A list item may stand at its key's indentation, and is still beneath it. */
const depthOf = (line: string): number => line.search(/\S/) + (isItem(line) ? 0.5 : 0);

/** Real comments only: the same words inside a string, such as a file in a ConfigMap, mean nothing. */
function* commentTokens(text: string): Generator<{ index: number; text: string }> {
  let [index, previous] = [0, ""];
  for (const token of new Lexer().lex(text)) {
    if (token.startsWith("#") && previous !== CST.SCALAR) yield { index, text: token };
    else if (!LEXER_MARKS.includes(token)) index += token.split("\n").length - 1;
    previous = token;
  }
}

function indexFrom(lines: string[], start: number, test: (line: string) => boolean): number {
  let index = start;
  while (index < lines.length && !test(lines[index] ?? "")) index++;
  return index;
}

/** A file's documents and nesting, worked out once for all its comments. */
class Outline {
  private readonly starts: number[] = [];
  private readonly parents: (number | undefined)[] = [];
  private readonly documents = new Map<number, { end: number; firstContent: number; identity: unknown }>();

  constructor(private readonly lines: string[]) {
    let [start, open]: [number, { index: number; depth: number }[]] = [0, []];
    lines.forEach((line, index) => {
      if (isBoundary(line)) [start, open] = [index + 1, []];
      this.starts[index] = start;
      if (!isContent(line)) return;
      const depth = depthOf(line);
      while ((open.at(-1)?.depth ?? -1) >= depth) open.pop();
      this.parents[index] = open.at(-1)?.index;
      open.push({ index, depth });
    });
  }

  /** The keys above a line, nearest first. A list item keeps its first value, which most often names it. */
  private keysTo(index: number | undefined): string[] {
    const line = index === undefined ? undefined : this.lines[index];
    if (index === undefined || line === undefined) return [];
    return [(line.split(isItem(line) ? " #" : ":")[0] ?? "").trim(), ...this.keysTo(this.parents[index])];
  }

  reachOf(index: number): Pick<Comment, "from" | "to" | "subject"> {
    const { lines } = this;
    const anchor = indexFrom(lines, index, isContent);
    const start = this.starts[anchor] ?? this.starts.at(-1) ?? 0;
    const { end, firstContent, identity } = getOrAdd(this.documents, start, () => {
      const last = indexFrom(lines, start, isBoundary);
      return {
        end: last,
        firstContent: indexFrom(lines, start, isContent),
        identity: scanHeaders(`${lines.slice(start, last).join("\n")}\n`) ?? [],
      };
    });
    if (anchor > index && firstContent >= anchor)
      return { from: start + 1, to: end, subject: JSON.stringify([identity]) };
    const depth = depthOf(lines[anchor] ?? "");
    const next = indexFrom(lines, anchor + 1, (line) => isContent(line) && depthOf(line) <= depth);
    return { from: anchor + 1, to: Math.min(next, end), subject: JSON.stringify([identity, this.keysTo(anchor)]) };
  }
}

/**
 * A comment covers the line that it ends, or else the next one, with everything beneath that line. Above a
 * document's first key it covers the document, and as `ignore-file` the whole file.
 */
export const commentsIn = oncePerText((text): readonly Comment[] => {
  if (!text.includes(MARKER)) return [];
  const outline = new Outline(text.split(/\r?\n/));
  return [...commentTokens(text)].flatMap(({ index, text: comment }) => {
    const [found, wholeFile, directive = ""] = COMMENT.exec(comment) ?? [];
    if (!found) return [];
    const reach = wholeFile ? { from: 1, to: Infinity, subject: directive.trim() } : outline.reachOf(index);
    return { line: index + 1, ...reach, directives: parseDirective(directive) };
  });
});
