import { getOrAdd } from "../base/collections.js";
import { RunError } from "../base/errors.js";
import { isWithin, nameOf } from "../base/paths.js";
import { listOf } from "../base/prose.js";
import type { Side } from "../base/side.js";
import { type Revisions, revisionsOf } from "../git/comparison.js";
import type { Tree } from "../git/tree.js";
import type { GroupKind } from "../kube/object.js";
import type { LiveSource } from "../live/source.js";
import { isManifestPath } from "../manifest/file-names.js";
import type { Rendering } from "../render/context.js";
import { repositoryCrds, type RepositoryCrds } from "../render/crds.js";
import { ManifestIndex, type Namespacing } from "../render/manifest-index.js";
import { type FileAt, Sources } from "../render/sources.js";
import { changedUnits, type Target, type Unit } from "../render/unit.js";
import { capabilitiesFrom } from "./capabilities.js";
import { discoverTargets, type Discovery } from "./discover.js";
import { Edges } from "./edges.js";
import type { LiveAccess, TargetLayout, TargetSelection } from "./options.js";

/** A repository's targets at both revisions, with nothing checked yet. */
export interface Workspace extends Discovery {
  revisions: Revisions;
  config: TargetLayout;
  selection: TargetSelection;
  sources: Sources;
  crds: Record<Side, RepositoryCrds>;
  edges: Edges;
  /** The same run, from head to another tree. */
  against(tree: Tree): Promise<Workspace>;
  /** Head as it stands, with no change, under other versions of its programs. */
  assuming(versions: Pick<TargetSelection, "kubeVersion" | "assumed">): Promise<Workspace>;
  liveOf(target: string): Promise<LiveSource | undefined>;
  /** All targets, or the one that `--target` names. */
  selected: Target[];
  indexesOf(target: Target): Record<Side, ManifestIndex>;
  /** Whether the PATH arguments and the configuration leave a unit in. */
  wants(unit: Unit): boolean;
  /** Parses the files that checking is sure to need, on every core. */
  parseAll(): Promise<void>;
  /** Whether the change alters anything that a target renders from. */
  reaches(target: Target): boolean;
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
  if (matching?.length === 1) {
    if (matching.some(({ base, head }) => base.length + head.length > 0)) return matching;
    throw new RunError(`--target ${wanted} has no manifests; correct its paths in the configuration`);
  }
  const choices = listOf((matching ?? targets).map((target) => target.name)) || "none";
  throw new RunError(
    `--target ${wanted} names ${matching ? "several targets" : "no target"}; the choices are ${choices}`,
  );
}

/** The changed manifests, and under `--all` every one. */
function surelyNeeded({ base, head, scope, changed }: Revisions, { all, target }: TargetSelection): FileAt[] {
  const everything = all && scope.length === 0 && target === undefined;
  const manifestsOf = (tree: Tree, paths: Iterable<string>): FileAt[] =>
    [...paths].filter((path) => isManifestPath(path) && tree.files.has(path)).map((path) => ({ tree, path }));
  return [...manifestsOf(head, everything ? head.declarations : changed), ...manifestsOf(base, changed)];
}

/** Finds the targets. */
export async function openWorkspace(
  revisions: Revisions,
  config: TargetLayout,
  rendering: Rendering,
  selection: TargetSelection,
  live?: LiveAccess,
): Promise<Workspace> {
  const { sources, cache } = rendering;
  const crds = repositoryCrds(revisions, (file) => config.includes(file), sources);
  const scopes = new Map<GroupKind, boolean>();
  const isClusterScoped = (kind: GroupKind): boolean =>
    scopes.get(kind) ??
    getOrAdd(scopes, kind, () => [config.operators, crds.head, crds.base].some((one) => one.isClusterScoped(kind)));
  const namespacing = (target: string): Namespacing => ({
    fallback:
      selection.namespace ??
      config.targets.find(({ name }) => name === target)?.namespace ??
      live?.defaultNamespace ??
      "default",
    isClusterScoped,
  });
  let parsing: Promise<void> | undefined;
  const parseAll = (): Promise<void> => (parsing ??= sources.parseAhead(surelyNeeded(revisions, selection), cache));
  if (!selection.reusesVerdicts) await parseAll();
  const capabilitiesOf = capabilitiesFrom(revisions, sources, config, selection, live);
  const discovery = await discoverTargets(
    revisions,
    config,
    { ...rendering, capabilitiesOf },
    selection,
    namespacing,
    live,
  );
  const { scope, changed } = revisions;
  const edges = new Edges(revisions, sources, discovery.targets);
  const against = (head: Tree): Promise<Workspace> => {
    const experiment = revisionsOf({ ...revisions, base: revisions.head, head, scope: [] });
    return openWorkspace(
      experiment,
      config,
      rendering,
      { ...selection, all: false, followsAll: false, target: undefined },
      live,
    );
  };
  const assuming: Workspace["assuming"] = (versions) =>
    openWorkspace(
      revisionsOf({ ...revisions, base: revisions.head, scope: [] }),
      config,
      rendering,
      { ...selection, ...versions, all: false, followsAll: false, reusesVerdicts: false, target: undefined },
      live,
    );
  const inScope = (file: string): boolean => scope.some((path) => isWithin(file, path));
  const isEditedInScope = (file: string): boolean => inScope(file) && (selection.all || changed.has(file));
  const wants = (unit: Unit): boolean =>
    unit.overrides === true ||
    (config.includes(unit.root) && (scope.length === 0 || inScope(unit.root) || edges.reads(unit, isEditedInScope)));
  return {
    ...{ ...discovery, revisions, config, selection, sources, crds, edges, against, assuming, wants, parseAll },
    liveOf: async (target) => live?.sourceOf(target),
    selected: select(discovery.targets, selection.target),
    indexesOf(target) {
      const rules = namespacing(target.name);
      return { base: new ManifestIndex(target.base, rules), head: new ManifestIndex(target.head, rules) };
    },
    reaches: (target) => Object.values(changedUnits(target)).some((units) => units.some(wants)),
  };
}
