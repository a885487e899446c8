import { OwnRepository } from "../appliers/own-repository.js";
import { compareText, getOrAdd } from "../base/collections.js";
import { ancestorsOf } from "../base/paths.js";
import { lazy, settle, type Lazy } from "../base/pending.js";
import { SIDES, type Side } from "../base/side.js";
import type { Revisions } from "../git/comparison.js";
import type { LiveSource } from "../live/source.js";
import type { RenderContext } from "../render/context.js";
import { rendered, type Namespacing } from "../render/manifest-index.js";
import { lineageOf, type Target, type Unit } from "../render/unit.js";
import { suspectOf, withDoubts } from "./doubts.js";
import { findEntries, type Entry } from "./entries.js";
import { Expansion, foldersNamedBy } from "./expand.js";
import type { LiveAccess, TargetLayout } from "./options.js";
import { withRenamesJoined } from "./overlap.js";

export interface Discovery {
  sides: Record<Side, RenderContext>;
  targets: Target[];
  /** Files at head that look like manifests or builds, but that nothing applies. */
  idle: { file: string; inputs: readonly string[]; reason: string }[];
  /** Whether an applier reads a file at head, or passes it over on purpose. */
  isClaimed(file: string): boolean;
}

const MANY_FILES = 30;
export const UNLISTED = "no kustomization lists it";

/** False for workflows, lock files and other YAML or JSON, which make no target on their own. */
function declaresAnything(unit: Unit): boolean {
  if (unit.headers?.length !== 0) return true;
  const output = unit.mayMention?.(/apiVersion|kind|\0/) ? unit.output() : undefined;
  return (output?.failure ?? output?.malformed?.[0]) !== undefined;
}

/** Where head cannot tell what an applier applies, base's answer stands, so that nothing is taken for deleted. */
function carryOver(targets: Target[], opened: Record<Side, Set<Unit>>): void {
  const atBase = new Map([...opened.base].map((unit) => [unit.id, unit]));
  const isBlind = (unit: Unit): boolean => {
    const before = atBase.get(unit.id)?.output();
    const { failure, gaps = [] } = unit.output();
    return (
      before !== undefined &&
      (failure !== undefined || gaps.some(({ key }) => !before.gaps?.some((gap) => gap.key === key)))
    );
  };
  const blind = new Set([...opened.head].filter(isBlind).map(({ id }) => id));
  if (blind.size === 0) return;
  for (const { base, head } of targets) {
    const present = new Set(head.map(({ id }) => id));
    head.push(...base.filter((unit) => !present.has(unit.id) && [...lineageOf(unit)].some(({ id }) => blind.has(id))));
  }
}

