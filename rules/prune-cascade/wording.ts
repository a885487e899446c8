import {
  describe,
  groupBy,
  listOf,
  qualifiedName,
  type Applier,
  type Change,
  type Fact,
  type KubeObject,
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

export function howToKeep({ applier, object }: Change): string {
  return `To take ${describe(object)} out of Git and keep it, first merge ${applier.behaviour.advice.keep} on it.`;
}

export function acknowledgement({ kind, metadata }: KubeObject): string {
  return [
    "If the deletion is deliberate, add to .lint-manifests.yaml:",
    "acknowledge:",
    "  - rule: prune-cascade",
    `    object: ${kind}/${qualifiedName(metadata)}`,
    "    reason: <why this is deliberate>",
  ].join("\n");
}
