import { describe, keyOf, type Violation } from "../../src/rule-kit/index.js";
import { namesOf, type Selection, sourcesOf } from "./selection.js";

/** Machines that go on running, but leave a health check which still has others. */
export function lostMachines(selection: Selection): Violation | undefined {
  const { row, before, after } = selection;
  const selector = row.selectorOf(after);
  if (!before || !selector || selection.dependsOnUnresolved(selector)) return undefined;
  const covered = new Set(sourcesOf(selection.pick("later", selector)).map(keyOf));
  const lost = selection
    .surviving(selection.pick("now", row.selectorOf(before)))
    .filter(({ source }) => !covered.has(keyOf(source)));
  const cause = lost.length > 0 && selection.cause(row.path, lost);
  if (!cause) return undefined;
  return {
    ...cause,
    severity: "warning",
    message: `${describe(after)} will stop selecting the Machines of ${namesOf(lost)}, so ${row.effect} there`,
    remedy: "change the selector and those labels together",
    evidence: selection.evidence(row.path, selector, lost),
  };
}
