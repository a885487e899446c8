// Quotas on what is stored, as opposed to what runs: object counts, storage, load balancers and node ports.
import {
  CLAIM,
  type Context,
  describe,
  findAll,
  formatAmount,
  get,
  getList,
  getNumber,
  getObjects,
  getString,
  groupOf,
  type Json,
  keyOf,
  type KubeObject,
  measureOf,
  parseQuantity,
  refOf,
  REPLICAS,
  resourceOf,
  STATEFUL_SET,
  UNIT,
  valueOf,
  type Violation,
} from "../../src/rule-kit/index.js";

function claimUsage(claim: Json | undefined, copies: bigint): [string, bigint][] {
  const size = parseQuantity(get(claim, "spec.resources.requests.storage")) ?? 0n;
  const storageClass = getString(claim, "spec.storageClassName");
  return ["", ...(storageClass ? [`${storageClass}.storageclass.storage.k8s.io/`] : [])].flatMap(
    (prefix): [string, bigint][] => [
      [`${prefix}requests.storage`, size * copies],
      [`${prefix}persistentvolumeclaims`, UNIT * copies],
    ],
  );
}

function usageOfObject(object: KubeObject | undefined, name: string, context: Context): bigint {
  if (!object) return 0n;
  const [resource, group, type] = [resourceOf(object, context), groupOf(object.apiVersion), get(object, "spec.type")];
  const ports = getObjects(object, "spec.ports").filter(
    ({ nodePort }) => nodePort ?? get(object, "spec.allocateLoadBalancerNodePorts") !== false,
  );
  const usage: [string, bigint][] = [[`count/${resource}${group && `.${group}`}`, UNIT]];
  if (object.kind === CLAIM) usage.push(...claimUsage(object, 1n));
  else if (group === "") usage.push([resource, UNIT]);
  if (type === "LoadBalancer") usage.push(["services.loadbalancers", UNIT]);
  if (type === "LoadBalancer" || type === "NodePort") usage.push(["services.nodeports", BigInt(ports.length) * UNIT]);
  const replicas = BigInt(Math.trunc(getNumber(object, REPLICAS) ?? 1));
  usage.push(...getList(object, "spec.volumeClaimTemplates").flatMap((claim) => claimUsage(claim, replicas)));
  return usage.reduce((sum, [key, amount]) => (key === name ? sum + amount : sum), 0n);
}

/** With no live usage, what Git declares is a floor. */
function declaredUsage(quota: KubeObject, name: string, context: Context): bigint {
  return context
    .declaredKinds("base")
    .flatMap((kind) => context.base.list(kind, quota.metadata.namespace).items)
    .reduce(
      (sum, object) =>
        sum + (object.metadata.namespace === quota.metadata.namespace ? usageOfObject(object, name, context) : 0n),
      0n,
    );
}

/** Findings by the key of the object that first goes over a limit. */
export function objectViolations(namespace: string, context: Context): Map<string, Violation> {
  const found = new Map<string, Violation>();
  const quotas = context.after
    .list("ResourceQuota", namespace)
    .items.filter((quota) => findAll(quota, "spec.{scopes.*,scopeSelector}").length === 0);
  const changes =
    quotas.length > 0
      ? context.changes.filter(({ ref, applier }) => ref.namespace === namespace && applier.applies !== "never")
      : [];
  for (const quota of quotas) {
    for (const { value, path } of findAll(quota, "spec.hard.*")) {
      const [name, hard] = [String(path[2]), parseQuantity(value)];
      if (hard === undefined || measureOf(name)) continue;
      const steps = changes.map((change) => ({
        change,
        step: usageOfObject(change.after, name, context) - usageOfObject(change.before, name, context),
      }));
      // What is pruned afterwards makes no room in time.
      const counted = steps.filter(
        ({ change, step }) =>
          step > 0n || (step < 0n && change.ref.kind !== STATEFUL_SET && (change.head ?? change.applier.prunesFirst)),
      );
      const culprit = counted.findLast(({ step }) => step > 0n)?.change;
      if (!culprit) continue;
      const metered = parseQuantity(get(valueOf(context.live.get(refOf(quota))), ["status", "used", name]));
      const needs = counted.reduce((sum, { step }) => sum + step, metered ?? declaredUsage(quota, name, context));
      if (needs <= hard) continue;
      found.set(keyOf(culprit.object), {
        // A StatefulSet may find claims that it left behind.
        severity: metered === undefined || culprit.ref.kind === STATEFUL_SET ? "warning" : "error",
        message: `${describe(quota)} will refuse ${culprit.ref.kind === STATEFUL_SET ? "the claims of " : ""}${describe(culprit.object)}: the change takes ${name} to ${formatAmount(needs, name)}, over ${formatAmount(hard, name)}`,
        remedy: `raise ${name} in the quota to ${formatAmount(needs, name)}`,
        path: "spec",
        key: name,
      });
    }
  }
  return found;
}