export async function discoverTargets(
  revisions: Revisions,
  config: TargetLayout,
  shared: Omit<RenderContext, "tree">,
  namespacing: (target: string) => Namespacing,
  live: LiveAccess | undefined,
): Promise<Discovery> {
  const sides = { base: { ...shared, tree: revisions.base }, head: { ...shared, tree: revisions.head } };
  const entries = await settle(() => findEntries(sides, config, (target) => namespacing(target).fallback));
  const own = new OwnRepository(() => revisions.remoteUrls(), config.sources, [revisions.base, revisions.head]);
  const liveSources = new Map<string, Lazy<LiveSource | undefined>>();
  const surroundings = {
    ...{ own, namespacing, builders: entries.builders, changed: revisions.changed },
    clustersIn: (target: string) =>
      config.clusters.filter(({ registeredIn }) => registeredIn?.includes(target) ?? true),
    liveOf: (target: string) =>
      getOrAdd(liveSources, target, () => lazy(async () => live?.sourceOf(target), false)).get(),
  };
  const atBase = new Expansion(entries.base, {
    ...surroundings,
    render: sides.base,
    existsAtBase: () => Promise.resolve(true),
  }).run();
  const existsAtBase = async (id: string): Promise<boolean> => (await atBase).hasApplier(id);
  const [base, head] = await Promise.all([
    atBase,
    new Expansion(entries.head, { ...surroundings, render: sides.head, existsAtBase }).run(),
  ]);
  const expansions = { base, head };
  // An entry that held appliers may hold none at head because it broke.
  const openedAtBase = new Set([...base.opened].map(({ id }) => id));
  const reopened = entries.head
    .filter(({ unit, file }) => openedAtBase.has(unit.id) && !head.claims.has(file))
    .map(({ unit }) => unit);
  for (const unit of await settle(() => rendered(reopened))) head.opened.add(unit);

  // An applier that nothing lists is switched off, and so is the folder that it names.
  const dormant = new Set(
    entries.unlisted.filter(({ root }) => !head.claims.has(root)).flatMap((unit) => foldersNamedBy(unit, sides.head)),
  );
  dormant.delete("");
  const isDormant = ({ file }: Entry): boolean =>
    dormant.size > 0 && [...ancestorsOf(file)].some((folder) => dormant.has(folder));
  const standsAlone = (entry: Entry, side: Side): boolean => {
    const { file, home, unit } = entry;
    if (expansions[side].claims.has(file)) return false;
    // Once broken, the applier that used to claim itself no longer can. Its failure must still be reported.
    if (side === "head")
      return base.claims.has(file) ? head.opened.has(unit) && unit.output().failure !== undefined : !isDormant(entry);
    return head.claims.get(file)?.includes(home.name) ?? !isDormant(entry);
  };

  const loose = entries.base.filter(({ file, unit }) => !base.claims.has(file) && unit.headers?.length !== 0);
  const filesOf = (some: Entry[]): number => new Set(some.flatMap(({ unit }) => unit.inputs)).size;
  const suspected = filesOf(loose.filter((entry) => suspectOf(entry, base.unfollowed)));
  const isMostlyApplied = base.claims.size + suspected >= Math.max(MANY_FILES, 2 * (filesOf(loose) - suspected));
  const targets = new Map<string, Target>();
  const targetNamed = (name: string): Target =>
    getOrAdd(targets, name, () => ({ name, paths: [], isCluster: false, base: [], head: [] }));
  for (const { name, paths } of config.targets)
    Object.assign(targetNamed(name), { paths: [...paths], isCluster: true });
  for (const side of SIDES) {
    const expansion = expansions[side];
    const add = (target: Target, unit: Unit): number =>
      target[side].push(unit, ...expansion.standInsFor(unit, target.name));
    const isStray = ({ unit, home }: Entry): boolean =>
      isMostlyApplied && !unit.parent && !expansion.opened.has(unit) && !home.isCluster;
    for (const entry of entries[side]) {
      const isApplied = standsAlone(entry, side);
      if (!isApplied && !expansion.opened.has(entry.unit)) continue;
      const target = targetNamed(entry.home.name);
      if (!target.paths.includes(entry.home.path)) target.paths.push(entry.home.path);
      target.isCluster ||= entry.home.isCluster;
      if (isApplied) add(target, withDoubts(entry, expansion.unfollowed, isStray(entry)));
    }
    for (const [name, units] of expansion.units) for (const unit of units) add(targetNamed(name), unit);
    for (const name of expansion.destinations) targetNamed(name).isCluster = true;
  }
  const found = [...targets.values()];
  carryOver(found, { base: base.opened, head: head.opened });

  const isConfigured = new Set(config.targets.map(({ name }) => name));
  const idle = (unit: Unit, reason: string): Discovery["idle"][number] => ({
    file: unit.root,
    inputs: unit.inputs,
    reason,
  });
  return {
    sides,
    isClaimed: (file) => head.claims.has(file),
    targets: withRenamesJoined(
      found.filter(
        (target) => isConfigured.has(target.name) || SIDES.some((side) => target[side].some(declaresAnything)),
      ),
      sides,
    ).sort((a, b) => compareText(a.name, b.name)),
    idle: [
      ...entries.unlisted.filter(({ root }) => !head.claims.has(root)).map((unit) => idle(unit, UNLISTED)),
      ...entries.head
        .filter((entry) => isDormant(entry) && !head.claims.has(entry.file))
        .map(({ unit }) => idle(unit, "no kustomization lists its applier")),
    ],
  };
}
