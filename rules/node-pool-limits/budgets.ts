import {
  budgetWindows,
  describe,
  get,
  getObjects,
  groupBy,
  holdsUnresolved,
  type Context,
  type KubeObject,
  type Violation,
} from "../../src/rule-kit/index.js";

const BUDGETS = "spec.disruption.budgets";

/** The reasons for which Karpenter may disrupt this pool's nodes with pods on them. */
function reasonsFor(pool: KubeObject): string[] {
  const keepsUsedNodes =
    get(pool, "spec.disruption.consolidationPolicy") === "WhenEmpty" ||
    get(pool, "spec.disruption.consolidateAfter") === "Never";
  return keepsUsedNodes || get(pool, "spec.replicas") !== undefined ? ["Drifted"] : ["Drifted", "Underutilized"];
}

/** Any list of budgets replaces the default of 10%, and a reason that no active budget names has no limit at all. */
export function budgetFaults(pool: KubeObject, context: Context): Violation[] {
  if (!Array.isArray(get(pool, BUDGETS)) || holdsUnresolved(get(pool, BUDGETS))) return [];
  const gaps = reasonsFor(pool).flatMap((reason) => {
    const budgets = getObjects(pool, BUDGETS).filter(
      ({ reasons }) => !Array.isArray(reasons) || reasons.includes(reason),
    );
    if (budgets.some(({ schedule }) => schedule === undefined)) return [];
    if (budgets.length === 0) return { reason, when: "at any time" };
    const gap = context.use(budgetWindows).firstGap(budgets);
    return gap === undefined ? [] : { reason, when: `outside the scheduled hours, as on ${gap}` };
  });
  return [...groupBy(gaps, ({ when }) => when)].map(([when, same]) => ({
    severity: "warning",
    message: `Karpenter may disrupt every node of ${describe(pool)} at once as ${same.map(({ reason }) => reason).join(" or ")}, ${when}, because no budget applies then`,
    remedy: 'add a budget with no schedule and no reasons, such as nodes: "10%"',
    path: BUDGETS,
    key: `${same.map(({ reason }) => reason).join()} ${when.split(",")[0] ?? ""}`,
  }));
}
