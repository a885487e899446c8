import { groupBy } from "../base/collections.js";

const HAS_CONTENT = /^[ \t]*[^\s#%]/m;

/** One document's text, its index in the file, and the number of lines before it. */
export interface Chunk {
  text: string;
  index: number;
  firstLine: number;
}

function startsDocument(text: string, at: number, isJson: boolean): boolean {
  if (text[at] === "{") return isJson;
  return text[at] === "-" && text.startsWith("---", at) && text.charAt(at + 3).trim() === "";
}

/** Splits at document markers, so that one document of a large file can be parsed on its own. */
export function splitDocuments(text: string): Chunk[] {
  const isJson = /^\s*\{/.test(text);
  const chunks: Chunk[] = [];
  for (let start = 0, lines = 0, end = 0; start < text.length; start = end) {
    const firstLine = lines;
    do {
      end = text.indexOf("\n", end) + 1 || text.length;
      lines++;
    } while (end < text.length && !startsDocument(text, end, isJson));
    const piece = text.slice(start, end);
    if (start > 0 || HAS_CONTENT.test(piece)) chunks.push({ text: piece, index: chunks.length, firstLine });
  }
  return chunks;
}

/** For each chunk of `after`, the chunk of `before` that has the same text, if there is one. None is given twice. */
export function twinsOf<T extends Chunk>(before: readonly T[], after: readonly Chunk[]): (T | undefined)[] {
  if (before.length === 0) return [];
  // Most edits leave both ends alone, and comparing texts is far quicker than hashing them.
  const shortest = Math.min(before.length, after.length);
  let [leading, trailing] = [0, 0];
  while (leading < shortest && before[leading]?.text === after[leading]?.text) leading++;
  while (leading + trailing < shortest && before.at(-1 - trailing)?.text === after.at(-1 - trailing)?.text) trailing++;
  const between = groupBy(before.slice(leading, before.length - trailing), ({ text }) => text);
  return after.map(({ text, index }) => {
    if (index < leading) return before[index];
    return index < after.length - trailing ? between.get(text)?.shift() : before.at(index - after.length);
  });
}
