import {
  allowedDisruptions,
  budgetLimitPath,
  type Context,
  count,
  describe,
  equal,
  forbidsAllDisruption,
  get,
  keyOf,
  type KubeObject,
  listOf,
  PODS,
  refOf,
  total,
  type Violation,
} from "../../src/rule-kit/index.js";
import type { Coverage, Covered } from "./coverage.js";

type Cause = Pick<Violation, "object" | "path">;

const podsUnder = ({ covered }: Coverage): number | undefined => total(covered.map(({ pods }) => pods));

/** Undefined where a count or the limit is unknown. */
function blocks(coverage: Coverage, context: Context): boolean | undefined {
  const { budget, covered } = coverage;
  const expected = podsUnder(coverage);
  if (forbidsAllDisruption(budget)) {
    if (covered.length > 0) return expected !== 0;
    return context.live.list("Pod", budget.metadata.namespace).incomplete !== undefined;
  }
  if (expected === 0 || get(budget, budgetLimitPath(budget)) === undefined) return false;
  const allowed = expected === undefined ? undefined : allowedDisruptions(budget, expected);
  return allowed === undefined ? undefined : allowed === 0;
}

/** The edit that puts these pods under a budget, takes them out, or changes their number. */
export function editTo({ workload, sizedBy }: Covered, context: Context): Cause | undefined {
  const places = [sizedBy, { object: workload, path: PODS.labelsPath(workload) }];
  for (const { object, path } of places) {
    const change = context.changeOf(refOf(object));
    if (change && (change.type === "modified" ? change.touches(path) : change.head !== undefined || change.deletes)) {
      return { object: change.object, ...(change.head && { path }) };
    }
  }
  return undefined;
}

export function editToBudget(budget: KubeObject, context: Context): Cause | undefined {
  const change = context.changeOf(refOf(budget));
  const path = change?.head && [budgetLimitPath(budget), "spec.selector"].find((field) => change.touches(field));
  return path === undefined ? undefined : { object: budget, path };
}

function causeOf(after: Coverage, before: Coverage | undefined, context: Context): Cause | undefined {
  const edited = editToBudget(after.budget, context);
  const limitOf = ({ budget }: Coverage): ReturnType<typeof get> => get(budget, budgetLimitPath(budget));
  const stood = before && blocks(before, context) === true;
  if (stood && equal(limitOf(before), limitOf(after))) return undefined;
  if (edited) return edited;
  const sizes = (coverage: Coverage | undefined): Map<string, number | undefined> =>
    new Map(coverage?.covered.map(({ workload, pods }) => [keyOf(workload), pods]));
  const [were, are] = [sizes(before), sizes(after)];
  return [...after.covered, ...(before?.covered ?? [])]
    .filter(({ workload }) => were.get(keyOf(workload)) !== are.get(keyOf(workload)))
    .map((covered) => editTo(covered, context))
    .find(Boolean);
}

export function noDisruption(after: Coverage, before: Coverage | undefined, context: Context): Violation | undefined {
  const { budget, covered } = after;
  const verdict = blocks(after, context);
  if (verdict === false) return undefined;
  const path = budgetLimitPath(budget);
  const cause = causeOf(after, before, context) ?? (context.all ? { object: budget, path } : undefined);
  if (!cause) return undefined;
  if (verdict === undefined) {
    context.skip("a budget's limit or a replica count is unresolved");
    return undefined;
  }
  const limit = `${path.slice("spec.".length)} ${JSON.stringify(get(budget, path)).replaceAll('"', "")}`;
  const workloads = listOf(
    covered.map(({ workload }) => describe(workload)),
    3,
  );
  const autoscaler = covered.find(({ workload, sizedBy }) => sizedBy.object !== workload)?.sizedBy.object;
  const atMinimum = autoscaler ? ` while ${describe(autoscaler)} is at its minimum` : "";
  const isAbsolute = forbidsAllDisruption(budget);
  return {
    ...cause,
    severity: "warning",
    key: keyOf(budget),
    message: isAbsolute
      ? `${describe(budget)} never allows an eviction (${limit}), so node drains will hang on its pods`
      : `${describe(budget)} will allow no eviction (${limit} of ${count(podsUnder(after) ?? 0, "pod")})${atMinimum}, so node drains will hang on ${workloads}`,
    remedy: `give the budget maxUnavailable: 1 in place of ${limit}`,
    fix: {
      safe: false,
      object: budget,
      edits: [
        ...(get(budget, "spec.minAvailable") === undefined
          ? []
          : [{ path: "spec.minAvailable", rename: "maxUnavailable" }]),
        { path: "spec.maxUnavailable", set: 1 },
      ],
    },
    evidence: [{ object: budget, path }, ...covered.slice(0, 5).map(({ sizedBy }) => sizedBy)],
  };
}
