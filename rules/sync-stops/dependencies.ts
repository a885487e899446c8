import {
  applierKindOf,
  type Change,
  type Context,
  describe,
  describeRef,
  holdsUnresolved,
  keyOf,
  kindOf,
  type KubeObject,
  listOf,
  nearest,
  type Ref,
  refKey,
  valueOf,
  type View,
} from "../../src/rule-kit/index.js";

const dependenciesOf = (object: KubeObject | undefined): Ref[] =>
  (object && applierKindOf(kindOf(object))?.dependenciesOf?.(object)) ?? [];

/** The names along a way from `start` back to itself. */
function cycleFrom(start: KubeObject, view: View): string[] | undefined {
  const ways = new Map([[keyOf(start), { object: start, names: [start.metadata.name] }]]);
  for (const { object, names } of ways.values()) {
    for (const ref of dependenciesOf(object)) {
      if (refKey(ref) === keyOf(start)) return [...names, ref.name];
      const next = ways.has(refKey(ref)) ? undefined : valueOf(view.get(ref));
      if (next) ways.set(refKey(ref), { object: next, names: [...names, ref.name] });
    }
  }
  return undefined;
}

function checkNamed(ref: Ref, index: number, { object }: Change, context: Context): void {
  const after = context.after.get(ref);
  if (after.status === "found" || context.changeOf(ref)?.deletes || holdsUnresolved([ref.name, ref.namespace ?? ""]))
    return;
  const peers = context.head.list(ref.kind).items;
  // Where base names what Git lacks too, some of the cluster's appliers come from elsewhere.
  const isWhole = (): boolean =>
    context.base
      .list(ref.kind)
      .items.flatMap(dependenciesOf)
      .every((other) => context.base.get(other).status === "found");
  const elsewhere = peers.find(({ metadata }) => metadata.name === ref.name);
  const meant = nearest(
    ref.name,
    peers.filter((peer) => keyOf(peer) !== keyOf(object)).map(({ metadata }) => metadata.name),
  );
  const isSure = after.status === "absent";
  if (!isSure && !meant?.isNearMiss && !(object.kind === "Kustomization" && peers.length > 1 && isWhole())) return;
  context.report({
    severity: isSure ? "error" : "warning",
    path: ["spec", "dependsOn", index, "name"],
    message: `${describe(object)} depends on ${describeRef(ref)}, which ${isSure ? "does not exist" : "Git does not declare"}, so it waits for ever`,
    remedy: elsewhere
      ? `write namespace: ${elsewhere.metadata.namespace ?? ""} in that entry`
      : meant
        ? `write ${meant.name}`
        : `add ${describeRef(ref)}`,
  });
}

export function checkDependencies(change: Change, context: Context): void {
  const { base, head, ref, object } = change;
  if (!applierKindOf(ref.kind)?.dependenciesOf) return;
  if (!head) {
    const isWaiting = (other: KubeObject): boolean =>
      dependenciesOf(other).some((wanted) => refKey(wanted) === refKey(ref));
    const waiting = change.deletes ? context.head.list(ref.kind).items.filter(isWaiting) : [];
    if (waiting.length === 0 || context.after.get(ref).status !== "absent") return;
    context.report({
      severity: "error",
      message: `${listOf(waiting.map(describe), 3)} ${waiting.length > 1 ? "depend" : "depends"} on ${describe(object)}, and will wait for ever once it is gone`,
      remedy: `take ${ref.name} out of their dependsOn in the same change`,
    });
    return;
  }
  const known = new Set(context.all ? [] : dependenciesOf(base).map(refKey));
  const added = [...dependenciesOf(head).entries()].filter(([, wanted]) => !known.has(refKey(wanted)));
  for (const [index, wanted] of added) checkNamed(wanted, index, change, context);
  const cycle = added.length > 0 && cycleFrom(head, context.head);
  if (!cycle || (base && !context.all && cycleFrom(base, context.base))) return;
  context.report({
    severity: "error",
    path: "spec.dependsOn",
    message: `The dependencies ${cycle.join(" → ")} form a cycle, so none of them ever syncs`,
    remedy: "remove one of these dependsOn entries",
  });
}
