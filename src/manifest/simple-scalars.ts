// The values that fit on one line, for the reader of simple YAML.
import type { Json, JsonObject } from "../base/json.js";
import { resolvePlain } from "./scalars.js";

/** Thrown at anything that the simple reader leaves to js-yaml, whether it is valid or not. */
export const NOT_SIMPLE = new Error("the text is not simple YAML");

export const MAX_DEPTH = 60;

const QUOTED = String.raw`"(?:[^"\\\n]|\\["\\bfnrt])*"|'(?:[^'\n]|'')*'`;

/** A word that starts with a letter and is surely a string, or a quoted text. */
export const KEY = String.raw`(?!(?:[yn]|yes|no|on|off|true|false|null):)[a-z][\w./-]{0,300}|"[^"\\\n]{0,300}"`;

const BLOCK_PLAIN = /^(?:[^\s\-?:,[\]{}#&*!|>'"%@`<]|-(?=\S)|<(?!<))(?:[^\s:]|:(?=\S)| +[^\s#:])*/;
const BLOCK_QUOTED = new RegExp(`^(?:${QUOTED})`);
const FLOW_SCALAR = new RegExp(String.raw`(?:${QUOTED}|-{0,2}[\w./$][\w./$=@*+-]*(?::[\w./-][\w./$=@*+-]*)*) *`, "y");
const FLOW_KEY = new RegExp(`(${KEY}): +`, "iy");
const LINE_END = /^(?: +#.*| *)$/;

function unquote(text: string): string {
  const inside = text.slice(1, -1);
  if (text.startsWith("'")) return inside.replaceAll("''", "'");
  return inside.includes("\\") ? (JSON.parse(text) as string) : inside;
}

const isQuoted = (text: string): boolean => text.startsWith('"') || text.startsWith("'");

function plain(text: string): Json {
  if (text.length < 6 && /^[-+]?\.(inf|nan)$/i.test(text)) throw NOT_SIMPLE;
  return resolvePlain(text);
}

export function keyOf(written: string): string {
  if (written === '"__proto__"') throw NOT_SIMPLE;
  return written.startsWith('"') ? written.slice(1, -1) : written;
}

/** Reads `[a, b]` and `{a: b}`. */
class FlowReader {
  at = 0;

  constructor(private readonly line: string) {}

  private take(pattern: RegExp): RegExpExecArray {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.line);
    if (!match) throw NOT_SIMPLE;
    this.at = pattern.lastIndex;
    return match;
  }

  private skip(character: string): boolean {
    while (this.line[this.at] === " ") this.at++;
    if (this.line[this.at] !== character) return false;
    this.at++;
    return true;
  }

  private each(closer: string, read: () => void): void {
    if (this.skip(closer)) return;
    do {
      while (this.line[this.at] === " ") this.at++;
      read();
    } while (this.skip(","));
    if (!this.skip(closer)) throw NOT_SIMPLE;
  }

  value(depth: number): Json {
    if (depth > MAX_DEPTH) throw NOT_SIMPLE;
    if (this.skip("[")) {
      const list: Json[] = [];
      this.each("]", () => list.push(this.value(depth + 1)));
      return list;
    }
    if (this.skip("{")) {
      const map: JsonObject = {};
      this.each("}", () => (map[keyOf(this.take(FLOW_KEY)[1] ?? "")] = this.value(depth + 1)));
      return map;
    }
    const text = this.take(FLOW_SCALAR)[0].trimEnd();
    return isQuoted(text) ? unquote(text) : plain(text);
  }
}

function ending(line: string, at: number, value: Json): Json {
  if (at < line.length && !LINE_END.test(line.slice(at))) throw NOT_SIMPLE;
  return value;
}

/** The value that the rest of a line holds. */
export function inlineValue(line: string): Json {
  if (line.startsWith("[") || line.startsWith("{")) {
    const reader = new FlowReader(line);
    const value = reader.value(0);
    return ending(line, reader.at, value);
  }
  const quoted = isQuoted(line);
  const text = (quoted ? BLOCK_QUOTED : BLOCK_PLAIN).exec(line)?.[0];
  if (text === undefined) throw NOT_SIMPLE;
  return ending(line, text.length, quoted ? unquote(text) : plain(text));
}
