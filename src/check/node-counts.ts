import type { TargetPlan } from "../api/report.js";
import type { Change } from "../api/rule.js";
import { total, unique } from "../base/collections.js";
import { getNumber } from "../base/json.js";
import { kindOf, type KubeObject } from "../kube/object.js";
import {
  CLUSTER,
  hasAutoscalerBounds,
  hasExternalAutoscaler,
  KUBEADM_CONTROL_PLANE,
  WORKER_KINDS,
} from "../kube/operators/cluster-api.js";
import { NODE_POOL } from "../kube/operators/karpenter.js";
import { isWorker, partsOf } from "../kube/operators/topology/parts.js";
import { nameOfObject } from "./findings.js";

type Sizes = Map<string, number | undefined>;

const POOL_KINDS = [...WORKER_KINDS, KUBEADM_CONTROL_PLANE, NODE_POOL];

/** The nodes that an object asks for, by part. Undefined where an autoscaler decides. */
function sizesOf(object: KubeObject | undefined): Sizes {
  if (!object) return new Map();
  if (kindOf(object) !== CLUSTER) {
    const isScaled = kindOf(object) === NODE_POOL || hasAutoscalerBounds(object) || hasExternalAutoscaler(object);
    return new Map([["", getNumber(object, "spec.replicas") ?? (isScaled ? undefined : 1)]]);
  }
  const parts = partsOf(object).filter(({ role, item }) => isWorker(role) || item.replicas !== undefined);
  return new Map(parts.map(({ role, name, item }) => [`${role} ${name}`, getNumber(item, "replicas")]));
}

/** How many nodes the change adds to each pool, and takes from it. */
export function nodeCounts(changes: readonly Change[]): Required<Pick<TargetPlan, "additions" | "removals">> {
  const counts: ReturnType<typeof nodeCounts> = { additions: [], removals: [] };
  for (const change of changes) {
    if (
      ![...POOL_KINDS, CLUSTER].includes(change.ref.kind) ||
      !change.touches("spec.replicas", "spec.topology", "kind")
    )
      continue;
    const [was, is] = [sizesOf(change.before), sizesOf(change.after)];
    const steps = unique([...was.keys(), ...is.keys()]).map((part) => {
      const [from, to] = [was, is].map((sizes) => (sizes.has(part) ? sizes.get(part) : 0));
      if (from !== undefined && to !== undefined) return { grows: to > from, nodes: Math.abs(to - from) };
      // A count that passes to an autoscaler stays as it is, and one that starts under it is up to demand.
      return { grows: false, nodes: to === 0 ? undefined : 0 };
    });
    for (const [list, grows] of [
      [counts.additions, true],
      [counts.removals, false],
    ] as const) {
      const nodes = total(steps.filter((step) => step.grows === grows).map((step) => step.nodes));
      if (nodes !== 0) list.push({ object: nameOfObject(change.object), nodes });
    }
  }
  return counts;
}
