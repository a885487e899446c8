import type { ApplierKind, RepositoryView } from "../appliers/applier-kind.js";
import { APPLIER_KINDS, applierKindOf } from "../appliers/kinds.js";
import type { OwnRepository } from "../appliers/own-repository.js";
import { type Applied, type RegisteredCluster, type SyncContext, WAIT } from "../appliers/sync.js";
import { append, getOrAdd, groupBy, oncePer } from "../base/collections.js";
import { ancestorsOf, fromRoot, parentOf } from "../base/paths.js";
import { settle } from "../base/pending.js";
import { fitsWildcards } from "../base/wildcards.js";
import { type GroupKind, keyOf, kindOf, type KubeObject } from "../kube/object.js";
import { isUnresolved, PLACEHOLDERS } from "../kube/unresolved.js";
import type { LiveSource } from "../live/source.js";
import { isManifestPath } from "../manifest/file-names.js";
import type { RenderContext } from "../render/context.js";
import { ManifestIndex, type Namespacing, rendered } from "../render/manifest-index.js";
import { mayHoldAny, type Unit } from "../render/unit.js";
import { deferredAppliers } from "./deferred.js";
import type { Unfollowed } from "./doubts.js";
import type { Entry } from "./entries.js";

const KINDS = new Set(APPLIER_KINDS.map(({ kind }) => kind));
const KINDS_WITH_PATHS = new Set(APPLIER_KINDS.flatMap((applier) => (applier.pathsNamedBy ? applier.kind : [])));

export interface ExpansionContext extends RepositoryView {
  own: OwnRepository;
  namespacing(target: string): Namespacing;
  /** The files that differ between the revisions. */
  changed: ReadonlySet<string>;
  clustersIn(target: string): readonly RegisteredCluster[];
  /** Throws Pending. */
  liveOf(target: string): LiveSource | undefined;
  existsAtBase: SyncContext["existsAtBase"];
}

interface Placed {
  target: string;
  unit: Unit;
}

interface Found extends Placed {
  object: KubeObject;
}

/** The files of a unit that declare one of these kinds, as written. */
function filesWith(
  kinds: ReadonlySet<GroupKind>,
  { inputs, builder }: Unit,
  { tree, sources }: RenderContext,
): string[] {
  return inputs
    .filter((file) => !builder?.isTemplated || file.includes("/templates/"))
    .filter((file) => isManifestPath(file) && sources.headers(tree, file)?.some(({ kind }) => kinds.has(kind)));
}

const declaringFiles = oncePer<Unit, Map<GroupKind, string[]>>(() => new Map());

/** The folders that a unit's appliers name before any patch or template has touched them. */
export function foldersNamedBy(unit: Unit, render: RenderContext): string[] {
  return filesWith(KINDS_WITH_PATHS, unit, render)
    .flatMap((file) => render.sources.parse(render.tree, file).objects)
    .flatMap(({ object }) => applierKindOf(kindOf(object))?.pathsNamedBy?.(object, unit.root) ?? [])
    .flatMap((path) => fromRoot(path) ?? []);
}

function appliesItself({ object, unit }: Found): boolean {
  const paths = applierKindOf(kindOf(object))?.pathsNamedBy?.(object, unit.root) ?? [];
  return unit.type === "build" && paths.some((path) => fromRoot(path) === parentOf(unit.root));
}

const heldBy = (unit: Unit): ApplierKind[] => APPLIER_KINDS.filter(({ kind }) => mayHoldAny(unit, new Set([kind])));

/** Follows the Flux and Argo CD objects of one revision, from its entries down. */
export class Expansion {
  /** What the appliers apply, by target. */
  readonly units = new Map<string, Unit[]>();
  /** For each file that an applier reads, the targets that it goes to. */
  readonly claims = new Map<string, string[]>();
  /** The targets at either end of a destination, which are therefore clusters of their own. */
  readonly destinations = new Set<string>();
  /** The appliers, and the units that were rendered to look for them. */
  readonly opened = new Set<Unit>();
  readonly unfollowed: Unfollowed[] = [];
  private readonly appliers = new Set<string>();
  private readonly finalIndexes = new Map<string, { cluster: ManifestIndex; touched: Unit[] }>();
  private readonly followed = new Set<string>();
  private readonly entriesByTarget: Map<string, Entry[]>;

  constructor(
    private readonly entries: Entry[],
    private readonly context: ExpansionContext,
  ) {
    this.entriesByTarget = groupBy(entries, ({ home }) => home.name);
  }

  /** An entry that another one points at waits, since it may be applied with that one's patches and variables. */
  async run(): Promise<this> {
    const { render } = this.context;
    let pending = this.entries.filter(({ unit }) => this.holdsAppliers(unit));
    const pointers = new Map<string, Entry[]>();
    for (const entry of pending)
      for (const folder of foldersNamedBy(entry.unit, render)) append(pointers, folder, entry);
    const vague = [...pointers].flatMap(([folder, from]) =>
      isUnresolved(folder) ? [[folder.replace(PLACEHOLDERS, "*"), from] as const] : [],
    );
    while (pending.length > 0) {
      const waiting = new Set(pending);
      const isPointedAt = (entry: Entry): boolean =>
        [...ancestorsOf(entry.file)].some((folder) =>
          [
            ...(pointers.get(folder) ?? []),
            ...vague.filter(([pattern]) => fitsWildcards(pattern, folder)).flatMap(([, from]) => from),
          ].some((other) => other.unit !== entry.unit && waiting.has(other)),
        );
      const free = pending.filter((entry) => !isPointedAt(entry));
      const ready = new Set(free.length > 0 ? free : pending.slice(0, 1));
      const placed = (entries: Entry[]): Placed[] => entries.map(({ unit, home }) => ({ unit, target: home.name }));
      // A bootstrapped entry is applied by one of its own objects, whose patches and variables reach all the others.
      await this.follow(placed([...ready]), appliesItself);
      await this.follow(placed([...ready].filter(({ file }) => !this.claims.has(file))));
      pending = pending.filter((entry) => !ready.has(entry) && !this.claims.has(entry.file));
    }
    return this;
  }

