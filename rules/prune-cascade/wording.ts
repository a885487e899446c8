import type { Change, Fact } from "../../src/api/rule.js";
import { groupBy } from "../../src/base/collections.js";
import { listOf } from "../../src/base/prose.js";
import type { Applier } from "../../src/kube/apply/applier.js";
import { describe, qualifiedName, type KubeObject } from "../../src/kube/object.js";

/** `2 Deployment and 1 Service`. */
export function tally(objects: readonly KubeObject[]): string {
  const byKind = [...groupBy(objects, ({ kind }) => kind)].sort(([, a], [, b]) => b.length - a.length);
  return listOf(byKind.map(([kind, same]) => `${same.length} ${kind}`));
}

/** What a message adds where the deletion is not certain to follow the merge. */
export function proviso({ tool, prune }: Applier): string {
  if (prune === "confirm") return ", once someone confirms the prune";
  return tool === "unknown" ? " (the applier is unknown, so pruning is assumed)" : "";
}

export function prunedBy({ applier: { owner }, object }: Change): Fact[] {
  return owner ? [{ object: owner, path: "metadata.name", note: `${describe(owner)} prunes ${describe(object)}` }] : [];
}

const OPT_OUTS: Record<Applier["tool"], string> = {
  flux: "the annotation kustomize.toolkit.fluxcd.io/prune: disabled",
  argocd: "the annotation argocd.argoproj.io/sync-options: Prune=false,Delete=false",
  helm: "the annotation helm.sh/resource-policy: keep",
  unknown: "your applier's annotation against pruning",
};

export function howToKeep({ applier, object }: Change): string {
  return `To take ${describe(object)} out of Git and keep it, first merge ${OPT_OUTS[applier.tool]} on it.`;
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
