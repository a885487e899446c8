import {
  asksForNewPods,
  type Change,
  checkGenerated,
  CLAIM,
  type Context,
  defineRule,
  describe,
  get,
  getObject,
  holdsUnresolved,
  type JsonObject,
  type KubeObject,
  label,
  listOf,
  makesPods,
  type Misfit,
  misfitOn,
  misfitOnAll,
  NODE_POOL,
  NODE_POOL_LABEL,
  oncePer,
  podSpecOf,
  podSpecPath,
  refOf,
  REPLICAS,
  STORAGE_CLASS,
  toPath,
  valueOf,
  type View,
  WORKLOAD_KINDS,
  workloadsIn,
} from "../../src/rule-kit/index.js";
import { BOOTSTRAP_TEMPLATE, checkEmptyPool, checkPodsOfEmptyPool, POOLS } from "./from-zero.js";
import { crowding, heldDisk } from "./surge.js";

/** A pool that the change edits speaks for its nodes, since they will drift. */
function hostsIn(view: View, context: Context): KubeObject[] {
  const isKept = (node: KubeObject): boolean =>
    view === context.before || !context.changeOf({ kind: NODE_POOL, name: label(node, NODE_POOL_LABEL) ?? "" });
  return context.memo(view === context.before ? "hosts before" : "hosts after", () => [
    ...context.live.list("Node").items.filter(isKept),
    ...view.list(NODE_POOL).items,
  ]);
}

/** With no Nodes in sight, only a label that is the pools' own shows that no other node will do. */
function isForPools(spec: JsonObject, context: Context): boolean {
  const pools = [context.before, context.after].flatMap((view) => view.list(NODE_POOL).items);
  const own = pools.flatMap((pool) => Object.keys(getObject(pool, "spec.template.metadata.labels") ?? {}));
  return Object.keys(getObject(spec, "nodeSelector") ?? {}).some((key) => key === NODE_POOL_LABEL || own.includes(key));
}

const hasUnknownPool = oncePer((hosts: readonly KubeObject[]) =>
  hosts.some(
    (host) =>
      host.kind !== "Node" && holdsUnresolved([host.metadata.name, get(host, "spec.template.metadata") ?? null]),
  ),
);

function misfitOf(workload: KubeObject | undefined, view: View, context: Context): Misfit | undefined {
  const spec = podSpecOf(workload);
  if (
    !workload ||
    !spec ||
    workload.kind === "DaemonSet" ||
    spec.nodeName ||
    (spec.schedulerName ?? "default-scheduler") !== "default-scheduler"
  )
    return undefined;
  if (holdsUnresolved([spec.nodeSelector ?? null, spec.affinity ?? null, spec.tolerations ?? null])) return undefined;
  const seesNodes = context.live.list("Node").items.length > 0;
  if (!seesNodes && !(spec.nodeSelector && isForPools(spec, context))) return undefined;
  const hosts = hostsIn(view, context);
  return hasUnknownPool(hosts) ? undefined : misfitOnAll(hosts, spec);
}

function newMisfit(workload: KubeObject, before: KubeObject | undefined, context: Context): Misfit | undefined {
  const misfit = misfitOf(workload, context.after, context);
  return misfit && (context.all || !misfitOf(before, context.before, context)) ? misfit : undefined;
}

function checkWorkload(change: Change, context: Context): void {
  const rolls = asksForNewPods(change, context);
  const { after, before } = rolls || change.touches(REPLICAS, "spec.strategy") ? change : {};
  const spec = podSpecOf(after);
  if (!after || !spec || !makesPods(after) || checkPodsOfEmptyPool(change, context)) return;
  const misfit = rolls ? newMisfit(after, before, context) : undefined;
  if (misfit) {
    context.report({
      severity: "warning",
      message: `The new pods of ${describe(after)} will stay Pending, because no node or NodePool ${misfit.says}`,
      remedy: "ask for what a node or pool has",
      path: [...podSpecPath(after), ...toPath(misfit.path)],
    });
    return;
  }
  if (!/^(Deployment|StatefulSet|DaemonSet)$/.test(after.kind)) return;
  const seesNodes = context.live.list("Node").items.length > 0;
  // Few workloads need every node to be tried.
  const hosts = (): KubeObject[] =>
    seesNodes ? hostsIn(context.after, context).filter((host) => !misfitOn(host, spec)) : [];
  const replaces = before !== undefined && (rolls || change.touches("spec.strategy"));
  const fault = crowding(after, hosts, replaces) ?? (replaces ? heldDisk(change, after, hosts, context) : undefined);
  if (fault && (context.all || !before || fault.key !== crowding(before, hosts, false)?.key)) context.report(fault);
}

function checkPool({ object }: Change, context: Context): void {
  const stranded = workloadsIn(context.after, undefined).filter((workload) => {
    const spec = podSpecOf(workload) ?? {};
    const old = valueOf(context.before.get(refOf(object)));
    return old && !context.changeOf(refOf(workload)) && !misfitOn(old, spec) && newMisfit(workload, workload, context);
  });
  const misfit = misfitOf(stranded[0], context.after, context);
  if (!misfit) return;
  context.report({
    severity: "warning",
    message: `The pods of ${listOf(stranded.map(describe), 3)} will have nowhere to go, because no node or NodePool ${misfit.says}`,
    remedy: "move those workloads to another pool first",
    path: "spec.template",
  });
}

export default defineRule({
  id: "pod-placement",
  summary: "New pods fit no node or pool, or a rollout waits for room or a disk that the old pods hold",
  kinds: [...WORKLOAD_KINDS, NODE_POOL, ...POOLS, BOOTSTRAP_TEMPLATE],
  reads: ["Node", CLAIM, STORAGE_CLASS],
  check(change, context) {
    if ([...POOLS, BOOTSTRAP_TEMPLATE].includes(change.ref.kind)) checkEmptyPool(change, context);
    else if (change.ref.kind !== NODE_POOL) {
      if (change.head) checkWorkload(change, context);
    } else if (!context.all && (change.deletes || (change.type === "modified" && change.touches("spec.template"))))
      checkPool(change, context);
  },
  checkTarget(context) {
    checkGenerated(context, (change, inner) => {
      if (POOLS.includes(change.ref.kind) && !change.doubt) checkEmptyPool(change, inner);
    });
  },
});
