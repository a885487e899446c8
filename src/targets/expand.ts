import type { Preview, RepositoryView } from "../appliers/applier-kind.js";
import { APPLIER_KINDS, applierKindOf } from "../appliers/kinds.js";
import { type Applied, type RegisteredCluster, type SyncContext, WAIT } from "../appliers/sync.js";
import { append, getOrAdd, groupBy, oncePer } from "../base/collections.js";
import { demandAll, settle } from "../base/pending.js";
import { keyOf, kindOf, type KubeObject, type Ref } from "../kube/object.js";
import type { LiveSource } from "../live/source.js";
import { isManifestPath } from "../manifest/file-names.js";
import { ManifestIndex, type Namespacing, rendered } from "../render/manifest-index.js";
import { lineageOf, mayHoldAny, type Unit } from "../render/unit.js";
import type { Unfollowed } from "./doubts.js";
import type { Entry } from "./entries.js";
import { onDemandUnit } from "./on-demand.js";
import { asBootstrap, fileDeclaring, filesWith, orderOf, trueBootstrapAmong } from "./roots.js";

const KINDS = new Set(APPLIER_KINDS.map(({ kind }) => kind));
const IN_TEMPLATE = new RegExp(APPLIER_KINDS.map(({ inTemplate }) => inTemplate.source).join("|"), "m");

export interface ExpansionContext extends RepositoryView {
  namespacing(target: string): Namespacing;
  /** Undefined where every applier is followed at once. Otherwise, whether one that may read this file must be. */
  isNeeded: ((file: string) => boolean) | undefined;
  argocdPlugins: SyncContext["argocdPlugins"];
  clustersIn(target: string): readonly RegisteredCluster[];
  /** Throws Pending. */
  liveOf(target: string): LiveSource | undefined;
  existsAtBase: (id: string, ref: Ref, target: string) => Promise<boolean>;
  /** Any other entry is followed only once an applier reads it, but may still hold a source or a setting. */
  mayBeRoot: (entry: Entry) => boolean;
}

interface Placed {
  target: string;
  unit: Unit;
}

interface Found extends Placed {
  object: KubeObject;
}

/** Gives the object to follow for an applier of a unit, if any. */
type Picker = (object: KubeObject, unit: Unit) => KubeObject | undefined;

/** What an earlier try has shown about the roots. */
interface KnownRoots {
  /** The files of entries that are part of another, and so go last. */
  late: ReadonlySet<string>;
  /** For a root that applies itself, the object that really does so. */
  bootstraps: ReadonlyMap<Unit, KubeObject>;
}

const NOTHING_KNOWN: KnownRoots = { late: new Set(), bootstraps: new Map() };

/** Follows the Flux and Argo CD objects of one revision, from its entries down. */
export class Expansion {
  /** What the appliers apply, by target. */
  readonly units = new Map<string, Unit[]>();
  /** For each file that an applier reads, the targets that it goes to. */
  readonly appliedTo = new Map<string, string[]>();
  /** The targets at either end of a destination, which are therefore clusters of their own. */
  readonly destinations = new Set<string>();
  /** The appliers, and the units that were rendered to look for them. */
  readonly opened = new Set<Unit>();
  readonly unfollowed: Unfollowed[] = [];
  /** The files that only an applier which is not followed yet may read. */
  readonly previewed = new Set<string>();
  /** The manifests beneath a directory that an applier reads without its subdirectories. */
  readonly leftOut = new Set<string>();
  private readonly appliers = new Set<string>();
  private readonly followed = new Set<string>();
  /** For each file, the appliers that read it. */
  private readonly readers = new Map<string, Unit[]>();
  private readonly roots: Entry[] = [];
  private readonly entriesByTarget: Map<string, Entry[]>;
  private readonly finalIndexes = new Map<string, Record<"own" | "whole", ManifestIndex>>();

  private constructor(
    private readonly entries: Entry[],
    private readonly context: ExpansionContext,
  ) {
    this.entriesByTarget = groupBy(entries, ({ target }) => target.name);
  }

  /** The roots are guessed at first. Where following them proves a guess wrong, it starts afresh. */
  static async of(entries: Entry[], context: ExpansionContext, known = NOTHING_KNOWN): Promise<Expansion> {
    const expansion = new Expansion(entries, context);
    await expansion.run(known);
    const parts = expansion.roots.filter((entry) => !known.late.has(entry.file) && expansion.isPart(entry));
    const bootstraps = entries.flatMap(({ file, unit }) => {
      const isNew = expansion.opened.has(unit) && !known.bootstraps.has(unit);
      const object = isNew ? trueBootstrapAmong(expansion.readers.get(file) ?? [], unit) : undefined;
      return object ? [[unit, object] as const] : [];
    });
    if (parts.length + bootstraps.length === 0) return expansion;
    return Expansion.of(entries, context, {
      late: new Set([...known.late, ...parts.map(({ file }) => file)]),
      bootstraps: new Map([...known.bootstraps, ...bootstraps]),
    });
  }

