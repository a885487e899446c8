import {
  AUTOSCALER_KINDS,
  defineRule,
  DISRUPTION_BUDGET,
  groupBy,
  keyOf,
  minimumPath,
  PODS,
  SCALE_TARGET,
  WORKLOAD_KINDS,
  type Change,
  type Context,
  type Violation,
} from "../../src/rule-kit/index.js";
import { coverageIn } from "./coverage.js";
import { noDisruption } from "./no-disruption.js";
import { overlaps } from "./overlap.js";

/** Judges each budget of a namespace once, and files what it finds under the object that causes it. */
function violationsIn(namespace: string | undefined, context: Context): Map<string, Violation[]> {
  const after = coverageIn(namespace, "after", context);
  const before = after.length > 0 ? coverageIn(namespace, "before", context) : [];
  const earlier = new Map(before.map((coverage) => [keyOf(coverage.budget), coverage]));
  const violations = [
    ...after.flatMap((coverage) => noDisruption(coverage, earlier.get(keyOf(coverage.budget)), context) ?? []),
    ...overlaps(after, before, context),
  ];
  return groupBy(violations, ({ object }) => (object ? keyOf(object) : ""));
}

function mayMatter(change: Change, context: Context): boolean {
  const { type, ref, object } = change;
  if (ref.kind === DISRUPTION_BUDGET) return type !== "removed" && (context.all || change.touches("spec"));
  if (type !== "modified") return type === "created" || change.deletes;
  return AUTOSCALER_KINDS.includes(ref.kind)
    ? change.touches(minimumPath(object), SCALE_TARGET)
    : change.touches("spec.replicas", PODS.labelsPath(object));
}

export default defineRule({
  id: "pdb-blocks-drain",
  summary: "A disruption budget allows no eviction, or pods fall under two budgets, so node drains hang",
  kinds: [DISRUPTION_BUDGET, ...WORKLOAD_KINDS, ...AUTOSCALER_KINDS],
  check(change, context) {
    if (!mayMatter(change, context)) return;
    const { namespace } = change.ref;
    const byCause = context.memo(`in ${namespace ?? ""}`, () => violationsIn(namespace, context));
    for (const violation of byCause.get(keyOf(change.object)) ?? []) context.report(violation);
  },
});
