import type { Context, Fact } from "../api/rule.js";
import { finderBy } from "../base/collections.js";
import { get } from "../base/json.js";
import { valueOf } from "../kube/lookup.js";
import type { KubeObject } from "../kube/object.js";
import {
  AWS_MANAGED_CONTROL_PLANE,
  clusterNameOf,
  clusterOf,
  KUBEADM_CONTROL_PLANE,
  referenceAt,
} from "../kube/operators/cluster-api.js";

export const WORKER_VERSION = "spec.template.spec.version";

/** Without its Cluster, a control plane is known by its label, or by the name that clusterctl's templates give it. */
const servingCluster = finderBy(
  (plane: KubeObject) => clusterNameOf(plane) ?? plane.metadata.name.replace(/-control-plane$/, ""),
);

/** Where the version of a worker's control plane is set, after the change. */
export function controlPlaneVersionOf(worker: KubeObject, context: Context): Fact | undefined {
  const ref = clusterOf(worker);
  if (!ref) return undefined;
  const cluster = valueOf(context.after.get(ref));
  if (cluster && get(cluster, "spec.topology.version")) return { object: cluster, path: "spec.topology.version" };
  const named = referenceAt(cluster, "spec.controlPlaneRef");
  const plane = named
    ? valueOf(context.after.get(named))
    : [KUBEADM_CONTROL_PLANE, AWS_MANAGED_CONTROL_PLANE]
        .flatMap((kind) => servingCluster(context.after.list(kind, ref.namespace).items, ref.name))
        .at(0);
  return plane && { object: plane, path: "spec.version" };
}