  /** Whether an entry is applied, but not through itself, as a cluster's root is. */
  isPart({ file, unit }: Entry): boolean {
    return this.readers.get(file)?.every((reader) => [...lineageOf(reader)].every(({ id }) => id !== unit.id)) ?? false;
  }

  private async run({ late, bootstraps }: KnownRoots): Promise<void> {
    let waiting = this.entries.filter((entry) => this.context.mayBeRoot(entry) && this.holdsAppliers(entry.unit));
    const nextOf = orderOf(waiting, late, this.context.render);
    const placed = (entries: Entry[]): Placed[] => entries.map(({ unit, target }) => ({ unit, target: target.name }));
    while (waiting.length > 0) {
      const ready = nextOf(waiting);
      // A bootstrapped entry is applied by one of its own objects, whose patches and variables reach all the others.
      await this.follow(placed(ready), (object, unit) => asBootstrap(object, unit, bootstraps.get(unit)));
      const roots = ready.filter(({ file }) => !this.appliedTo.has(file));
      this.roots.push(...roots);
      await this.follow(placed(roots));
      const done = new Set(ready);
      waiting = waiting.filter((entry) => !done.has(entry) && !this.appliedTo.has(entry.file));
    }
  }

  /** Whether a unit must be rendered now, because the objects that it applies through others are part of the target. */
  private holdsAppliers(unit: Unit): boolean {
    if (unit.type === "applier" || !mayHoldAny(unit, KINDS)) return false;
    if (unit.type === "file" || unit.fetched === "tree") return true;
    if (unit.fetched) return false;
    if (unit.kinds) return this.previewOf(unit) === undefined;
    return (
      this.writesApplier(unit.inputs) ||
      (!unit.builder?.isTemplated && filesWith(KINDS, unit, this.context.render).length > 0)
    );
  }

  private writesApplier(files: readonly string[]): boolean {
    const { tree, sources } = this.context.render;
    return files.some((file) => isManifestPath(file) && sources.mentions(tree, file, IN_TEMPLATE));
  }

  /** Set for a build whose appliers can wait until something needs them. */
  private readonly previewOf = oncePer((unit: Unit): Preview | undefined => {
    const { isNeeded } = this.context;
    if (!isNeeded || unit.type !== "build" || unit.fetched || !unit.kinds) return undefined;
    const [only, other] = APPLIER_KINDS.filter(({ kind }) => unit.kinds?.has(kind));
    const preview = other ? undefined : only?.preview?.(unit, this.context);
    if (!preview || preview.files.some(isNeeded) || this.writesApplier(preview.files)) return undefined;
    for (const file of preview.files) this.previewed.add(file);
    return preview;
  });

  /** Whether the applier with this id, which is this object, is there. Throws Pending. */
  hasApplier(id: string, ref: Ref, likelyIn: string): boolean {
    const isIn = (target: string): boolean =>
      this.indexesOf(target)
        .own.find(ref)
        .some(({ unit }) => this.previewOf(unit));
    return this.appliers.has(id) || [likelyIn, ...this.entriesByTarget.keys(), ...this.units.keys()].some(isIn);
  }

  private indexesOf(target: string): Record<"own" | "whole", ManifestIndex> {
    return getOrAdd(this.finalIndexes, target, () => this.declaredIn(target));
  }

  /** What stands for a build's appliers, if they were not followed. Ask only once all the others are. */
  onDemandFor(build: Unit, target: string, applied = build): Unit[] {
    const preview = this.previewOf(build);
    return preview
      ? [onDemandUnit(applied, preview, () => this.followLate({ unit: build, target }, this.indexesOf(target)))]
      : [];
  }

  /** `own` has no unit that is followed on demand. Throws Pending. */
  private followLate({ unit, target }: Placed, { own, whole }: Record<"own" | "whole", ManifestIndex>): Unit[] {
    const units: Unit[] = [];
    demandAll(whole.of(unit).values(), (same) => {
      const { object, ref } = same.at(-1) ?? {};
      if (!object || !ref || !KINDS.has(ref.kind) || this.followed.has(`${target} ${keyOf(object)}`)) return;
      if ((own.find(ref)[0]?.unit ?? unit) !== unit) return;
      const applied = this.apply({ object, unit, target }, whole, false);
      if (applied !== undefined && applied !== WAIT) units.push(...[applied].flat().flatMap((one) => one.units));
    });
    return units;
  }

