import { OwnRepository } from "../appliers/own-repository.js";
import { compareText, getOrAdd } from "../base/collections.js";
import { lazy, type Lazy, settle } from "../base/pending.js";
import { type Side, SIDES } from "../base/side.js";
import type { Revisions } from "../git/comparison.js";
import type { LiveSource } from "../live/source.js";
import type { RenderContext } from "../render/context.js";
import { derivedUnit } from "../render/derived-unit.js";
import { type Namespacing, rendered } from "../render/manifest-index.js";
import type { Target, Unit } from "../render/unit.js";
import { carryOver } from "./carry-over.js";
import { withDoubts } from "./doubts.js";
import { type Entry, findEntries } from "./entries.js";
import { Expansion } from "./expand.js";
import { type LooseEntries, looseEntries } from "./loose-entries.js";
import type { LiveAccess, TargetLayout, TargetSelection } from "./options.js";
import { withRenamesJoined } from "./overlap.js";

export interface Discovery extends Pick<LooseEntries, "idle" | "unlisted"> {
  sides: Record<Side, RenderContext>;
  targets: Target[];
  /** Whether an applier reads a file at head, or passes it over on purpose. */
  isReadByApplier(file: string): boolean;
}

/** False for workflows, lock files and other YAML or JSON, which make no target on their own. */
function declaresAnything(unit: Unit): boolean {
  if (unit.headers?.length !== 0) return true;
  const output = unit.mayMention?.(/apiVersion|kind|\0/) ? unit.output() : undefined;
  return (output?.failure ?? output?.malformed?.[0]) !== undefined;
}

/** A root that applies itself can no longer do so once it is broken. It is still the same build as at base. */
function asAtBase({ unit, file }: Entry, atBase: readonly Unit[]): Unit {
  const applied = atBase.find(({ type, inputs }) => type !== "applier" && inputs.includes(file));
  if (!applied) return unit;
  const { id, parent, applier } = applied;
  return { ...derivedUnit(unit, null, (output) => output), id, parent, applier };
}

export async function discoverTargets(
  revisions: Revisions,
  config: TargetLayout,
  shared: Omit<RenderContext, "tree">,
  selection: TargetSelection,
  namespacing: (target: string) => Namespacing,
  live: LiveAccess | undefined,
): Promise<Discovery> {
  const sides = { base: { ...shared, tree: revisions.base }, head: { ...shared, tree: revisions.head } };
  const entries = await settle(() => findEntries(sides, config, (target) => namespacing(target).fallback));
  const own = new OwnRepository(() => revisions.remoteUrls(), config.sources, [revisions.base, revisions.head]);
  const liveSources = new Map<string, Lazy<LiveSource | undefined>>();
  // Whether such a file is applied on its own, or only through a release, decides what the run reports.
  const exposed = new Set(
    entries.head.flatMap(({ file, target }) => (target.isCluster || target.name === selection.target ? file : [])),
  );
  const isOnDemand = shared.sources.shortcuts && !selection.all && !selection.followsAll;
  const surroundings = {
    ...{ own, namespacing, argocdPlugins: config.argocdPlugins },
    isNeeded: isOnDemand ? (file: string) => revisions.changed.has(file) || exposed.has(file) : undefined,
    clustersIn: (target: string) =>
      config.clusters.filter(({ registeredIn }) => registeredIn?.includes(target) ?? true),
    liveOf: (target: string) =>
      live && getOrAdd(liveSources, target, () => lazy(() => live.sourceOf(target), false)).get(),
  };
  const base = await Expansion.of(entries.base, {
    ...surroundings,
    render: sides.base,
    existsAtBase: () => Promise.resolve(true),
    mayBeRoot: () => true,
  });
  const head = await Expansion.of(entries.head, {
    ...surroundings,
    render: sides.head,
    existsAtBase: (...applier) => settle(() => base.hasApplier(...applier)),
    // What loses its applier is no longer applied, and so neither is what it would apply in its turn.
    mayBeRoot: (entry) => !base.isPart(entry),
  });
  const expansions = { base, head };
  // An entry that held appliers may hold none at head because it broke.
  const openedAtBase = new Set([...base.opened].map(({ id }) => id));
  const reopened = entries.head
    .filter(({ unit, file }) => openedAtBase.has(unit.id) && !head.appliedTo.has(file))
    .map(({ unit }) => unit);
  for (const unit of await settle(() => rendered(reopened))) head.opened.add(unit);

  const { unlisted, idle, standsAlone, isStray } = looseEntries(entries, expansions, sides);
  const targets = new Map<string, Target>();
  const targetNamed = (name: string): Target =>
    getOrAdd(targets, name, () => ({ name, paths: [], isCluster: false, base: [], head: [] }));
  for (const { name, paths } of config.targets)
    Object.assign(targetNamed(name), { paths: [...paths], isCluster: true });
  for (const side of SIDES) {
    const expansion = expansions[side];
    const add = (target: Target, unit: Unit, applied = unit): number =>
      target[side].push(applied, ...expansion.onDemandFor(unit, target.name, applied));
    for (const entry of entries[side]) {
      const isApplied = standsAlone(entry, side);
      if (!isApplied && !expansion.opened.has(entry.unit)) continue;
      const target = targetNamed(entry.target.name);
      if (!target.paths.includes(entry.target.path)) target.paths.push(entry.target.path);
      target.isCluster ||= entry.target.isCluster;
      if (isApplied && base.appliedTo.has(entry.file)) add(target, asAtBase(entry, target.base));
      else if (isApplied) add(target, entry.unit, withDoubts(entry, expansion.unfollowed, isStray(entry, side)));
    }
    for (const [name, units] of expansion.units) for (const unit of units) add(targetNamed(name), unit);
    for (const name of expansion.destinations) targetNamed(name).isCluster = true;
  }
  const found = [...targets.values()];
  carryOver(found, { base: base.opened, head: head.opened });

  const isConfigured = new Set(config.targets.map(({ name }) => name));
  return {
    sides,
    unlisted,
    isReadByApplier: (file) => head.appliedTo.has(file),
    targets: withRenamesJoined(
      found.filter(
        (target) => isConfigured.has(target.name) || SIDES.some((side) => target[side].some(declaresAnything)),
      ),
      sides,
    ).sort((a, b) => compareText(a.name, b.name)),
    idle,
  };
}
