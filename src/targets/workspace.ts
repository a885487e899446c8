import { Cache } from "../base/cache.js";
import { RunError } from "../base/errors.js";
import { isWithin, nameOf } from "../base/paths.js";
import { listOf } from "../base/prose.js";
import { Workshop } from "../base/sandbox.js";
import { loadConfig, type Config } from "../config/config.js";
import { workingDirectory } from "../git/compare.js";
import { loadDeclarations, pathInside, type Revisions } from "../git/comparison.js";
import type { Tree } from "../git/tree.js";
import { isManifestPath } from "../manifest/file-names.js";
import { Renderer } from "../render/context.js";
import { repositoryCrds, type RepositoryCrds } from "../render/crds.js";
import { Declared, type Namespacing } from "../render/manifest-index.js";
import { Sources, type FileAt } from "../render/sources.js";
import { changedUnits, lineageOf, type Side, type Target, type Unit } from "../render/unit.js";
import type { LintOptions } from "../run/options.js";
import { discoverTargets, type Discovery } from "./discover.js";

const DEFAULT_RENDER_TIMEOUT = 120;

/** A repository's targets at both revisions, with nothing judged yet. */
export interface Survey extends Discovery {
  revisions: Revisions;
  config: Config;
  sources: Sources;
  crds: Record<Side, RepositoryCrds>;
  /** All targets, or the one that `--target` names. */
  selected: Target[];
  declared(target: Target): Record<Side, Declared>;
  /** Whether the PATH arguments and the configuration leave a unit in. */
  wants(unit: Unit): boolean;
  /** Whether the change alters anything that a target renders from. */
  reaches(target: Target): boolean;
}

export interface Opened {
  revisions: Revisions;
  config: Config;
}

export async function withConfig(revisions: Revisions, options: LintOptions): Promise<Opened> {
  const config = await loadConfig(revisions, options);
  // A dump that lies in the repository is live state, not something to apply.
  const dumps = new Set(options.live?.map((file) => pathInside(revisions.root, workingDirectory(options), file)));
  return { revisions, config: { ...config, includes: (file) => !dumps.has(file) && config.includes(file) } };
}

/** For the commands that look at a repository without judging it. */
export async function openRepository(revisions: Revisions, options: LintOptions): Promise<Opened> {
  await loadDeclarations(revisions);
  return withConfig(revisions, options);
}

function select(targets: Target[], wanted: string | undefined): Target[] {
  if (wanted === undefined) return targets;
  const name = wanted.replace(/^\.\/|\/$/g, "");
  const tests = [
    (target: Target) => target.name === name,
    (target: Target) => target.paths.includes(name),
    (target: Target) => nameOf(target.name) === name,
  ];
  const matching = tests.map((test) => targets.filter(test)).find((found) => found.length > 0);
  if (matching?.length === 1) return matching;
  const choices = listOf((matching ?? targets).map((target) => target.name)) || "none";
  throw new RunError(
    `--target ${wanted} names ${matching ? "several targets" : "no target"}; the choices are ${choices}`,
  );
}

/** The changed manifests, and under `--all` every one. */
function surelyNeeded({ base, head, scope, changed }: Revisions, { all, target }: LintOptions): FileAt[] {
  const everything = all === true && scope.length === 0 && target === undefined;
  const manifestsOf = (tree: Tree, paths: Iterable<string>): FileAt[] =>
    [...paths].filter((path) => isManifestPath(path) && tree.files.has(path)).map((path) => ({ tree, path }));
  return [...manifestsOf(head, everything ? head.declarations : changed), ...manifestsOf(base, changed)];
}

/** Finds the targets and hands them to `work`. The temporary copies go when that ends, however it ends. */
export async function withSurvey<T>(
  { revisions, config }: Opened,
  options: LintOptions,
  contextNamespace: string | undefined,
  work: (survey: Survey) => Promise<T>,
): Promise<T> {
  const workshop = new Workshop(options.renderTimeout ?? DEFAULT_RENDER_TIMEOUT, options.onProgress);
  try {
    const sources = new Sources(options.shortcuts !== false);
    const renderer = new Renderer(sources, workshop, new Cache(options.cache !== false), options.allowRemote === true);
    const crds = repositoryCrds(revisions, (file) => config.includes(file), sources);
    const namespacing = (target: string): Namespacing => ({
      fallback:
        options.namespace ??
        config.targets.find(({ name }) => name === target)?.namespace ??
        contextNamespace ??
        "default",
      isClusterScoped: (kind) => crds.head.isClusterScoped(kind) || crds.base.isClusterScoped(kind),
    });
    await sources.parseAhead(surelyNeeded(revisions, options), renderer.cache);
    const discovery = await discoverTargets(revisions, config, renderer, namespacing);

    const { scope, changed } = revisions;
    const inScope = (file: string): boolean => scope.some((path) => isWithin(file, path));
    const isEditedInScope = (file: string): boolean => inScope(file) && (options.all === true || changed.has(file));
    const wants = (unit: Unit): boolean =>
      unit.overrides === true ||
      (config.includes(unit.root) &&
        (scope.length === 0 ||
          inScope(unit.root) ||
          [...lineageOf(unit)].some(({ inputs, related = [] }) => [...inputs, ...related].some(isEditedInScope))));
    return await work({
      ...{ ...discovery, revisions, config, sources, crds, wants },
      selected: select(discovery.targets, options.target),
      declared(target) {
        const rules = namespacing(target.name);
        return { base: new Declared(target.base, rules), head: new Declared(target.head, rules) };
      },
      reaches: (target) => Object.values(changedUnits(target)).some((units) => units.some(wants)),
    });
  } finally {
    workshop.close();
  }
}
