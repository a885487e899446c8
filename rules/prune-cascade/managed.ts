import {
  CLAIM,
  CRD,
  demandAll,
  finderBy,
  fluxOwnerOf,
  isDeclared,
  keyOf,
  kindOf,
  refKey,
  refOf,
  splitKind,
  STATEFUL_SET,
  valueOf,
  type ApplierKind,
  type Context,
  type GroupKind,
  type KubeObject,
  type Listing,
  type Ref,
} from "../../src/rule-kit/index.js";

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

/** An applier with no inventory may be known by the labels that it leaves. */
function labelledBy(release: KubeObject, namespace: string | undefined, context: Context): KubeObject[] {
  return [CLAIM, STATEFUL_SET, "Deployment.apps", "DaemonSet.apps"].flatMap((kind) =>
    byFluxOwner(context.live.list(kind, namespace).items, keyOf(release)),
  );
}

/** What an applier deletes when it goes: all that it applied, but for what opts out or moves to another applier. */
export function managedBy(
  owner: KubeObject,
  kind: ApplierKind,
  readable: ReadonlySet<GroupKind>,
  context: Context,
): Listing {
  const isLeaving = context.changeOf(refOf(owner))?.type === "removed";
  const declared = context.managedBy(owner, "base");
  const inventory = kind.inventoryOf(owner);
  const isRemote = kind.destinationOf(owner) !== undefined;
  const objects = new Map(declared.items.map((object) => [keyOf(object), object]));
  demandAll(inventory ?? [], (ref) => {
    const live = !isRemote && readable.has(ref.kind) ? context.live.get(ref) : undefined;
    if (live?.status === "absent" || objects.has(refKey(ref))) return;
    objects.set(refKey(ref), (live && valueOf(live)) ?? outline(ref));
  });
  if (!inventory && !isRemote && kind.labelledNamespaceOf) {
    for (const object of labelledBy(owner, kind.labelledNamespaceOf(owner), context))
      objects.set(keyOf(object), object);
  }
  const items = [...objects.values()].filter((object) => {
    const change = isRemote ? undefined : context.changeOf(refOf(object));
    if (change?.type === "removed" && isLeaving) return change.deletes;
    if (isLeaving && !isRemote && isDeclared(object, context)) return false;
    if (kind.behaviour.sparesCrds && kindOf(object) === CRD) return false;
    return kind.behaviour.overridesOn(object).deletesWithOwner !== false;
  });
  return { items, incomplete: inventory ? undefined : declared.incomplete };
}