  /** Whether a unit must be rendered now, because the objects that it applies through others are part of the target. */
  private holdsAppliers(unit: Unit): boolean {
    if (unit.type === "applier" || !mayHoldAny(unit, KINDS)) return false;
    if (unit.type === "file" || unit.fetched === "tree") return true;
    if (unit.fetched) return false;
    const { tree } = this.context.render;
    const mentions = (pattern: RegExp): boolean =>
      unit.inputs.some((file) => isManifestPath(file) && pattern.test(tree.text(file) ?? ""));
    if (!unit.kinds) return APPLIER_KINDS.some(({ inTemplate }) => mentions(inTemplate));
    return heldBy(unit).some(({ deferral }) => !deferral?.mayWait(this.context, mentions));
  }

  hasApplier(id: string): boolean {
    return this.appliers.has(id);
  }

  /** What stands in for a build's appliers, where they were not followed. Ask only once all the others are. */
  standInsFor(unit: Unit, target: string): Unit[] {
    if (!unit.kinds || unit.fetched || !mayHoldAny(unit, KINDS) || this.holdsAppliers(unit)) return [];
    const { render, changed } = this.context;
    const { cluster, touched } = getOrAdd(this.finalIndexes, target, () => {
      const index = this.declaredIn(target);
      return {
        cluster: index,
        touched: index.units.filter(
          ({ type, inputs }) => type !== "applier" && inputs.some((file) => changed.has(file)),
        ),
      };
    });
    const follow = (object: KubeObject): Unit[] => {
      const applied = this.apply({ object, unit, target }, cluster, false);
      return applied === undefined || applied === WAIT
        ? []
        : [applied].flat().flatMap(({ units }) => units.slice(0, 1));
    };
    return [deferredAppliers(unit, { render, cluster, touched, follow })];
  }

  /** `isFirst` narrows which of the appliers in `start` itself are followed. */
  private async follow(start: Placed[], isFirst?: (found: Found) => boolean): Promise<void> {
    let waiting: Found[] = [];
    for (let fresh = start; fresh.length + waiting.length > 0;) {
      const canWait = fresh.length > 0;
      await settle(() => rendered(fresh.map(({ unit }) => unit)));
      for (const { unit } of fresh) this.opened.add(unit);
      const clusters = new Map<string, ManifestIndex>();
      const clusterOf = (target: string): ManifestIndex => getOrAdd(clusters, target, () => this.declaredIn(target));
      const found = [
        ...waiting,
        ...fresh.flatMap((placed) =>
          this.appliersIn(placed, clusterOf(placed.target), fresh === start ? isFirst : undefined),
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

  private declaredIn(target: string): ManifestIndex {
    const entries = (this.entriesByTarget.get(target) ?? []).filter(({ file }) => !this.claims.has(file));
    return new ManifestIndex(
      [...entries.map(({ unit }) => unit), ...(this.units.get(target) ?? [])].filter(
        ({ fetched }) => fetched !== "chart",
      ),
      this.context.namespacing(target),
    );
  }

  private appliersIn({ unit, target }: Placed, cluster: ManifestIndex, isWanted?: (found: Found) => boolean): Found[] {
    return [...cluster.of(unit).values()].flatMap((same) => {
      const object = same.at(-1)?.object;
      if (!object || !KINDS.has(kindOf(object)) || this.followed.has(`${target} ${keyOf(object)}`)) return [];
      if (isWanted?.({ unit, target, object }) === false) return [];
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
    const origin = cluster.declarationOf.get(object)?.origin?.file;
    const declaring =
      origin === undefined
        ? getOrAdd(declaringFiles(unit), kindOf(object), () => filesWith(new Set([kindOf(object)]), unit, render))
        : [];
    const isNamed = (file: string): boolean =>
      render.sources.headers(render.tree, file)?.some(({ name }) => name === object.metadata.name) === true;
    const file = origin ?? declaring.find(isNamed) ?? declaring[0] ?? unit.root;
    return applierKindOf(kindOf(object))?.sync(object, {
      ...{ render, own, cluster, file, canWait, target, existsAtBase },
      declaredBy: unit,
      clusters: this.context.clustersIn(target),
      liveObjects: (kind) => this.context.liveOf(target)?.list(kind, undefined).items ?? [],
    });
  }

  /** Returns the new units that hold appliers in their turn. */
  private add({ units, claims, destination, mayEdit = [] }: Applied, declaredIn: string): Placed[] {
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
      this.unfollowed.push(...mayEdit.map((folder) => ({ unit, folder, remedy: unit.output().gaps?.[0]?.remedy })));
    }
    for (const file of claims) append(this.claims, file, target);
    return units.filter((unit) => this.holdsAppliers(unit)).map((unit) => ({ unit, target }));
  }
}
