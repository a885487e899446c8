import type { Context } from "../../src/api/rule.js";
import { finderBy, unique } from "../../src/base/collections.js";
import { demandAll } from "../../src/base/pending.js";
import { APPLICATION, APPLICATION_SET, deletesWhatItManages } from "../../src/kube/apply/applier.js";
import { inNamespace, type Listing } from "../../src/kube/lookup.js";
import {
  CRD,
  keyOf,
  kindDefinedBy,
  kindOf,
  label,
  ownersOf,
  refKey,
  type GroupKind,
  type KubeObject,
  type Ref,
} from "../../src/kube/object.js";
import * as capi from "../../src/kube/operators/cluster-api.js";
import { NODE_CLAIM, NODE_POOL, NODE_POOL_LABEL } from "../../src/kube/operators/karpenter.js";
import { isOperand } from "../../src/kube/operators/operand.js";
import {
  CLAIM,
  claimsOf,
  deletesItsClaims,
  STATEFUL_SET,
  STORAGE_CLASS,
  VOLUME,
} from "../../src/kube/workloads/storage.js";
import { APPLIER_TOOLS, managedBy } from "./managed.js";
import { DATA_STORES } from "./storage.js";

export const RUNNING_KINDS = [
  "Deployment.apps",
  STATEFUL_SET,
  "DaemonSet.apps",
  "CronJob.batch",
  "Rollout.argoproj.io",
];

/** The kinds among which to look for what an object owns. */
const OWNS: Readonly<Record<GroupKind, readonly GroupKind[]>> = {
  [capi.CLUSTER]: [
    capi.KUBEADM_CONTROL_PLANE,
    capi.MACHINE_DEPLOYMENT,
    capi.MACHINE_POOL,
    capi.MACHINE_SET,
    capi.MACHINE,
  ],
  [capi.KUBEADM_CONTROL_PLANE]: [capi.MACHINE],
  [capi.MACHINE_DEPLOYMENT]: [capi.MACHINE_SET, capi.MACHINE],
  [capi.MACHINE_SET]: [capi.MACHINE],
  [capi.MACHINE_POOL]: [capi.MACHINE],
  [NODE_POOL]: [NODE_CLAIM, "Node"],
  [APPLICATION_SET]: [APPLICATION],
};
const OPERATORS_OWN = [CLAIM, STATEFUL_SET, "Deployment.apps"];

/** What is looked for in a live namespace, besides the kinds that Git declares. */
const NAMESPACED = unique([
  CLAIM,
  ...RUNNING_KINDS,
  "Service",
  "ConfigMap",
  "Ingress.networking.k8s.io",
  capi.CLUSTER,
  ...Object.keys(APPLIER_TOOLS),
  ...Object.keys(DATA_STORES),
]);

export const READS = new Set([...NAMESPACED, ...Object.entries(OWNS).flat(2), "Namespace", CRD, VOLUME, STORAGE_CLASS]);

/** Whether deleting an object of this kind can delete more than what plainly belongs to it. */
export function cascades(kind: GroupKind, context: Context): boolean {
  const known = [OWNS, APPLIER_TOOLS, DATA_STORES].some((table) => Object.hasOwn(table, kind));
  return (
    known || ["Namespace", CRD, CLAIM, VOLUME, STATEFUL_SET].includes(kind) || (context.hasLive && isOperand(kind))
  );
}

/** Owner references, and the fields and labels that say the same where those are missing, as they are in Git. */
function parentsOf(object: KubeObject): Ref[] {
  const { namespace } = object.metadata;
  const labelled = (kind: GroupKind, key: string): Ref[] => {
    const name = label(object, key);
    return name === undefined ? [] : [{ kind, namespace, name }];
  };
  const cluster = object.apiVersion.includes("cluster.x-k8s.io/") ? capi.clusterOf(object) : undefined;
  return [
    ...ownersOf(object),
    ...(cluster ? [cluster] : []),
    ...labelled(capi.MACHINE_DEPLOYMENT, capi.DEPLOYMENT_NAME_LABEL),
    ...labelled(NODE_POOL, NODE_POOL_LABEL),
  ];
}

const byParent = finderBy((object: KubeObject) => parentsOf(object).map(refKey));

function ownedBy(owner: KubeObject, kinds: readonly GroupKind[], context: Context): Listing {
  const { namespace } = owner.metadata;
  demandAll(kinds, (kind) => context.before.list(kind, namespace));
  const items = kinds.flatMap((kind) => byParent(context.before.list(kind, namespace).items, keyOf(owner)));
  // The garbage collector waits for an object's last owner.
  const isShared = (object: KubeObject): boolean =>
    !Object.hasOwn(OWNS, kindOf(owner)) &&
    ownersOf(object).some((other) => refKey(other) !== keyOf(owner) && !context.changeOf(other)?.deletes);
  return { items: items.filter((object) => !isShared(object)) };
}

function contentsOf(namespace: string, context: Context): Listing {
  const declared = context
    .memo("kinds", () => context.declaredKinds("base"))
    .flatMap((kind) => inNamespace(context.base.list(kind, namespace).items, namespace));
  demandAll(NAMESPACED, (kind) => context.live.list(kind, namespace));
  const live = NAMESPACED.flatMap((kind) => context.live.list(kind, namespace).items);
  const items = [...declared, ...live].filter(({ metadata }) => metadata.name !== "kube-root-ca.crt");
  return {
    items: [...new Map(items.map((object) => [keyOf(object), object])).values()],
    incomplete: context.live.list(CLAIM, namespace).incomplete,
  };
}

/** What is deleted directly because this object is. */
export function dependentsOf(object: KubeObject, context: Context): Listing {
  const kind = kindOf(object);
  if (kind === "Namespace") return contentsOf(object.metadata.name, context);
  if (kind === CRD) return object.spec ? context.before.list(kindDefinedBy(object)) : { items: [] };
  if (kind === STATEFUL_SET) {
    const claims = deletesItsClaims(object) ? context.before.list(CLAIM, object.metadata.namespace).items : [];
    return { items: claimsOf(object, claims) };
  }
  if (Object.hasOwn(APPLIER_TOOLS, kind)) {
    if (!deletesWhatItManages(object)) return { items: [] };
    const managed = managedBy(object, READS, context);
    return { ...managed, items: [...managed.items, ...ownedBy(object, OWNS[kind] ?? [], context).items] };
  }
  return ownedBy(object, OWNS[kind] ?? (context.hasLive && isOperand(kind) ? OPERATORS_OWN : []), context);
}
