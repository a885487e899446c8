import { structuredPatch } from "diff";
import { type Edit, type Fix, STANDARD_INPUT } from "../api/report.js";
import type { Violation } from "../api/rule.js";
import { groupBy } from "../base/collections.js";
import { lazy } from "../base/pending.js";
import { mayHoldSecret } from "../kube/secrets/recognise.js";
import type { TextEdit } from "../manifest/edit.js";
import { Locator } from "./locate.js";
import type { Outcome } from "./run-rules.js";

const editing = lazy(() => import("../manifest/edit.js"));

// Each fix is proved by parsing its document again and comparing its file, so without limits the work is quadratic.
const MAX_FIXES_PER_OBJECT = 20;
const MAX_FIXES_PER_TARGET = 200;

/** The violations of one target whose fix is worked out. Safe ones come first, since only those serve `--fix`. */
export function fixableAmong(outcomes: readonly Outcome[]): Set<Violation> {
  const offered = outcomes
    .flatMap(({ change, violations }) =>
      violations.filter(({ fix }) => fix).map((violation) => ({ change, violation })),
    )
    .toSorted((a, b) => Number(b.violation.fix?.safe) - Number(a.violation.fix?.safe));
  const byObject = groupBy(offered, ({ change }) => change.object);
  const allowed = new Set([...byObject.values()].flatMap((own) => own.slice(0, MAX_FIXES_PER_OBJECT)));
  return new Set(
    offered
      .filter((offer) => allowed.has(offer))
      .slice(0, MAX_FIXES_PER_TARGET)
      .map(({ violation }) => violation),
  );
}

/** An edit to one document of a file at head. */
export interface SourceEdit {
  file: string;
  document: number;
  edit: TextEdit;
}

/** Each has at least one line on both sides, as a suggested change must. */
function lineEdits(file: string, before: string, after: string): Edit[] {
  const { hunks } = structuredPatch("", "", before, after, "", "", { context: 0 });
  const lines = before.split("\n");
  return hunks.map(({ oldStart, oldLines, lines: signed }) => {
    const added = signed.filter((line) => line.startsWith("+")).map((line) => line.slice(1));
    const [line, endLine] = [oldStart, oldStart + oldLines - 1];
    if (oldLines > 0 && added.length > 0) return { file, line, endLine, text: added.join("\n") };
    return line > 1
      ? { file, line: line - 1, endLine, text: [lines[line - 2], ...added].join("\n") }
      : { file, line, endLine: endLine + 1, text: [...added, lines[endLine]].join("\n") };
  });
}

/** Undefined unless every edit can be made. Throws Pending. */
export function fixOf(safe: boolean, sources: readonly (SourceEdit | undefined)[], locator: Locator): Fix | undefined {
  const texts = new Map<string, string>();
  for (const source of sources) {
    const edited =
      source &&
      editing.get().withEdit(texts.get(source.file) ?? locator.text("head", source.file), source.document, source.edit);
    if (!source || edited === undefined || source.file === STANDARD_INPUT) return undefined;
    texts.set(source.file, edited);
  }
  const edits = [...texts].flatMap(([file, text]) =>
    lineEdits(locator.trees.head.realPaths.get(file) ?? file, locator.text("head", file), text),
  );
  return edits.length > 0 && !edits.some(({ text }) => mayHoldSecret(text)) ? { safe, edits } : undefined;
}
