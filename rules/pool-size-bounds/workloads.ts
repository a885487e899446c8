import {
  type Change,
  type Context,
  describe,
  finderBy,
  get,
  getNumber,
  getString,
  HORIZONTAL_AUTOSCALER,
  type KubeObject,
  ownersOf,
  refOf,
  SCALED_OBJECT,
  scaleTargetOf,
  valueOf,
} from "../../src/rule-kit/index.js";

/** A count, with its default. Undefined where it is set to something that is no number yet. */
function countAt(object: KubeObject, key: string, fallback?: number): number | undefined {
  const value = get(object, ["spec", key]) ?? fallback;
  return typeof value === "number" ? value : undefined;
}

/** Reports a lower count that is not under an upper one, at whichever the change edits. */
function reportCrossed(change: Change, lower: string, upper: string, message: string, context: Context): void {
  const [low, high] = [`spec.${lower}`, `spec.${upper}`];
  if (!context.all && !change.touches(low, high)) return;
  context.report({
    severity: "error",
    message,
    remedy: `keep ${lower} at or under ${upper}`,
    path: change.touches(high) && !change.touches(low) ? high : low,
  });
}

export function checkScaledObject(change: Change, context: Context): void {
  const { object } = change;
  const [min, max] = [countAt(object, "minReplicaCount", 0), countAt(object, "maxReplicaCount", 100)];
  const idle = countAt(object, "idleReplicaCount");
  if (min === undefined) return;
  // KEDA reads a minimum that is written as 0 as the 1 that it gives its HPA.
  const floor = get(object, "spec.minReplicaCount") === 0 ? 1 : min;
  if (max !== undefined && min > max) {
    const message = `KEDA will refuse to scale, because minReplicaCount ${min} is over maxReplicaCount ${max}`;
    reportCrossed(change, "minReplicaCount", "maxReplicaCount", message, context);
  } else if (idle !== undefined && idle >= floor) {
    const message = `KEDA will refuse to scale, because idleReplicaCount ${idle} is not under minReplicaCount ${min}`;
    reportCrossed(change, "idleReplicaCount", "minReplicaCount", message, context);
  }
}

function idlesAtZero(hpa: KubeObject): boolean {
  return (countAt(hpa, "minReplicas", 1) ?? 0) >= 1 && !ownersOf(hpa).some(({ kind }) => kind === SCALED_OBJECT);
}

function reportIdle(hpa: KubeObject, target: KubeObject, context: Context): void {
  const isScaledDown = context.changeOf(refOf(target))?.touches("spec.replicas") === true;
  context.report({
    severity: "warning",
    message: `${describe(hpa)} will stay switched off, because it never scales ${describe(target)} up from 0`,
    remedy: `unless the stop is meant, scale ${describe(target)} to ${countAt(hpa, "minReplicas") ?? 1} once, and leave replicas out of Git`,
    ...(isScaledDown ? { object: target, path: "spec.replicas" } : { object: hpa, path: "spec.minReplicas" }),
    evidence: [{ object: target, path: "spec.replicas" }],
  });
}

export function checkHpa(change: Change, context: Context): void {
  const { object } = change;
  const [min, max] = [countAt(object, "minReplicas", 1), countAt(object, "maxReplicas")];
  if (min !== undefined && max !== undefined && min > max) {
    const message = `The API server will refuse this autoscaler, because minReplicas ${min} is over maxReplicas ${max}`;
    reportCrossed(change, "minReplicas", "maxReplicas", message, context);
    return;
  }
  if (!idlesAtZero(object) || !(context.all || change.touches("spec.minReplicas", "spec.scaleTargetRef"))) return;
  const ref = scaleTargetOf(object);
  const target = ref && valueOf(context.after.get(ref));
  if (target && getNumber(target, "spec.replicas") === 0) reportIdle(object, target, context);
}

const byTargetName = finderBy((hpa: KubeObject) => getString(hpa, "spec.scaleTargetRef.name"));

export function checkScaleTarget(change: Change, context: Context): void {
  if (getNumber(change.head, "spec.replicas") !== 0 || !change.touches("spec.replicas")) return;
  const { after, ref } = change;
  if (!after || getNumber(after, "spec.replicas") !== 0) return;
  const hpa = byTargetName(context.after.list(HORIZONTAL_AUTOSCALER, ref.namespace).items, ref.name).find(
    (one) => get(one, "spec.scaleTargetRef.kind") === after.kind && idlesAtZero(one),
  );
  if (hpa) reportIdle(hpa, after, context);
}
