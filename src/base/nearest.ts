import { distance } from "fastest-levenshtein";

const bare = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, "");
const letters = (name: string): string => Array.from(name).sort().join("");

/** Edits between two names. Case and separators count for nothing, and swapped letters for one. */
function editsBetween(a: string, b: string): number {
  const edits = distance(bare(a), bare(b));
  return edits === 2 && letters(bare(a)) === letters(bare(b)) ? 1 : edits;
}

export interface Suggestion {
  name: string;
  /** So close that it must be a slip, rather than some other name. */
  isNearMiss: boolean;
}

const wordsOf = (name: string): string[] => name.split(/(?<=[a-z])(?=[A-Z])/);

/** Real names come in such pairs: `clusterIP` and `clusterIPs`, `hostIPC` and `hostIP`, `IPv4` and `IPv6`. */
function areCounterparts(written: string, name: string): boolean {
  const stem = (text: string): string => text.replace(/(?<=[a-z])[A-Z]{2,}s?$|\d+/g, "#");
  return stem(written) === stem(name);
}

/** Two letters left out or added, or one slip in each of two words. Two in one word make `internal` of `external`. */
function areTwoSlips(written: string, name: string): boolean {
  const [given, meant] = [wordsOf(written), wordsOf(name)];
  if (given.length !== meant.length || name.length < 8) return false;
  const isSpread = given.every((word, index) => editsBetween(word, meant[index] ?? "") < 2);
  return isSpread || Math.abs(written.length - name.length) === 2;
}

function isSlip(written: string, name: string, edits: number): boolean {
  if (edits === 0) return true;
  if (Math.max(written.length, name.length) < 4 || areCounterparts(written, name)) return false;
  return edits === 1 || (edits === 2 && areTwoSlips(written, name));
}

/** The known name that `written` was most likely meant to be, if any is like it. */
export function nearest(written: string, names: Iterable<string>): Suggestion | undefined {
  let best: { name: string; edits: number } | undefined;
  for (const name of names) {
    const edits = editsBetween(written, name);
    if (!best || edits < best.edits) best = { name, edits };
  }
  if (!best || best.edits > Math.max(1, written.length / 3)) return undefined;
  return { name: best.name, isNearMiss: isSlip(written, best.name, best.edits) };
}
