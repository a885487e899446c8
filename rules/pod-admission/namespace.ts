import { type Change, type Context, describe, groupBy, isUnresolved, listOf } from "../../src/rule-kit/index.js";

const BUILT_IN = ["default", "kube-system", "kube-public", "kube-node-lease"];
/** Distributions and add-ons make these, so Git's silence about one says nothing. */
const PROVIDED = /^(openshift|kube|gke|aks|cattle|open-cluster-management)(-|$)|-system$/;

/** Reported once, on the first object that the change puts there. */
export function checkNamespace(change: Change, context: Context): void {
  const { applier, ref } = change;
  const name = ref.namespace;
  if (
    name === undefined ||
    BUILT_IN.includes(name) ||
    isUnresolved(name) ||
    !change.hasOwnNamespace ||
    applier.applies === "never" ||
    applier.createsNamespace
  )
    return;
  const byNamespace = context.memo("by namespace", () => groupBy(context.changes, (one) => one.ref.namespace));
  const neighbours = byNamespace.get(name) ?? [];
  if (neighbours[0] !== change || neighbours.some(({ base, applier }) => base ?? applier.createsNamespace)) return;
  const wanted = { kind: "Namespace", name };
  const [declared, live] = [context.head.get(wanted), context.live.get(wanted)];
  if (declared.status === "found" || live.status === "found") return;
  // From Git alone: the target declares its Namespaces, and nothing has been put in this one before.
  const isUnlisted = (): boolean =>
    applier.behaviour.isKnown &&
    !PROVIDED.test(name) &&
    context.base.list("Namespace").items.length > 0 &&
    declared.status === "absent" &&
    !context
      .declaredKinds("base")
      .some((kind) => context.base.list(kind, name).items.some(({ metadata }) => metadata.namespace === name));
  if (live.status === "unknown" && !live.likelyAbsent && !isUnlisted()) return;
  const isSure = live.status === "absent" && declared.status === "absent" && applier.behaviour.isKnown;
  context.report({
    severity: isSure ? "error" : "warning",
    message: `The API server will refuse ${listOf(
      neighbours.map(({ object }) => describe(object)),
      3,
    )}, because there is no Namespace ${name}${isSure ? "" : ", unless something else makes it"}`,
    remedy: "add that Namespace",
    path: "metadata.namespace",
  });
}
