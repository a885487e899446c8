import { closest } from "fastest-levenshtein";

/** `; the nearest valid key is "exclude"`, to end a message about a word that is not among `known`. */
export function nearestHint(word: string, known: readonly string[], noun: string): string {
  return known.length === 0 ? "; there are none" : `; the nearest valid ${noun} is "${closest(word, known)}"`;
}

/** What is wrong with a rule id, if anything. One with a slash may belong to a module that this run does not load. */
export function unknownRule(id: string, rules: readonly { id: string }[]): string | undefined {
  const ids = rules.map((rule) => rule.id);
  return ids.includes(id) || id.includes("/") ? undefined : `unknown rule "${id}"${nearestHint(id, ids, "rule")}`;
}
