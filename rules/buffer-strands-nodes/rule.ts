import {
  CAPACITY_BUFFER,
  type Change,
  type Context,
  defineRule,
  DEPLOYMENT,
  describe,
  describeRef,
  finderBy,
  type KubeObject,
  listOf,
  NODE_CLAIM,
  NODE_POOL,
  refKey,
  refOf,
} from "../../src/rule-kit/index.js";
import {
  asksForPods,
  hasUnresolvedTarget,
  holdsNodes,
  referencePath,
  REFERENCES,
  TARGET_KINDS,
  targetOf,
} from "./buffer.js";
import { gateOff } from "./gate.js";
import { drainFirst, namespaceIsDeleted, strandingIn } from "./stranding.js";

/** The deletion that takes a buffer: its own, else its namespace's. */
function deletionOf(buffer: KubeObject, context: Context): Change | undefined {
  const own = context.changeOf(refOf(buffer));
  if (own?.deletes) return own;
  const name = buffer.metadata.namespace ?? "";
  return namespaceIsDeleted(buffer, context) ? context.changeOf({ kind: "Namespace", name }) : undefined;
}

function checkBufferDeletion(change: Change, context: Context): void {
  const stranding = strandingIn(context);
  const deleted = context.memo("deleted", () => stranding?.buffers.filter((one) => deletionOf(one, context)) ?? []);
  // However many buffers go, the cause is one.
  if (!stranding || !deleted[0] || deletionOf(deleted[0], context) !== change) return;
  context.report({
    severity: stranding.isProven ? "error" : "warning",
    message: `${stranding.effect}, because Karpenter goes on counting buffer pods once its last CapacityBuffer is deleted${stranding.unless}`,
    remedy: drainFirst(deleted),
    evidence: stranding.evidence ?? [],
  });
}

const byTarget = finderBy((buffer: KubeObject) => {
  const target = targetOf(buffer);
  return target && refKey(target);
});

function checkTargetDeletion(change: Change, context: Context): void {
  const { items } = context.after.list(CAPACITY_BUFFER, change.ref.namespace);
  const users = byTarget(items, refKey(change.ref)).filter((buffer) => {
    if (namespaceIsDeleted(buffer, context)) return false;
    const own = context.changeOf(refOf(buffer));
    return !own?.touches(...REFERENCES) && (asksForPods(buffer) || holdsNodes(own?.before ?? buffer));
  });
  if (users.length === 0 || !change.before || context.after.get(change.ref).status !== "absent" || gateOff(context))
    return;
  const stranding = strandingIn(context);
  const names = listOf(users.map(describe));
  context.report({
    severity: "error",
    message: stranding
      ? `${stranding.effect}, because ${names} loses this ${change.object.kind} and leaves Karpenter no buffer to refresh its count of buffer pods${stranding.unless}`
      : `${names} will keep no headroom, because it takes the shape of its pods from this ${change.object.kind}`,
    remedy: drainFirst(users),
    evidence: [...users.map((object) => ({ object, path: referencePath(object) })), ...(stranding?.evidence ?? [])],
  });
}

function checkReference(buffer: KubeObject, context: Context): void {
  if (hasUnresolvedTarget(buffer)) {
    context.skip("a CapacityBuffer's target is an unresolved variable");
    return;
  }
  const target = targetOf(buffer);
  const report = (severity: "error" | "warning", because: string, remedy: string): void =>
    context.report({
      severity,
      message: `The buffer will keep no headroom ${because}`,
      remedy,
      path: referencePath(buffer),
    });
  if (!target || !TARGET_KINDS.includes(target.kind)) {
    const because = target ? `because Karpenter cannot resolve a ${target.kind}` : "because it names no target";
    report("error", because, `point ${describe(buffer)} at a PodTemplate, Deployment, StatefulSet or ReplicaSet`);
    return;
  }
  const lookup = context.after.get(target);
  const name = describeRef(target);
  const remedy = `add ${name}`;
  if (lookup.status === "absent") report("error", `because ${name} does not exist`, remedy);
  else if (lookup.status === "unknown" && lookup.likelyAbsent) {
    report("warning", `if ${name} does not exist, which is unknown because ${lookup.reason}`, remedy);
  } else if (lookup.status === "unknown")
    context.skip(`a CapacityBuffer's target is unknown, because ${lookup.reason}`);
}

function checkBuffer(change: Change, context: Context): void {
  const isNew = change.type === "created" || context.all;
  const buffer = isNew || change.touches(...REFERENCES) ? change.after : undefined;
  if (!buffer) return;
  const off = isNew && gateOff(context);
  if (!off) {
    const target = targetOf(buffer);
    const isLeftToTarget = target && context.changeOf(target)?.deletes && !change.touches(...REFERENCES);
    if (!isLeftToTarget) checkReference(buffer, context);
    return;
  }
  context.report({
    severity: "warning",
    message: "Karpenter will ignore this buffer, because its CapacityBuffer feature gate is off",
    remedy: `set FEATURE_GATES CapacityBuffer=true in ${describe(off.object)}`,
    evidence: [off],
  });
}

export default defineRule({
  id: "buffer-strands-nodes",
  summary: "Deleting the last Karpenter CapacityBuffer, or its target, keeps empty nodes from scaling down",
  kinds: [CAPACITY_BUFFER, "Namespace", ...TARGET_KINDS],
  reads: [NODE_POOL, NODE_CLAIM, DEPLOYMENT, "Node", "Pod", "Event"],
  check(change, context) {
    const { kind } = change.ref;
    if (change.deletes) (TARGET_KINDS.includes(kind) ? checkTargetDeletion : checkBufferDeletion)(change, context);
    else if (change.head && kind === CAPACITY_BUFFER) checkBuffer(change, context);
  },
});
