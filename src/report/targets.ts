import type { TargetSummary } from "../api/target-summary.js";
import { count, listOf } from "../base/prose.js";
import { safeJson, visible } from "./plain.js";

/** `matrix` is ready for a GitHub Actions `strategy.matrix`. */
export function targetsAsJson(targets: TargetSummary[]): string {
  const include = targets.filter(({ reached }) => reached).map(({ name, context }) => ({ target: name, context }));
  return safeJson({ version: 1, targets, matrix: { include } });
}

function contentsOf({ files, kustomizations, releases, appliers }: TargetSummary): string {
  const parts = [
    [files, "file"],
    [kustomizations, "Kustomize build"],
    [releases, "Helm release"],
  ] as const;
  const sources =
    listOf(parts.filter(([amount]) => amount > 0).map(([amount, noun]) => count(amount, noun))) || "nothing";
  return appliers.length > 0 ? `${sources}, through ${listOf(appliers, 2)}` : sources;
}

export function targetsAsText(targets: TargetSummary[]): string {
  const width = Math.min(Math.max(0, ...targets.map(({ name }) => name.length)), 50);
  const lines = targets.map((target) =>
    visible(`${target.reached ? "*" : " "} ${target.name.padEnd(width)}  ${contentsOf(target)}`),
  );
  const reached = targets.filter((target) => target.reached).length;
  return `${[...lines, ...(lines.length > 0 ? [""] : []), `${count(targets.length, "target")}; the change reaches ${reached}${reached > 0 ? " (*)" : ""}`].join("\n")}\n`;
}
