import { getObject, type JsonObject, type Path } from "../../base/json.js";
import { kindOf, type GroupKind, type KubeObject } from "../object.js";

export const REPLICAS = "spec.replicas";

const TEMPLATE: Path = ["spec", "template"];

/** Where each kind that runs pods keeps its pod template. */
export const POD_TEMPLATE_PATHS: Readonly<Record<GroupKind, Path>> = {
  "Deployment.apps": TEMPLATE,
  "StatefulSet.apps": TEMPLATE,
  "DaemonSet.apps": TEMPLATE,
  "ReplicaSet.apps": TEMPLATE,
  ReplicationController: TEMPLATE,
  "Rollout.argoproj.io": TEMPLATE,
  "Job.batch": TEMPLATE,
  "CronJob.batch": ["spec", "jobTemplate", "spec", "template"],
  Pod: [],
};

export const WORKLOAD_KINDS: readonly GroupKind[] = Object.keys(POD_TEMPLATE_PATHS);

/** The `metadata` and `spec` that a workload gives its pods. A Pod is its own template. */
export function podTemplateOf(object: KubeObject): JsonObject | undefined {
  const path = POD_TEMPLATE_PATHS[kindOf(object)];
  return path && getObject(object, path);
}