  /** `pick` decides which of the appliers in `start` itself are followed. */
  private async follow(start: Placed[], pick?: Picker): Promise<void> {
    let waiting: Found[] = [];
    for (let fresh = start; fresh.length + waiting.length > 0;) {
      const canWait = fresh.length > 0;
      await settle(() => rendered(fresh.map(({ unit }) => unit)));
      for (const { unit } of fresh) this.opened.add(unit);
      const clusters = new Map<string, ManifestIndex>();
      const clusterOf = (target: string): ManifestIndex =>
        getOrAdd(clusters, target, () => this.declaredIn(target).whole);
      const found = [
        ...waiting,
        ...fresh.flatMap((placed) =>
          this.appliersIn(placed, clusterOf(placed.target), fresh === start ? pick : undefined),
        ),
      ];
      const results = await Promise.all(
        found.map((item) => settle(() => this.apply(item, clusterOf(item.target), canWait))),
      );
      // On the last try, those that apply something go first, since they may bring what the others lack.
      const appliesAny = (result: (typeof results)[number]): boolean =>
        result !== WAIT && [result ?? []].flat().some(({ units }) => units.length > 1);
      if (!canWait && results.some(appliesAny))
        results.forEach((result, index) => (results[index] = appliesAny(result) ? result : WAIT));
      waiting = found.filter((_, index) => results[index] === WAIT);
      fresh = found.flatMap(({ target }, index) => {
        const result = results[index];
        return result === undefined || result === WAIT
          ? []
          : [result].flat().flatMap((applied) => this.add(applied, target));
      });
    }
  }

  /** Where appliers look for their sources and settings. A chart of the repository may give those, but a remote one is not searched. */
  private declaredIn(target: string): Record<"own" | "whole", ManifestIndex> {
    const entries = (this.entriesByTarget.get(target) ?? []).filter(({ file }) => !this.appliedTo.has(file));
    const isSearched = ({ fetched }: Unit): boolean => fetched !== "chart";
    const units = [...entries.map(({ unit }) => unit), ...(this.units.get(target) ?? [])].filter(isSearched);
    const own = new ManifestIndex(units, this.context.namespacing(target));
    const releases = units.flatMap((unit) => {
      const preview = this.previewOf(unit);
      const follow = (): Unit[] => this.followLate({ unit, target }, { own, whole: own }).filter(isSearched);
      return preview?.files.length ? onDemandUnit(unit, preview, follow) : [];
    });
    return {
      own,
      whole: releases.length === 0 ? own : new ManifestIndex([...units, ...releases], this.context.namespacing(target)),
    };
  }

  private appliersIn({ unit, target }: Placed, cluster: ManifestIndex, pick?: Picker): Found[] {
    return [...cluster.of(unit).values()].flatMap((same) => {
      const written = same.at(-1)?.object;
      if (!written || !KINDS.has(kindOf(written))) return [];
      const object = pick ? pick(written, unit) : written;
      if (!object || this.followed.has(`${target} ${keyOf(object)}`)) return [];
      this.followed.add(`${target} ${keyOf(object)}`);
      return { unit, target, object };
    });
  }

  private apply(
    { object, unit, target }: Found,
    cluster: ManifestIndex,
    canWait: boolean,
  ): Applied | Applied[] | typeof WAIT | undefined {
    const { render, own, existsAtBase } = this.context;
    const file = cluster.declarationOf.get(object)?.origin?.file ?? fileDeclaring(object, unit, render);
    return applierKindOf(kindOf(object))?.sync(object, {
      ...{ render, own, cluster, file, canWait, target },
      existsAtBase: (id, ref) => existsAtBase(id, ref, target),
      declaredBy: unit,
      argocdPlugins: this.context.argocdPlugins,
      clusters: this.context.clustersIn(target),
      liveObjects: (kind) => this.context.liveOf(target)?.list(kind, undefined).items ?? [],
    });
  }

  /** Returns the new units that hold appliers in their turn. */
  private add({ units, reads, destination, mayEdit = [], leftOut = [] }: Applied, declaredIn: string): Placed[] {
    const target = destination ?? declaredIn;
    if (destination !== undefined) this.destinations.add(destination).add(declaredIn);
    // Two copies of one applier, as in two overlays for its own cluster, still apply to a destination only once.
    const applier = `${target} ${units[0]?.id ?? ""}`;
    if (this.followed.has(applier)) return [];
    this.followed.add(applier);
    for (const unit of units) append(this.units, target, unit);
    for (const unit of units.slice(0, 1)) {
      this.opened.add(unit);
      this.appliers.add(unit.id);
      for (const file of reads) append(this.readers, file, unit);
      this.unfollowed.push(...mayEdit.map((folder) => ({ unit, folder, remedy: unit.output().gaps?.[0]?.remedy })));
    }
    for (const file of leftOut) this.leftOut.add(file);
    for (const file of reads) append(this.appliedTo, file, target);
    return units.filter((unit) => this.holdsAppliers(unit)).map((unit) => ({ unit, target }));
  }
}
