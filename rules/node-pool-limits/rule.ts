import {
  allowedValues,
  defineRule,
  describe,
  fewestCpus,
  formatSelector,
  get,
  impliedBy,
  isSatisfiable,
  limitsOf,
  listOf,
  meets,
  NODE_POOL,
  parseQuantity,
  reportNew,
  REQUIREMENTS,
  requirementsOf,
  unique,
  UNIT,
  type KubeObject,
  type Severity,
  type Violation,
} from "../../src/rule-kit/index.js";
import { budgetFaults } from "./budgets.js";

function limitFaults(pool: KubeObject): Violation[] {
  // A limit of 0 is how a pool is retired.
  return limitsOf(pool).flatMap(({ resource, limit, path }): Violation[] => {
    const usage = ["status", "resources", resource];
    const [written, used] = [path, usage].map((at) => JSON.stringify(get(pool, at) ?? null).replaceAll('"', ""));
    const fault = { severity: "warning" as const, path, remedy: `raise limits.${resource}` };
    if (limit === 0n) return [];
    if ((parseQuantity(get(pool, usage)) ?? 0n) > limit) {
      const message = `${describe(pool)} will launch and replace no node, because it uses ${used ?? ""} of ${resource} against a limit of ${written ?? ""}`;
      return [
        {
          ...fault,
          message,
          key: `${resource} under use ${limit}`,
          evidence: [{ object: pool, path: usage, source: "live" }],
        },
      ];
    }
    const fewest = fewestCpus(pool);
    if (resource !== "cpu" || BigInt(fewest) * UNIT <= limit) return [];
    return [
      {
        ...fault,
        message: `${describe(pool)} will launch no node, because its smallest has ${fewest} CPUs against a limit of ${written ?? ""}`,
        key: "cpu under one node",
      },
    ];
  });
}

function requirementFaults(pool: KubeObject): Violation[] {
  const requirements = requirementsOf(pool);
  const keys = unique(requirements.map(({ key }) => key));
  const fault = (severity: Severity, clashing: string[]): Violation => ({
    severity,
    message: `${describe(pool)} will launch no node, because none can meet ${formatSelector(requirements.filter(({ key }) => clashing.includes(key)))}`,
    remedy: `drop or widen one of the requirements on ${listOf(clashing)}`,
    path: REQUIREMENTS,
    key: clashing.join(),
  });
  const empty = keys.filter((key) => !isSatisfiable(requirements, key));
  if (empty.length > 0) return empty.map((key) => fault("error", [key]));
  return keys
    .flatMap((key) => {
      const missed = (allowedValues(requirements, key) ?? []).map((value) => {
        const labels = impliedBy(key, value);
        return requirements.filter((one) => one.key in labels && !meets(one, labels)).map((one) => one.key);
      });
      return missed.length > 0 && missed.every(({ length }) => length > 0)
        ? fault("warning", unique([key, ...missed.flat()]))
        : [];
    })
    .slice(0, 1);
}

export default defineRule({
  id: "node-pool-limits",
  summary: "A Karpenter NodePool can launch no node, or its budgets leave disruption unlimited",
  kinds: [NODE_POOL],
  check(change, context) {
    if (!context.all && !change.touches("spec.limits", "spec.template", "spec.disruption")) return;
    reportNew(change, context, (pool) => [
      ...limitFaults(pool),
      ...requirementFaults(pool),
      ...budgetFaults(pool, context),
    ]);
  },
});
