import type { Change, Context, View } from "../api/rule.js";
import { get } from "../base/json.js";
import { demandAll } from "../base/pending.js";
import { LabelIndex } from "../kube/labels/label-index.js";
import { type KubeObject, labelsOf } from "../kube/object.js";
import { makesPods, POD_TEMPLATE_PATHS, podTemplateOf, WORKLOAD_KINDS } from "../kube/workloads/workload.js";

/** The workloads that will ask for pods in a namespace, or in all. */
export function workloadsIn(view: View, namespace: string | undefined): KubeObject[] {
  const all: KubeObject[] = [];
  // A bare Pod is never made again.
  demandAll(CONTROLLER_KINDS, (kind) => all.push(...view.list(kind, namespace).items));
  return all.filter(
    (workload) => makesPods(workload) && !(workload.kind === "Job" && get(workload, "status.startTime") !== undefined),
  );
}

export const indexByPodLabels = (workloads: readonly KubeObject[]): LabelIndex<KubeObject> =>
  new LabelIndex(workloads, (workload) => labelsOf(podTemplateOf(workload)));

export const CONTROLLER_KINDS = WORKLOAD_KINDS.filter((kind) => kind !== "Pod" && kind !== "ReplicaSet.apps");

/** Whether the change makes a workload ask for pods that it had not asked for. */
export function asksForNewPods(change: Change, context: Context): boolean {
  const { head, ref, type, applier } = change;
  const template = POD_TEMPLATE_PATHS[ref.kind];
  if (!head || !template || !makesPods(head) || applier.applies === "never") return false;
  return (
    context.all ||
    type === "created" ||
    change.touches(template) ||
    (change.base !== undefined && !makesPods(change.base))
  );
}
