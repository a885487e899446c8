import type { Path } from "../../src/rule-kit/index.js";
import { dependsOnWhole, type Problem } from "./problem.js";

/** Keeps the work linear in an object with thousands of faults. */
const MAX_EFFECTS = 200;

const isWithin = (path: Path, outer: Path): boolean => outer.every((segment, index) => path[index] === segment);

/** Whether `cause` is the reason for `effect`, so that mending the one may mend both. */
function explains(cause: Problem, effect: Problem): boolean {
  if (cause === effect || cause.severity !== undefined) return cause !== effect && isMisplaced(cause, effect);
  if (effect.cause === "required") {
    return isMisplaced(cause, effect) || (cause.cause === "type" && isWithin(effect.path, cause.path));
  }
  if (effect.cause !== "relation" || cause.cause === "relation" || cause.cause === "duplicate") return false;
  // A rule is often about a few fields of a large value, but a fault anywhere in that value may be what it met.
  return (
    isWithin(cause.path, effect.scope ?? effect.path) && (cause.cause !== "metadata" || effect.alsoAt !== undefined)
  );
}

function isMisplaced(cause: Problem, effect: Problem): boolean {
  if (cause.meant === undefined || effect.cause !== "required") return false;
  const intended = [...cause.path.slice(0, -1), cause.meant];
  return isWithin(effect.path, intended) || (cause.meant === cause.path.at(-1) && cause.meant === effect.path.at(-1));
}

/** One problem for each cause. A misplaced field is certain once the server misses it where it belongs. */
export function withoutEffects(problems: readonly Problem[]): Problem[] {
  const effects = problems.filter(dependsOnWhole).slice(0, MAX_EFFECTS);
  const explained = new Set(effects.filter((effect) => problems.some((cause) => explains(cause, effect))));
  return problems
    .filter((problem) => !explained.has(problem))
    .map((problem) =>
      problem.severity && effects.some((effect) => isMisplaced(problem, effect))
        ? { ...problem, severity: undefined, says: "is not a known field, and a required one is missing for it" }
        : problem,
    );
}
