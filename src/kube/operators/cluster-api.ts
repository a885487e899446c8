import { finderBy } from "../../base/collections.js";
import {
  get,
  getObject,
  getString,
  itemsAt,
  type Json,
  type JsonObject,
  type Path,
  type PathLike,
} from "../../base/json.js";
import { annotation, groupKind, groupOf, label, refKey, type KubeObject, type Ref } from "../object.js";
import { holdsUnresolved } from "../unresolved.js";

export const CLUSTER = "Cluster.cluster.x-k8s.io";
export const CLUSTER_CLASS = "ClusterClass.cluster.x-k8s.io";
export const MACHINE = "Machine.cluster.x-k8s.io";
export const MACHINE_SET = "MachineSet.cluster.x-k8s.io";
export const MACHINE_DEPLOYMENT = "MachineDeployment.cluster.x-k8s.io";
export const MACHINE_POOL = "MachinePool.cluster.x-k8s.io";
export const MACHINE_HEALTH_CHECK = "MachineHealthCheck.cluster.x-k8s.io";
export const KUBEADM_CONTROL_PLANE = "KubeadmControlPlane.controlplane.cluster.x-k8s.io";
export const AWS_MANAGED_CONTROL_PLANE = "AWSManagedControlPlane.controlplane.cluster.x-k8s.io";
export const AWS_MANAGED_MACHINE_POOL = "AWSManagedMachinePool.infrastructure.cluster.x-k8s.io";
export const AWS_MACHINE_POOL = "AWSMachinePool.infrastructure.cluster.x-k8s.io";

/** The kinds that keep a number of worker Machines running. */
export const WORKER_KINDS = [MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET];

export const CLUSTER_NAME_LABEL = "cluster.x-k8s.io/cluster-name";
export const DEPLOYMENT_NAME_LABEL = "cluster.x-k8s.io/deployment-name";
export const SET_NAME_LABEL = "cluster.x-k8s.io/set-name";

export const REPLICAS_MANAGED_BY = "cluster.x-k8s.io/replicas-managed-by";
export const AUTOSCALER_MIN_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
export const AUTOSCALER_MAX_SIZE = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

export const INFRASTRUCTURE_REF = "spec.template.spec.infrastructureRef";

/** The lists of a Cluster's `spec.topology.workers`, and of a ClusterClass's `spec.workers`. */
export const WORKER_LISTS = ["machineDeployments", "machinePools"] as const;
export type WorkerList = (typeof WORKER_LISTS)[number];

/** Reads a reference in either style: v1beta1's `apiVersion`, or v1beta2's `apiGroup`. */
export function referenceIn(reference: Json | undefined, namespace: string | undefined): Ref | undefined {
  const [kind, name] = [getString(reference, "kind"), getString(reference, "name")];
  if (kind === undefined || name === undefined || holdsUnresolved(reference)) return undefined;
  const group = getString(reference, "apiGroup") ?? groupOf(getString(reference, "apiVersion") ?? "");
  return { kind: groupKind(group, kind), namespace: getString(reference, "namespace") ?? namespace, name };
}

export function referenceAt(object: KubeObject | undefined, path: PathLike): Ref | undefined {
  return referenceIn(get(object, path), object?.metadata.namespace);
}

export function clusterNameOf(object: KubeObject): string | undefined {
  return getString(object, "spec.clusterName") ?? label(object, CLUSTER_NAME_LABEL);
}

export function clusterOf(object: KubeObject): Ref | undefined {
  const name = clusterNameOf(object);
  return name === undefined ? undefined : { kind: CLUSTER, namespace: object.metadata.namespace, name };
}

export function classOf(cluster: KubeObject | undefined): Ref | undefined {
  const topology = getObject(cluster, "spec.topology");
  const name = getString(topology, "classRef.name") ?? getString(topology, "class");
  const namespace = getString(topology, "classRef.namespace") ?? getString(topology, "classNamespace");
  return name === undefined
    ? undefined
    : { kind: CLUSTER_CLASS, namespace: namespace ?? cluster?.metadata.namespace, name };
}

const keyOrNone = (ref: Ref | undefined): string | undefined => ref && refKey(ref);

/** Among Clusters, those made from the ClusterClass with a key. */
export const ofClass = finderBy((cluster: KubeObject) => keyOrNone(classOf(cluster)));
/** Among MachinePools, those that use the provider's pool with a key. */
export const onInfrastructure = finderBy((pool: KubeObject) => keyOrNone(referenceAt(pool, INFRASTRUCTURE_REF)));
/** The objects that belong to the cluster with a name. */
export const inCluster = finderBy(clusterNameOf);

/** The part of a ClusterClass that a topology's worker is made from. v1beta1 nests it under `template`. */
export function workerClassIn(
  clusterClass: KubeObject | undefined,
  list: WorkerList,
  name: string | undefined,
): { item: JsonObject; path: Path } | undefined {
  const entry = itemsAt(clusterClass, ["spec", "workers", list]).find(({ item }) => item.class === name);
  const nested = getObject(entry?.item, "template");
  return entry && nested ? { item: nested, path: [...entry.path, "template"] } : entry;
}

/** Any value but exactly `false` counts, the empty one included. */
export function hasExternalAutoscaler(machinePool: KubeObject | undefined): boolean {
  return machinePool !== undefined && (annotation(machinePool, REPLICAS_MANAGED_BY) ?? "false") !== "false";
}

export function hasAutoscalerBounds(object: JsonObject): boolean {
  return [AUTOSCALER_MIN_SIZE, AUTOSCALER_MAX_SIZE].some((key) => annotation(object, key) !== undefined);
}

/** Where a ClusterClass names its templates, as `findAll` takes it. */
export const CLASS_TEMPLATES =
  "spec.{infrastructure,controlPlane,controlPlane.machineInfrastructure,workers.*.*.{template.,}{bootstrap,infrastructure}}.{templateRef,ref}";

export function isPaused(object: KubeObject | undefined): boolean {
  return (
    object !== undefined &&
    (get(object, "spec.paused") === true || annotation(object, "cluster.x-k8s.io/paused") !== undefined)
  );
}
