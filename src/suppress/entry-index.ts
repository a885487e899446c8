import type { Finding } from "../api/report.js";
import { groupBy, oncePer, unique } from "../base/collections.js";
import type { Entry } from "./entry.js";

const WORDS = /[\p{L}\p{N}]+/gu;

/** The whole words that any text which matches a glob must hold. */
export function wordsRequiredBy(glob: string): string[] {
  return /[{}()[\]\\|+]/.test(glob) ? [] : glob.split(/[^\p{L}\p{N}*?]+/u).filter((word) => /^[^*?]+$/.test(word));
}

/** Files each entry under its rarest word, so that a finding is not tried against every entry. */
const indexOf = oncePer((entries: readonly Entry[]) => {
  const uses = groupBy(
    entries.flatMap(({ words }) => words),
    (word) => word,
  );
  const rarity = (word: string): number => uses.get(word)?.length ?? 0;
  const placed = entries.map((entry, place) => ({ entry, place }));
  return groupBy(placed, ({ entry }) => entry.words.toSorted((a, b) => rarity(a) - rarity(b))[0] ?? "");
});

/** In the order in which they are written. */
export function entriesCovering(finding: Finding, entries: readonly Entry[]): Entry[] {
  if (entries.length === 0) return [];
  const { object, location, targets, path = "" } = finding;
  const words = [...Object.values({ ...object }), location.file, ...targets, path].join(" ").match(WORDS) ?? [];
  return unique(["", ...words])
    .flatMap((word) => indexOf(entries).get(word) ?? [])
    .filter(({ entry }) => entry.covers(finding))
    .sort((a, b) => a.place - b.place)
    .map(({ entry }) => entry);
}
