import {
  annotation,
  AUTOSCALER_MAX_SIZE,
  AUTOSCALER_MIN_SIZE,
  type Change,
  type Context,
  describe,
  describeRef,
  get,
  getNumber,
  hasAutoscalerBounds,
  hasExternalAutoscaler,
  INFRASTRUCTURE_REF,
  isUnresolved,
  type JsonObject,
  type KubeObject,
  type Path,
  referenceAt,
  REPLICAS,
  valueOf,
  type Violation,
} from "../../src/rule-kit/index.js";
import { type End, ENDS, isBeyond } from "./bounds.js";

const KEYS: Record<End, string> = { min: AUTOSCALER_MIN_SIZE, max: AUTOSCALER_MAX_SIZE };
const CAPACITY = "capacity.cluster-autoscaler.kubernetes.io";

export const annotationPath = (end: End): Path => ["metadata", "annotations", KEYS[end]];

function boundIn(object: JsonObject, end: End): number | undefined {
  const text = annotation(object, KEYS[end]);
  return text !== undefined && /^(\+?\d+|-0+)$/.test(text) ? Number(text) : undefined;
}

/** What Cluster API's webhook gives an object that is submitted with no replicas. */
export function defaultReplicas(object: KubeObject, old: number | undefined): number | undefined {
  if (ENDS.some((end) => annotation(object, KEYS[end]) === undefined)) return 1;
  const [min, max] = ENDS.map((end) => boundIn(object, end));
  return min === undefined || max === undefined ? undefined : Math.max(min, Math.min(old ?? min, max));
}

/** Annotations that the autoscaler cannot parse. One such group makes it give up on all of them. */
export function unparsable(object: JsonObject, name: string, prefer: End): (Violation & { path: Path }) | undefined {
  const text = (end: End): string | undefined => annotation(object, KEYS[end]);
  const fault = (end: End, because: string, remedy: string): Violation & { path: Path } => ({
    severity: "error",
    message: `The cluster autoscaler will stop scaling every node group, because ${because}`,
    remedy,
    path: annotationPath(end),
  });
  const bad = ENDS.find(
    (end) => text(end) !== undefined && !isUnresolved(text(end)) && boundIn(object, end) === undefined,
  );
  if (bad) {
    return fault(
      bad,
      `${bad}-size "${text(bad) ?? ""}" is not a whole number of 0 or more`,
      `set ${KEYS[bad]} to such a number`,
    );
  }
  const [min = 0, max] = ENDS.map((end) => boundIn(object, end));
  if (min > 0 && text("max") === undefined) {
    return fault("min", `min-size ${min} has no max-size, which counts as 0`, `add ${KEYS.max} with at least "${min}"`);
  }
  if (max === undefined || min <= max) return undefined;
  return fault(
    prefer,
    `min-size ${min} is over max-size ${max}`,
    `lower min-size to "${max}" or raise max-size to "${min}"`,
  );
}

const movesBound = (change: Change, end: End): boolean => change.touches(annotationPath(end));

function checkOutside(change: Change, after: KubeObject, context: Context): void {
  // An external autoscaler overwrites Git's replicas, so only the cluster's count means anything.
  const source = hasExternalAutoscaler(after) && change.before ? valueOf(change.live) : after;
  const replicas = getNumber(source, REPLICAS);
  if (!source || replicas === undefined) return;
  for (const end of ENDS) {
    const bound = boundIn(after, end);
    const isCaused = movesBound(change, end) || (source === after && change.touches(REPLICAS));
    if (bound === undefined || !isBeyond(replicas, bound, end) || !(isCaused || context.all)) continue;

    context.report({
      severity: "warning",
      message: `Replicas will stay at ${replicas}, ${end === "min" ? "under" : "over"} ${end}-size ${bound}: nothing moves them into range, and the autoscaler refuses any step that ends outside it`,
      remedy: `scale it to ${bound}`,
      path: movesBound(change, end) ? annotationPath(end) : REPLICAS,
      evidence: [
        { object: source, path: REPLICAS },
        { object: after, path: annotationPath(end) },
      ],
    });
  }
}

function checkDefaulting({ before }: Change, after: KubeObject, context: Context): void {
  const old = getNumber(before, REPLICAS);
  const next = defaultReplicas(after, old);
  if (!before || old === undefined || next === undefined || next >= old || hasExternalAutoscaler(after)) return;
  const missing = ENDS.find((end) => annotation(after, KEYS[end]) === undefined);
  context.report({
    severity: "warning",
    message: missing
      ? `Replicas will fall from ${old} to 1, because the webhook keeps the old count only when ${missing}-size is set too`
      : `Replicas will fall from ${old} to ${next}, because the webhook clamps the old count to max-size`,
    remedy: missing
      ? `add ${KEYS[missing]} before removing replicas`
      : `keep max-size at ${old} until the autoscaler has brought it down`,
    path: missing ? REPLICAS : annotationPath("max"),
    evidence: [{ object: before, path: REPLICAS }],
  });
}

function sizeOf(object: KubeObject, old: KubeObject | undefined): number | undefined {
  if (get(object, REPLICAS) !== undefined) return getNumber(object, REPLICAS);
  return old && get(old, REPLICAS) === undefined ? undefined : defaultReplicas(object, getNumber(old, REPLICAS));
}

function checkCapacity(change: Change, after: KubeObject, context: Context): void {
  const lacksCapacity = (object: KubeObject): boolean =>
    (boundIn(object, "max") ?? 0) > 0 &&
    ["cpu", "memory"].some((resource) => annotation(object, `${CAPACITY}/${resource}`) === undefined);
  if (sizeOf(after, change.before) !== 0 || !lacksCapacity(after) || hasExternalAutoscaler(after)) return;
  const stood = change.base && lacksCapacity(change.base) && !change.touches(REPLICAS, INFRASTRUCTURE_REF);
  if (stood && !context.all) return;
  const ref = referenceAt(after, INFRASTRUCTURE_REF);
  const template = ref && valueOf(context.live.get(ref));
  const isKnown = (resource: string): boolean =>
    (annotation(after, `${CAPACITY}/${resource}`) ?? get(template, ["status", "capacity", resource])) !== undefined;
  if (isKnown("cpu") && isKnown("memory")) return;
  const unless = template
    ? ""
    : `, unless the provider reports it in status.capacity of ${ref ? describeRef(ref) : "the template"}`;
  context.report({
    severity: "warning",
    message: `The autoscaler will never scale this group up from 0, because it does not know a node's CPU and memory${unless}`,
    remedy: `add the annotations ${CAPACITY}/cpu and ${CAPACITY}/memory`,
    path: change.touches(REPLICAS) ? REPLICAS : "metadata.annotations",
    key: "capacity",
  });
}

/** Judges the cluster autoscaler's bounds on a MachineDeployment, MachineSet or MachinePool. */
export function checkAnnotations(change: Change, context: Context): void {
  if (!context.all && !change.touches("metadata.annotations", REPLICAS, INFRASTRUCTURE_REF)) return;
  const { after } = change;
  if (!after || !hasAutoscalerBounds(after)) return;
  const fault = unparsable(
    after,
    describe(after),
    movesBound(change, "max") && !movesBound(change, "min") ? "max" : "min",
  );
  if (fault) {
    const evidence = ENDS.map((end) => ({ object: after, path: annotationPath(end) }));
    if (context.all || ENDS.some((end) => movesBound(change, end))) context.report({ ...fault, evidence });
    return;
  }
  if (get(after, REPLICAS) === undefined) checkDefaulting(change, after, context);
  else checkOutside(change, after, context);
  checkCapacity(change, after, context);
}
