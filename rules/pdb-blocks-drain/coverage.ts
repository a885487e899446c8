import {
  AUTOSCALER_KINDS,
  budgetSelector,
  controllerOf,
  demandAll,
  DISRUPTION_BUDGET,
  get,
  groupBy,
  indexMembers,
  keyOf,
  kindOf,
  minimumPath,
  PODS,
  refKey,
  scaleTargetOf,
  type Context,
  type KubeObject,
  type Member,
} from "../../src/rule-kit/index.js";

/** The pods of one workload under one budget. */
export interface Covered {
  workload: KubeObject;
  /** The fewest that it runs. Undefined where that is unknown. */
  pods: number | undefined;
  /** The field that sets `pods`: on an autoscaler, if there is one. */
  sizedBy: { object: KubeObject; path: string };
  members: Member[];
}

export interface Coverage {
  budget: KubeObject;
  covered: Covered[];
}

// A drain leaves a DaemonSet's pods alone, and a Job's pods end by themselves.
const NOT_DRAINED = new Set(["DaemonSet.apps", "Job.batch", "CronJob.batch"]);

function isDrained({ source }: Member): boolean {
  return !NOT_DRAINED.has(source.kind === "Pod" ? (controllerOf(source)?.kind ?? "") : kindOf(source));
}

function sizeOf(workload: KubeObject, members: Member[], autoscaler: KubeObject | undefined): Covered {
  const own = { object: workload, path: workload.kind === "Pod" ? "metadata.name" : "spec.replicas" };
  const replicas = get(workload, "spec.replicas") ?? 1;
  // Live pods may carry labels that their template lacks, and then only some of them are covered.
  if (workload.kind === "Pod" || !members.some(({ isTemplate }) => isTemplate)) {
    return { workload, members, pods: members.length, sizedBy: own };
  }
  if (!autoscaler || replicas === 0) {
    return { workload, members, pods: typeof replicas === "number" ? replicas : undefined, sizedBy: own };
  }
  const sizedBy = { object: autoscaler, path: minimumPath(autoscaler) };
  const minimum = get(autoscaler, sizedBy.path) ?? 1;
  // At zero there is nothing to evict, so the worst case is one pod.
  return { workload, members, pods: typeof minimum === "number" ? Math.max(minimum, 1) : undefined, sizedBy };
}

/** What each budget of a namespace covers, before or after the change. */
export function coverageIn(namespace: string | undefined, side: "before" | "after", context: Context): Coverage[] {
  const view = context[side];
  const budgets = view.list(DISRUPTION_BUDGET, namespace).items;
  if (budgets.length === 0) return [];
  demandAll(AUTOSCALER_KINDS, (kind) => view.list(kind, namespace));
  const autoscalers = new Map<string, KubeObject>();
  for (const autoscaler of AUTOSCALER_KINDS.flatMap((kind) => view.list(kind, namespace).items)) {
    const target = scaleTargetOf(autoscaler);
    if (target && !controllerOf(autoscaler)) autoscalers.set(refKey(target), autoscaler);
  }
  const population = indexMembers(context, PODS, namespace)[side === "before" ? "earlier" : "later"];
  return budgets.flatMap((budget) => {
    const selector = budgetSelector(budget);
    if (!selector) return [];
    const byWorkload = groupBy(population.select(selector).filter(isDrained), ({ source }) => source);
    const covered = [...byWorkload].map(([workload, members]) =>
      sizeOf(workload, members, autoscalers.get(keyOf(workload))),
    );
    return { budget, covered };
  });
}
