import {
  annotation,
  AUTOSCALER_KINDS,
  AUTOSCALER_MAX_SIZE,
  AUTOSCALER_MIN_SIZE,
  describe,
  get,
  hasExternalAutoscaler,
  kindOf,
  MACHINE_POOL,
  minimumPath,
  ownersOf,
  refKey,
  refOf,
  REPLICAS_MANAGED_BY,
  SCALE_TARGET,
  SCALED_OBJECT,
  scaleTargetOf,
  WORKER_KINDS,
  type Change,
  type Context,
  type KubeObject,
  type Path,
} from "../../src/rule-kit/index.js";

/** Something other than Git that sets an object's replicas. */
export interface Scaler {
  type: "HPA" | "KEDA" | "cluster autoscaler" | "external";
  /** For messages. */
  name: string;
  /** The autoscaler, or the object itself where an annotation hands it over, and the field that says so. */
  object: KubeObject;
  path: Path;
  /** NaN where unknown. */
  min: number;
  max: number;
}

export function podScaler(object: KubeObject): Scaler | undefined {
  const isKeda = kindOf(object) === SCALED_OBJECT;
  // KEDA's own HPA follows its ScaledObject, and a paused one leaves the count alone.
  const isOff = isKeda
    ? annotation(object, "autoscaling.keda.sh/paused") === "true"
    : ownersOf(object).some(({ kind }) => kind === SCALED_OBJECT);
  if (isOff) return undefined;
  return {
    type: isKeda ? "KEDA" : "HPA",
    name: describe(object),
    object,
    path: SCALE_TARGET,
    min: Number(get(object, "spec.idleReplicaCount") ?? get(object, minimumPath(object)) ?? (isKeda ? 0 : 1)),
    max: Number(isKeda ? (get(object, "spec.maxReplicaCount") ?? 100) : get(object, "spec.maxReplicas")),
  };
}

function nodeScaler(object: KubeObject | undefined): Scaler | undefined {
  if (!object || !WORKER_KINDS.includes(kindOf(object))) return undefined;
  const at = (key: string): Path => ["metadata", "annotations", key];
  if (kindOf(object) === MACHINE_POOL && hasExternalAutoscaler(object)) {
    const name = "the autoscaler that replicas-managed-by names";
    return { type: "external", name, object, path: at(REPLICAS_MANAGED_BY), min: NaN, max: NaN };
  }
  const max = annotation(object, AUTOSCALER_MAX_SIZE);
  if (max === undefined) return undefined;
  const min = Number(annotation(object, AUTOSCALER_MIN_SIZE) ?? 0);
  const name = "the cluster autoscaler";
  return { type: "cluster autoscaler", name, object, path: at(AUTOSCALER_MAX_SIZE), min, max: Number(max) };
}

/** What scales the object once the change is applied. */
export function scalerOf(change: Change, context: Context): Scaler | undefined {
  const { ref } = change;
  const byAnnotation = WORKER_KINDS.includes(ref.kind) ? nodeScaler(change.after) : undefined;
  if (byAnnotation) return byAnnotation;
  const byTarget = context.memo(`autoscalers in ${ref.namespace ?? ""}`, () => {
    const autoscalers = AUTOSCALER_KINDS.flatMap((kind) => context.after.list(kind, ref.namespace).items);
    return new Map(
      autoscalers.flatMap((autoscaler) => {
        const [target, scaler] = [scaleTargetOf(autoscaler), podScaler(autoscaler)];
        return target && scaler ? [[refKey(target), scaler] as const] : [];
      }),
    );
  });
  return byTarget.size === 0 ? undefined : byTarget.get(refKey(ref));
}

/** Whether it is this change that puts the scaler in charge. */
export function isNew({ type, object }: Scaler, context: Context): boolean {
  const change = context.changeOf(refOf(object));
  if (!change?.head) return false;
  if (type === "external" || type === "cluster autoscaler")
    return !nodeScaler(change.base) && !!nodeScaler(change.head);
  const [was, is] = [change.base && podScaler(change.base) && scaleTargetOf(change.base), scaleTargetOf(object)];
  return !was || !is || refKey(was) !== refKey(is) || (change.base !== undefined && isFixed(podScaler(change.base)));
}

/** A scaler whose bounds meet holds one count. */
export function isFixed(scaler: Scaler | undefined): boolean {
  return scaler !== undefined && scaler.min === scaler.max;
}
