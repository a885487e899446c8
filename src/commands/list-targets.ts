import { unique } from "../base/collections.js";
import { compare } from "../git/compare.js";
import { describe } from "../kube/object.js";
import type { Target } from "../render/unit.js";
import type { LintOptions } from "../run/options.js";
import { openRepository, withSurvey, type Survey } from "../targets/workspace.js";

export interface TargetSummary {
  name: string;
  /** Whether the change alters anything that it renders from. */
  reached: boolean;
  paths: string[];
  /** How many plain files, Kustomize builds and Helm releases it has. */
  files: number;
  kustomizations: number;
  releases: number;
  /** Its Flux and Argo CD objects. */
  appliers: string[];
  /** From the configuration. */
  context?: string | undefined;
}

function summarise(target: Target, found: Survey): TargetSummary {
  const units = target.head.length > 0 ? target.head : target.base;
  const countOf = (wanted: string): number =>
    units.filter(({ type, headers }) => type === wanted && headers?.length !== 0).length;
  return {
    name: target.name,
    reached: found.reaches(target),
    paths: target.paths.map((path) => path || "."),
    files: countOf("file"),
    kustomizations: countOf("kustomize"),
    releases: countOf("helm"),
    appliers: unique(units.flatMap(({ applier: { owner } }) => (owner ? describe(owner) : []))).sort(),
    context: found.config.targets.find(({ name }) => name === target.name)?.context,
  };
}

export async function listTargets(options: LintOptions): Promise<TargetSummary[]> {
  const repository = await openRepository(await (await compare(options)).open(), options);
  return withSurvey(repository, options, undefined, (found) =>
    Promise.resolve(found.selected.map((target) => summarise(target, found))),
  );
}
