// Reads the YAML that most manifests are written in, several times faster than js-yaml: block maps and lists, inline
// values, and literal blocks. It gives up at anything else, so it never has to word an error.
import type { Json, JsonObject } from "../base/json.js";
import { inlineValue, KEY, keyOf, MAX_DEPTH, NOT_SIMPLE } from "./simple-scalars.js";

// Tabs, controls, and characters that some reader takes for a space or a line break.
const UNUSUAL_CHARACTER = /[^\n -~\u00a1-\u167f\u1681-\u1fff\u2010-\u2027\u2030-\u205e\u2070-\u2fff\u3001-\ud7ff]/;
const MAP_KEY = new RegExp(`(?:${KEY}):(?=[ \\n]|$)`, "iy");
const MARKER = /---(?: +#.*| *)(?=\n|$)/y;
const LITERAL_HEADER = /^\|(-?) *$/;

const [LINE_FEED, SPACE, HASH, DASH, BAR] = [0x0a, 0x20, 0x23, 0x2d, 0x7c];

/** The column at a document marker, and at the end of the text. */
const NO_CONTENT = -1;

class BlockReader {
  /** Between steps, at the next content. */
  private at = 0;
  private column = NO_CONTENT;

  constructor(private readonly text: string) {}

  private endOfLine(from: number): number {
    const end = this.text.indexOf("\n", from);
    return end < 0 ? this.text.length : end;
  }

  private afterSpaces(from: number): number {
    let at = from;
    while (this.text.charCodeAt(at) === SPACE) at++;
    return at;
  }

  /** From the start of a line, passes over blank lines and comments. */
  private seek(from: number): void {
    const { text } = this;
    for (let start = from; start < text.length; start = this.endOfLine(this.at) + 1) {
      this.at = this.afterSpaces(start);
      const first = text.charCodeAt(this.at);
      if (first === LINE_FEED || first === HASH || this.at === text.length) continue;
      this.column = this.at === start && text.startsWith("---", start) ? NO_CONTENT : this.at - start;
      return;
    }
    this.at = text.length;
    this.column = NO_CONTENT;
  }

  private get isAtItem(): boolean {
    if (this.text.charCodeAt(this.at) !== DASH) return false;
    const next = this.text.charCodeAt(this.at + 1);
    return next === SPACE || next === LINE_FEED;
  }

  /** The index after the key's colon, or 0 where no key stands. */
  private endOfKey(): number {
    MAP_KEY.lastIndex = this.at;
    return MAP_KEY.test(this.text) ? MAP_KEY.lastIndex : 0;
  }

  private map(depth: number): JsonObject {
    const [map, indent]: [JsonObject, number] = [{}, this.column];
    while (this.column === indent) {
      const end = this.endOfKey();
      if (end === 0) throw NOT_SIMPLE;
      const key = keyOf(this.text.slice(this.at, end - 1));
      if (depth === 0 && key in map) throw NOT_SIMPLE;
      map[key] = this.value(end, indent, true, depth);
    }
    if (this.column > indent) throw NOT_SIMPLE;
    return map;
  }

  private list(depth: number): Json[] {
    const [list, indent]: [Json[], number] = [[], this.column];
    while (this.column === indent && this.isAtItem) {
      const dash = this.at;
      this.at = this.afterSpaces(dash + 1);
      this.column += this.at - dash;
      list.push(this.endOfKey() > 0 ? this.map(depth + 1) : this.value(dash + 1, indent, false, depth));
    }
    if (this.column > indent) throw NOT_SIMPLE;
    return list;
  }

  private collection(depth: number): Json {
    if (depth > MAX_DEPTH) throw NOT_SIMPLE;
    return this.isAtItem ? this.list(depth) : this.map(depth);
  }

  /** What follows a key or a dash that stands at `indent`. A key's list may stand at the same column. */
  private value(from: number, indent: number, hasKey: boolean, depth: number): Json {
    const start = this.afterSpaces(from);
    const end = this.endOfLine(start);
    const first = this.text.charCodeAt(start);
    if (first === BAR) return this.literal(this.text.slice(start, end), end + 1, indent);
    this.seek(end + 1);
    if (start < end && first !== HASH) {
      return inlineValue(this.column > indent ? this.unwrapped(start, end, indent) : this.text.slice(start, end));
    }
    const isNested = this.column > indent || (hasKey && this.column === indent && this.isAtItem);
    return isNested ? this.collection(depth + 1) : null;
  }

  /** A value that is wrapped over several lines, as one line. Comments, gaps and escaped breaks fold otherwise. */
  private unwrapped(start: number, firstEnd: number, indent: number): string {
    const lines = [this.text.slice(start, firstEnd)];
    for (let end = firstEnd; this.column > indent;) {
      if (this.at - this.column !== end + 1) throw NOT_SIMPLE;
      end = this.endOfLine(this.at);
      lines.push(this.text.slice(this.at, end));
      this.seek(end + 1);
    }
    const trimmed = lines.map((line) => line.trimEnd());
    if (trimmed.some((line) => line.includes(" #") || line.endsWith("\\"))) throw NOT_SIMPLE;
    return trimmed.join(" ");
  }

  private literal(header: string, from: number, outer: number): string {
    const { text } = this;
    const chomping = LITERAL_HEADER.exec(header)?.[1];
    const indent = this.afterSpaces(from) - from;
    if (chomping === undefined || indent <= outer || this.endOfLine(from) === from + indent) throw NOT_SIMPLE;
    const lines: string[] = [];
    let start = from;
    for (let end; start < text.length; start = end + 1) {
      const content = this.afterSpaces(start);
      end = this.endOfLine(content);
      if (content - start < indent && content < end) break;
      if (end === text.length) throw NOT_SIMPLE;
      lines.push(text.slice(Math.min(start + indent, end), end));
    }
    while (lines.at(-1) === "") lines.pop();
    this.seek(start);
    return lines.join("\n") + (chomping === "-" ? "" : "\n");
  }

  documents(): Json[] {
    const documents: Json[] = [];
    this.seek(0);
    const hasContent = (): boolean => this.column !== NO_CONTENT;
    if (hasContent()) documents.push(this.collection(0));
    while (this.at < this.text.length) {
      MARKER.lastIndex = this.at;
      if (hasContent() || !MARKER.test(this.text)) throw NOT_SIMPLE;
      this.seek(MARKER.lastIndex + 1);
      documents.push(hasContent() ? this.collection(0) : null);
    }
    return documents;
  }
}

/** Every document of a text. Undefined where it is not simple, or not YAML at all. */
export function readSimple(text: string): Json[] | undefined {
  try {
    return UNUSUAL_CHARACTER.test(text) ? undefined : new BlockReader(text).documents();
  } catch (error) {
    // A line of megabytes can overflow the stack of a regular expression.
    if (error === NOT_SIMPLE || error instanceof RangeError) return undefined;
    throw error;
  }
}
