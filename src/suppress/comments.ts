import { CST, Lexer } from "yaml";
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

/** The keys above a line, nearest first. A list item keeps its first value, which most often names it. */
function keysTo(lines: string[]): string[] {
  let depth = Infinity;
  return lines
    .toReversed()
    .filter((line) => isContent(line) && depthOf(line) < depth && (depth = depthOf(line)) >= 0)
    .map((line) => (line.split(isItem(line) ? " #" : ":")[0] ?? "").trim());
}

function reachOf(lines: string[], index: number): Pick<Comment, "from" | "to" | "subject"> {
  const anchor = indexFrom(lines, index, isContent);
  const start = lines.findLastIndex((line, at) => at < anchor && isBoundary(line)) + 1;
  const end = indexFrom(lines, anchor, isBoundary);
  const identity = scanHeaders(`${lines.slice(start, end).join("\n")}\n`) ?? [];
  if (anchor > index && !lines.slice(start, anchor).some(isContent)) {
    return { from: start + 1, to: end, subject: JSON.stringify([identity]) };
  }
  const depth = depthOf(lines[anchor] ?? "");
  const next = indexFrom(lines, anchor + 1, (line) => isContent(line) && depthOf(line) <= depth);
  const subject = JSON.stringify([identity, keysTo(lines.slice(start, anchor + 1))]);
  return { from: anchor + 1, to: Math.min(next, end), subject };
}

/**
 * A comment covers the line that it ends, or else the next one, with everything beneath that line. Above a
 * document's first key it covers the document, and as `ignore-file` the whole file.
 */
export function commentsIn(text: string): Comment[] {
  if (!text.includes(MARKER)) return [];
  const lines = text.split(/\r?\n/);
  return [...commentTokens(text)].flatMap(({ index, text: comment }) => {
    const [found, wholeFile, directive = ""] = COMMENT.exec(comment) ?? [];
    if (!found) return [];
    const reach = wholeFile ? { from: 1, to: Infinity, subject: directive.trim() } : reachOf(lines, index);
    return { line: index + 1, ...reach, directives: parseDirective(directive) };
  });
}
