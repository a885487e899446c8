import type { TargetSummary } from "../api/target-summary.js";
import { unique } from "../base/collections.js";
import { compare } from "../git/compare.js";
import { describe } from "../kube/object.js";
import type { Target } from "../render/unit.js";
import { resolveOptions, type LintOptions } from "../run/options.js";
import type { Workspace } from "../targets/workspace.js";
import { withWorkspace } from "./with-workspace.js";

function summarise(target: Target, found: Workspace): TargetSummary {
  const units = target.head.length > 0 ? target.head : target.base;
  const countOf = (wanted: string): number =>
    units.filter(({ type, builder, headers }) => (builder?.countedAs ?? type) === wanted && headers?.length !== 0)
      .length;
  return {
    name: target.name,
    reached: found.reaches(target),
    paths: target.paths.map((path) => path || "."),
    files: countOf("file"),
    kustomizations: countOf("kustomizations"),
    releases: countOf("releases"),
    appliers: unique(units.flatMap(({ applier: { owner } }) => (owner ? describe(owner) : []))).sort(),
    context: found.config.targets.find(({ name }) => name === target.name)?.context,
  };
}

export async function listTargets(options: LintOptions): Promise<TargetSummary[]> {
  const settings = resolveOptions(options);
  return withWorkspace(await compare(settings.git), settings, (found) =>
    found.selected.map((target) => summarise(target, found)),
  );
}
