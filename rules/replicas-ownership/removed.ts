import {
  applyMode,
  type Change,
  type Context,
  describe,
  get,
  getNumber,
  hasAutoscalerBounds,
  KUBEADM_CONTROL_PLANE,
  type KubeObject,
  managersOf,
  pointsAt,
  REPLICAS,
  toPath,
  valueOf,
  WORKER_KINDS,
} from "../../src/rule-kit/index.js";
import { handover } from "./handover.js";
import { isNew, scalerOf } from "./scalers.js";

/** The kinds whose replicas are known to default to 1. */
export const DEFAULTS_TO_ONE = [
  "Deployment.apps",
  "StatefulSet.apps",
  "ReplicaSet.apps",
  "ReplicationController",
  "Rollout.argoproj.io",
  KUBEADM_CONTROL_PLANE,
  ...WORKER_KINDS,
];

/** Why the field is cleared, or the unknown that could keep it. */
function reasonOf({ applier }: Change, live: KubeObject | undefined): string {
  const mode = applyMode(applier, live);
  if (applier.replace) return "because the object is replaced whole";
  if (mode === "client-side") return "because client-side apply clears a removed field whoever set it last";
  if (live && managersOf(live).length > 0) return "because no manager but the applier owns spec.replicas";
  const owned = "another manager owns spec.replicas";
  const unless = `unless ${mode ? owned : `it is applied server-side and ${owned}`}`;
  return live ? `${unless}, which a dump shows only with --show-managed-fields` : unless;
}

export function checkRemoved(change: Change, context: Context): void {
  const { applier, before, after, object } = change;
  if (!before || !after || get(after, REPLICAS) !== undefined || !DEFAULTS_TO_ONE.includes(change.ref.kind)) return;
  if (applier.ignored.some((rule) => rule.onApply && pointsAt(rule, toPath(REPLICAS)))) return;
  const live = valueOf(change.live);
  const scaler = scalerOf(change, context);
  // With bounds the webhook picks the count, which pool-size-bounds judges. A provider restores an external one.
  if (hasAutoscalerBounds(after) || scaler?.type === "external") return;
  const declared = getNumber(before, REPLICAS);
  // Under server-side apply, an autoscaler that has moved the count owns it, so only Git's own count can be lost.
  const mayHaveMoved = !live && scaler && !isNew(scaler, context) && applyMode(applier, live) !== "server-side";
  const count = mayHaveMoved ? undefined : declared;
  if (count !== undefined && count <= 1) return;
  const until = scaler ? ` until ${scaler.name} scales it up again` : "";
  context.report({
    severity: "warning",
    message: `${describe(object)} will fall${count === undefined ? "" : ` from ${count}`} to 1 replica${until}, ${reasonOf(change, live)}`,
    remedy: scaler ? handover(object, applier, live) : "keep replicas",
    fix: scaler || declared === undefined ? undefined : { safe: false, edits: [{ path: REPLICAS, set: declared }] },
    path: REPLICAS,
    evidence: [{ object: before, path: REPLICAS }, ...(scaler ? [{ object: scaler.object, path: scaler.path }] : [])],
  });
}
