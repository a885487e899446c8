import {
  type Change,
  type Context,
  controllerOf,
  demandAll,
  get,
  getNumber,
  isInScope,
  keyOf,
  type KubeObject,
  type Measure,
  measureOf,
  parseQuantity,
  refOf,
  usageOf,
  valueOf,
} from "../../src/rule-kit/index.js";

export const SCALED_KINDS = ["Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps"];

/** What a workload is charged on one side of the change. */
export interface Charge {
  pods: bigint;
  each: bigint;
}

export interface Entry {
  /** After the change, unless that deletes it. */
  workload: KubeObject;
  change: Change | undefined;
  was: Charge;
  is: Charge;
  /** What its pods are charged now may be more than their template shows. */
  isUnderstated: boolean;
}

/** One resource of one quota. */
export interface Ledger {
  quota: KubeObject;
  resource: string;
  hard: bigint;
  /** Undefined for a new limit. */
  hardBefore: bigint | undefined;
  used: bigint;
  /** The live quota that reports `used`. Without one, it is the sum over the workloads in sight. */
  meter: KubeObject | undefined;
  /** Usage once every rollout has finished. */
  settled: bigint;
  /** Undefined for a resource that pods do not use. */
  entries: Entry[] | undefined;
}

export const growthOf = ({ was, is }: Entry): bigint => is.pods * is.each - was.pods * was.each;

function podsOf(workload: KubeObject): number | undefined {
  if (workload.kind === "DaemonSet") return getNumber(workload, "status.desiredNumberScheduled") ?? 0;
  const replicas = get(workload, "spec.replicas") ?? 1;
  return typeof replicas === "number" && Number.isInteger(replicas) ? replicas : undefined;
}

function entriesOf(quota: KubeObject, measure: Measure, context: Context): Entry[] {
  const { namespace } = quota.metadata;
  demandAll([...SCALED_KINDS, "LimitRange"], (kind) => context.before.list(kind, namespace));
  const [before, after] = [context.before, context.after].map((view) => {
    const workloads = SCALED_KINDS.flatMap((kind) => view.list(kind, namespace).items).filter(
      (workload) => workload.kind !== "ReplicaSet" || !controllerOf(workload),
    );
    return {
      ranges: view.list("LimitRange", namespace),
      workloads: new Map(workloads.map((one) => [keyOf(one), one])),
    };
  });
  if (!before || !after) return [];
  const chargeOf = (side: typeof before, key: string): (Charge & { isPartial: boolean }) | undefined => {
    const workload = side.workloads.get(key);
    const spec = get(workload, "spec.template.spec");
    if (!workload || !isInScope(quota, spec, side.ranges.items)) return { pods: 0n, each: 0n, isPartial: false };
    const [pods, usage] = [podsOf(workload), usageOf(spec, measure, side.ranges.items)];
    return pods === undefined || !usage
      ? undefined
      : { pods: BigInt(pods), each: usage.amount, isPartial: usage.isPartial };
  };
  return [...new Map([...before.workloads, ...after.workloads])].flatMap(([key, workload]) => {
    const [was, is, change] = [chargeOf(before, key), chargeOf(after, key), context.changeOf(refOf(workload))];
    if (!was || !is) {
      if (change) context.skip("a workload under a quota has unresolved replicas or resources");
      return [];
    }
    const isUnderstated = was.isPartial && before.ranges.incomplete !== undefined && was.each !== is.each;
    // What Git declares and the cluster lacks is not this change's doing.
    return { workload, change, was, is: change ? is : was, isUnderstated };
  });
}

export function ledgersOf(quota: KubeObject, context: Context): Ledger[] {
  const live = valueOf(context.live.get(refOf(quota)));
  const before = valueOf(context.before.get(refOf(quota)));
  const limits = get(quota, "spec.hard");
  return Object.keys(typeof limits === "object" && limits ? limits : {}).flatMap((resource) => {
    const hard = parseQuantity(get(limits, [resource]));
    if (hard === undefined) return [];
    const measure = measureOf(resource);
    const entries = measure && entriesOf(quota, measure, context);
    const metered = parseQuantity(get(live, ["status", "used", resource]));
    const used = metered ?? entries?.reduce((sum, { was }) => sum + was.pods * was.each, 0n) ?? 0n;
    return {
      quota,
      resource,
      hard,
      hardBefore: parseQuantity(get(before, ["spec", "hard", resource])),
      used,
      meter: metered === undefined ? undefined : live,
      settled: entries?.reduce((sum, entry) => sum + growthOf(entry), used) ?? used,
      entries,
    };
  });
}
