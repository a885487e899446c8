import {
  get,
  getNumber,
  getObject,
  getObjects,
  getString,
  groupKind,
  holdsUnresolved,
  refOf,
  type Context,
  type JsonObject,
  type KubeObject,
  type Ref,
  type View,
} from "../../src/rule-kit/index.js";

export const TARGET_KINDS = ["PodTemplate", "Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps"];
export const REFERENCES = ["spec.podTemplateRef", "spec.scalableRef"];

export function referencePath(buffer: KubeObject): string {
  return REFERENCES.find((path) => get(buffer, path) !== undefined) ?? "spec";
}

/** What gives a buffer's pods their shape. Undefined where it names nothing. */
export function targetOf(buffer: KubeObject): Ref | undefined {
  const { namespace } = buffer.metadata;
  const template = getString(buffer, "spec.podTemplateRef.name");
  if (template !== undefined) return { kind: "PodTemplate", namespace, name: template };
  const scalable = getObject(buffer, "spec.scalableRef");
  const field = (key: string): string => getString(scalable, key) ?? "";
  return scalable && { kind: groupKind(field("apiGroup") || "apps", field("kind")), namespace, name: field("name") };
}

export function hasUnresolvedTarget(buffer: KubeObject): boolean {
  return REFERENCES.some((path) => holdsUnresolved(get(buffer, path)));
}

function conditionOf(buffer: KubeObject, type: string): JsonObject | undefined {
  return getObjects(buffer, "status.conditions").find((condition) => condition.type === type);
}

/** Whether the spec asks for any pods. A count that is not a number yet may. */
export function asksForPods(buffer: KubeObject): boolean {
  const percentage = get(buffer, "spec.scalableRef") === undefined ? undefined : get(buffer, "spec.percentage");
  const sizes = [get(buffer, "spec.replicas"), percentage].filter((size) => size !== undefined);
  return sizes.length > 0 ? sizes.some((size) => size !== 0) : get(buffer, "spec.limits") !== undefined;
}

/** Whether Karpenter counts pods of this buffer on nodes. Its own report outranks the spec, which may be newer. */
export function holdsNodes(buffer: KubeObject): boolean {
  const provisioning = conditionOf(buffer, "Provisioning");
  if (provisioning?.reason === "BufferEmpty") return false;
  const reported = getNumber(buffer, "status.replicas");
  return provisioning?.status === "True" || (reported === undefined ? asksForPods(buffer) : reported > 0);
}

/** Whether Karpenter finds a buffer's target in one state. Undefined where that is unknown. */
export function resolves(buffer: KubeObject, view: View, context: Context): boolean | undefined {
  if (hasUnresolvedTarget(buffer)) return undefined;
  const target = targetOf(buffer);
  if (!target || !TARGET_KINDS.includes(target.kind)) return false;
  const lookup = view.get(target);
  if (lookup.status !== "unknown") return lookup.status === "found";
  const isRetargeted = view === context.after && context.changeOf(refOf(buffer))?.touches(...REFERENCES);
  const ready = isRetargeted ? undefined : conditionOf(buffer, "ReadyForProvisioning");
  return ready && ready.status === "True";
}
