import {
  type Applier,
  type Change,
  describe,
  type Fact,
  groupBy,
  type KubeObject,
  listOf,
} from "../../src/rule-kit/index.js";

/** `2 Deployment and 1 Service`. */
export function tally(objects: readonly KubeObject[]): string {
  const byKind = [...groupBy(objects, ({ kind }) => kind)].sort(([, a], [, b]) => b.length - a.length);
  return listOf(byKind.map(([kind, same]) => `${same.length} ${kind}`));
}

/** What a message adds where the deletion is not certain to follow the merge. */
export function proviso({ behaviour, prune }: Applier): string {
  if (prune === "confirm") return ", once someone confirms the prune";
  return behaviour.isKnown ? "" : " (the applier is unknown, so pruning is assumed)";
}

export function prunedBy({ applier: { owner }, object }: Change): Fact[] {
  return owner ? [{ object: owner, path: "metadata.name", note: `${describe(owner)} prunes ${describe(object)}` }] : [];
}
