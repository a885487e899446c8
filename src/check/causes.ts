import type { Location } from "../api/report.js";
import { oncePer, unique } from "../base/collections.js";
import { SIDES } from "../base/side.js";
import { lineOf } from "../manifest/line-of.js";
import { lineageOf, type Output, type Unit } from "../render/unit.js";
import { Locator } from "./locate.js";

const readBy = ({ inputs, related = [] }: Unit): string[] => [...inputs.toReversed(), ...related];

/** The changed files that a unit reads or, failing those, that the nearest unit above it does. */
export function editsBehind(unit: Unit, changed: ReadonlySet<string>): string[] {
  for (const from of lineageOf(unit)) {
    const edited = unique(readBy(from).filter((file) => changed.has(file)));
    // What a neighbour's manifest declares does not reach an applier beside it.
    const own = from === unit ? edited : notMerelyListed(from, edited);
    if (edited.length > 0) return own.length > 0 ? own : edited;
  }
  return [];
}

const originsIn = oncePer(({ objects }: Output) => new Set(objects.map(({ origin }) => origin?.file)));

/** Leaves out the files that only give objects of their own. Patches, values and kustomizations remain. */
export function notMerelyListed(unit: Unit, files: readonly string[]): string[] {
  const origins = originsIn(unit.output());
  return files.filter((file) => !origins.has(file));
}

export function isOnEditedLine(unit: Unit, near: readonly string[], locator: Locator): boolean {
  const files = [...lineageOf(unit)].flatMap(readBy).filter((file) => locator.isChanged(file));
  return files.some((file) =>
    locator
      .changedLines("head", file)
      .some((line) => near.some((word) => locator.lines("head", file)[line - 1]?.includes(word))),
  );
}

/** The edited line that has one of these words, else any edited line, else the word in `file`. Throws Pending. */
export function placeNear(unit: Unit, file: string, near: readonly string[], locator: Locator): Location {
  const { changed } = locator.trees;
  const files = unique([
    ...(changed.has(file) ? [file] : []),
    ...editsBehind(unit, changed),
    ...[...lineageOf(unit)]
      .slice(0, 2)
      .flatMap(readBy)
      .filter((read) => changed.has(read)),
  ]);
  const mayFeedSecret = unit.output().secrets !== undefined;
  const edits = SIDES.toReversed().flatMap((side) =>
    files.flatMap((edited) => locator.changedLines(side, edited).map((line) => ({ side, file: edited, line }))),
  );
  const naming = edits.find((edit) =>
    near.some((word) => locator.lines(edit.side, edit.file)[edit.line - 1]?.includes(word)),
  );
  const text = locator.text("head", file);
  const word = near.find((candidate) => text.includes(candidate));
  const written = { side: "head" as const, file, line: word === undefined ? 1 : lineOf(word, text) };
  // Where the fault is only a consequence, as of a folder that is gone, the word shows more than the edit does.
  const isOwn = word !== undefined && (changed.has(file) || edits.every(({ side }) => side === "base"));
  const place = (naming?.side === "head" ? naming : undefined) ?? (isOwn ? written : (naming ?? edits[0] ?? written));
  return locator.atLine(place.side, place.file, place.line, undefined, mayFeedSecret);
}
