import { get, getString, type Path } from "../../base/json.js";
import { groupKind, groupOf, kindOf, type GroupKind, type KubeObject, type Ref } from "../object.js";

export const HORIZONTAL_AUTOSCALER = "HorizontalPodAutoscaler.autoscaling";
export const SCALED_OBJECT = "ScaledObject.keda.sh";
export const AUTOSCALER_KINDS: readonly GroupKind[] = [HORIZONTAL_AUTOSCALER, SCALED_OBJECT];

export const SCALE_TARGET: Path = ["spec", "scaleTargetRef"];

/** What an autoscaler scales. KEDA takes a Deployment where no kind is given. */
export function scaleTargetOf(autoscaler: KubeObject, path = SCALE_TARGET): Ref | undefined {
  const target = get(autoscaler, path);
  const name = getString(target, "name");
  const group = groupOf(getString(target, "apiVersion") ?? "apps/v1");
  const kind = groupKind(group === "extensions" ? "apps" : group, getString(target, "kind") ?? "Deployment");
  return name === undefined ? undefined : { kind, namespace: autoscaler.metadata.namespace, name };
}

export function minimumPath(autoscaler: KubeObject): string {
  return kindOf(autoscaler) === SCALED_OBJECT ? "spec.minReplicaCount" : "spec.minReplicas";
}
