import {
  type Applier,
  type Change,
  type Context,
  describe,
  get,
  getNumber,
  type Json,
  type KubeObject,
  pointsAt,
  refOf,
  REPLICAS,
  scaleTargetOf,
  toPath,
  valueOf,
  type Violation,
} from "../../src/rule-kit/index.js";
import { handover } from "./handover.js";
import { isFixed, isNew, podScaler, type Scaler, scalerOf } from "./scalers.js";

/** The count that each sync writes. An object that is replaced whole gets the default. */
function pinOf(object: KubeObject, applier: Applier): Json | undefined {
  const isIgnored = applier.ignored.some(
    (rule) => rule.onApply && (rule.managers.length > 0 || pointsAt(rule, toPath(REPLICAS))),
  );
  if (isIgnored || applier.applies !== "always") return undefined;
  return get(object, REPLICAS) ?? (applier.replace ? 1 : undefined);
}

function fights(pin: Json, scaler: Scaler): boolean {
  if (isFixed(scaler) && pin === scaler.min) return false;
  // pool-size-bounds reports these: the autoscaler stands still, so nothing fights.
  if (scaler.type === "HPA") return pin !== 0;
  return scaler.type !== "cluster autoscaler" || !(Number(pin) < scaler.min || Number(pin) > scaler.max);
}

function violationOf(object: KubeObject, applier: Applier, scaler: Scaler, context: Context): Violation | undefined {
  const pin = pinOf(object, applier);
  if (pin === undefined || typeof pin === "object" || !fights(pin, scaler)) return undefined;
  const live = valueOf(context.live.get(refOf(object)));
  const current = getNumber(live, REPLICAS);
  const from = current === undefined || current === pin ? "" : ` from ${current}`;
  const onlyInDiff = applier.ignored.some((rule) => pointsAt(rule, toPath(REPLICAS)));
  const cause = get(object, REPLICAS) === undefined ? "Replace=true drops the count" : "Git pins the count";
  return {
    severity: "warning",
    message:
      scaler.type === "external"
        ? `replicas ${pin} will not hold, because ${scaler.name} overwrites it after every sync`
        : `every sync will reset ${describe(object)}${from} to ${pin} replicas, because ${cause} that ${scaler.name} sets`,
    remedy:
      (onlyInDiff
        ? applier.behaviour.advice.respectIgnored?.(object)
        : applier.replace
          ? undefined
          : applier.behaviour.advice.ignore?.("/spec/replicas")) ?? handover(object, applier, live),
    evidence: [
      { object: scaler.object, path: scaler.path },
      { object: live ?? object, path: REPLICAS },
    ],
  };
}

/** An edit elsewhere in the object is applied with the pinned count, and so undoes the autoscaler's work. */
function scalesDown({ head, live }: Change): boolean {
  return (getNumber(valueOf(live), REPLICAS) ?? NaN) > (getNumber(head, REPLICAS) ?? 1);
}

export function checkPinned(change: Change, head: KubeObject, context: Context): void {
  const { applier, type } = change;
  if (pinOf(head, applier) === undefined) return;
  const isEdited = type === "created" || change.touches(REPLICAS);
  const mayMatter = isEdited || context.all || change.touches("metadata.annotations") || scalesDown(change);
  const scaler = mayMatter ? scalerOf(change, context) : undefined;
  if (!scaler) return;
  const isOwnAnnotation = scaler.type === "external" || scaler.type === "cluster autoscaler";
  const isHandedOver = isNew(scaler, context);
  // A new autoscaler object is the changed side, and its own check reports it.
  if (!isEdited && isHandedOver && !isOwnAnnotation) return;
  // A provider overwrites an external pool's count before it acts on it, so a pin that stands there resizes nothing.
  const isHarmed = scaler.type !== "external" && (context.all || scalesDown(change));
  if (!isEdited && !isHandedOver && !isHarmed) return;
  const violation = violationOf(head, applier, scaler, context);
  // A new pool needs a count within its bounds to be created at all.
  const isSeed = scaler.type === "external" && type === "created";
  const path = !isEdited && isHandedOver ? scaler.path : REPLICAS;
  if (violation) context.report({ ...violation, path, ...(isSeed && { severity: "info" }) });
}

export function checkNewAutoscaler(head: KubeObject, context: Context): void {
  const [scaler, target] = [podScaler(head), scaleTargetOf(head)];
  if (!scaler || !target || !isNew(scaler, context)) return;
  const edit = context.changeOf(target);
  if (edit?.type === "created" || edit?.touches(REPLICAS)) return;
  const declared = context.declarationsOf(target, "head").at(-1);
  const violation = declared && violationOf(declared.object, declared.applier, scaler, context);
  if (violation) context.report({ ...violation, path: scaler.path });
}
