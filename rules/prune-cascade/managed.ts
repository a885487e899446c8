import type { Context } from "../../src/api/rule.js";
import { finderBy } from "../../src/base/collections.js";
import { get, getObjects, getString } from "../../src/base/json.js";
import { demandAll } from "../../src/base/pending.js";
import {
  APPLICATION,
  APPLICATION_SET,
  applierFor,
  FLUX_KUSTOMIZATION,
  HELM_RELEASE,
  UNKNOWN_APPLIER,
  type Applier,
} from "../../src/kube/apply/applier.js";
import { argoDestinationOf } from "../../src/kube/destination.js";
import { fluxOwnerOf } from "../../src/kube/gitops/applied-by.js";
import { valueOf, type Listing } from "../../src/kube/lookup.js";
import {
  groupKind,
  keyOf,
  kindOf,
  refKey,
  refOf,
  splitKind,
  type GroupKind,
  type KubeObject,
  type Ref,
} from "../../src/kube/object.js";
import { CLAIM, STATEFUL_SET } from "../../src/kube/workloads/storage.js";
import { isDeclared } from "../../src/rule-kit/in-git.js";

export const APPLIER_TOOLS: Readonly<Record<GroupKind, Applier["tool"]>> = {
  [FLUX_KUSTOMIZATION]: "flux",
  [HELM_RELEASE]: "helm",
  [APPLICATION]: "argocd",
  [APPLICATION_SET]: "argocd",
};

/** What the status of a live Flux or Argo CD object says that it has applied. Undefined where it does not say. */
function inventoryOf(owner: KubeObject): Ref[] | undefined {
  if (get(owner, "status.inventory")) {
    return getObjects(owner, "status.inventory.entries").map((entry) => {
      // `<namespace>_<name>_<group>_<kind>`, with each colon of a name written as two underscores.
      const [, namespace = "", name = "", group = "", kind = ""] =
        /^([^_]*)_(.*)_([^_]*)_([^_]*)$/.exec(getString(entry, "id") ?? "") ?? [];
      return { kind: groupKind(group, kind), namespace: namespace || undefined, name: name.replaceAll("__", ":") };
    });
  }
  if (kindOf(owner) !== APPLICATION || !get(owner, "status.resources")) return undefined;
  return getObjects(owner, "status.resources").map((resource) => ({
    kind: groupKind(getString(resource, "group") ?? "", getString(resource, "kind") ?? ""),
    namespace: getString(resource, "namespace"),
    name: getString(resource, "name") ?? "",
  }));
}

function appliesElsewhere(owner: KubeObject): boolean {
  return (kindOf(owner) === APPLICATION ? argoDestinationOf(owner) : get(owner, "spec.kubeConfig")) !== undefined;
}

/** Stands for an object of which an inventory gives only the name. */
function outline({ kind, namespace, name }: Ref): KubeObject {
  const parts = splitKind(kind);
  return {
    apiVersion: parts.group ? `${parts.group}/v1` : "v1",
    kind: parts.kind,
    metadata: { name, ...(namespace !== undefined && { namespace }) },
  };
}

const byFluxOwner = finderBy((object: KubeObject) => {
  const owner = fluxOwnerOf(object);
  return owner && refKey(owner);
});

/** A HelmRelease with no inventory is known by the labels that it leaves. */
function labelledBy(release: KubeObject, context: Context): KubeObject[] {
  const namespace = getString(release, "spec.targetNamespace") ?? release.metadata.namespace;
  return [CLAIM, STATEFUL_SET, "Deployment.apps", "DaemonSet.apps"].flatMap((kind) =>
    byFluxOwner(context.live.list(kind, namespace).items, keyOf(release)),
  );
}

/** What an applier deletes when it goes: all that it applied, but for what opts out or moves to another applier. */
export function managedBy(owner: KubeObject, readable: ReadonlySet<GroupKind>, context: Context): Listing {
  const applier = { ...UNKNOWN_APPLIER, tool: APPLIER_TOOLS[kindOf(owner)] ?? "unknown" };
  const isLeaving = context.changeOf(refOf(owner))?.type === "removed";
  const declared = context.managedBy(owner, "base");
  const inventory = inventoryOf(owner);
  const isRemote = appliesElsewhere(owner);
  const objects = new Map(declared.items.map((object) => [keyOf(object), object]));
  demandAll(inventory ?? [], (ref) => {
    const live = !isRemote && readable.has(ref.kind) ? context.live.get(ref) : undefined;
    if (live?.status === "absent" || objects.has(refKey(ref))) return;
    objects.set(refKey(ref), (live && valueOf(live)) ?? outline(ref));
  });
  if (!inventory && !isRemote && kindOf(owner) === HELM_RELEASE) {
    for (const object of labelledBy(owner, context)) objects.set(keyOf(object), object);
  }
  const items = [...objects.values()].filter((object) => {
    const change = isRemote ? undefined : context.changeOf(refOf(object));
    if (change?.type === "removed" && isLeaving) return change.deletes;
    if (isLeaving && !isRemote && isDeclared(object, context)) return false;
    return applierFor(object, applier).deletesWithOwner !== false;
  });
  return { items, incomplete: inventory ? undefined : declared.incomplete };
}
