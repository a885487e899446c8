import { applyApplicationSet } from "../appliers/argo/application-set.js";
import { applyApplication, sourcesOf } from "../appliers/argo/application.js";
import { applyHelmRelease, unrenderedReleases } from "../appliers/flux/helm-release.js";
import { applyKustomization } from "../appliers/flux/kustomization.js";
import type { OwnRepository } from "../appliers/own-repository.js";
import { WAIT, type Applied, type Setting } from "../appliers/sync.js";
import { append, getOrAdd, groupBy } from "../base/collections.js";
import { getString } from "../base/json.js";
import { ancestorsOf, fromRoot } from "../base/paths.js";
import { settle } from "../base/pending.js";
import { APPLICATION, APPLICATION_SET, FLUX_KUSTOMIZATION, HELM_RELEASE } from "../kube/apply/applier.js";
import { keyOf, kindOf, type GroupKind, type KubeObject } from "../kube/object.js";
import { isManifestPath } from "../manifest/file-names.js";
import type { Revision } from "../render/context.js";
import { Declared, rendered, type Namespacing } from "../render/manifest-index.js";
import { mayHoldAny, type Unit } from "../render/unit.js";
import type { Entry } from "./entries.js";

const APPLIERS = new Map<GroupKind, (object: KubeObject, setting: Setting) => Applied | Applied[] | typeof WAIT>([
  [FLUX_KUSTOMIZATION, applyKustomization],
  [HELM_RELEASE, applyHelmRelease],
  [APPLICATION, (object, setting) => applyApplication(object, setting)],
  [APPLICATION_SET, applyApplicationSet],
]);
const APPLIER_KINDS = new Set(APPLIERS.keys());
const NESTING_KINDS = new Set([FLUX_KUSTOMIZATION, APPLICATION, APPLICATION_SET]);
const RELEASE_KIND = new Set([HELM_RELEASE]);

export interface Surveyor {
  revision: Revision;
  own: OwnRepository;
  hasCharts: boolean;
  namespacing(target: string): Namespacing;
}

interface Placed {
  target: string;
  unit: Unit;
}

interface Found extends Placed {
  object: KubeObject;
}

/** The files of a unit that declare one of these kinds, as written. */
function filesWith(kinds: ReadonlySet<GroupKind>, { inputs }: Unit, { tree, renderer }: Revision): string[] {
  return inputs.filter(
    (file) => isManifestPath(file) && renderer.sources.headers(tree, file)?.some(({ kind }) => kinds.has(kind)),
  );
}

/** The folders that a unit's appliers name before any patch or template has touched them. */
export function foldersNamedBy(unit: Unit, revision: Revision): string[] {
  return filesWith(NESTING_KINDS, unit, revision)
    .flatMap((file) => revision.renderer.sources.parse(revision.tree, file).objects)
    .flatMap(({ object }) => {
      if (kindOf(object) === FLUX_KUSTOMIZATION) return getString(object, "spec.path") ?? "";
      return kindOf(object) === APPLICATION
        ? sourcesOf(object).flatMap((source) => getString(source, "path") ?? [])
        : [];
    })
    .flatMap((path) => fromRoot(path) ?? []);
}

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
  private readonly followed = new Set<string>();
  private readonly entriesByTarget: Map<string, Entry[]>;

  constructor(
    private readonly entries: Entry[],
    private readonly surveyor: Surveyor,
  ) {
    this.entriesByTarget = groupBy(entries, ({ home }) => home.name);
  }

  /** An entry that another one points at waits, since it may be applied with that one's patches and variables. */
  async run(): Promise<this> {
    const { revision } = this.surveyor;
    let pending = this.entries.filter(({ unit }) => this.holdsAppliers(unit));
    const pointers = new Map<string, Entry[]>();
    for (const entry of pending)
      for (const folder of foldersNamedBy(entry.unit, revision)) append(pointers, folder, entry);
    while (pending.length > 0) {
      const waiting = new Set(pending);
      const isPointedAt = (entry: Entry): boolean =>
        [...ancestorsOf(entry.file)].some((folder) =>
          pointers.get(folder)?.some((other) => other.unit !== entry.unit && waiting.has(other)),
        );
      const free = pending.filter((entry) => !isPointedAt(entry));
      const ready = new Set(free.length > 0 ? free : pending.slice(0, 1));
      await this.follow([...ready].map(({ unit, home }) => ({ unit, target: home.name })));
      pending = pending.filter((entry) => !ready.has(entry) && !this.claims.has(entry.file));
    }
    return this;
  }

  /** Whether a unit must be rendered now, because the objects that it applies through others are part of the target. */
  private holdsAppliers(unit: Unit): boolean {
    const { revision, hasCharts } = this.surveyor;
    if (unit.type === "applier" || !mayHoldAny(unit, APPLIER_KINDS)) return false;
    if (unit.type === "file") return true;
    const mentions = (pattern: RegExp): boolean =>
      unit.inputs.some((file) => isManifestPath(file) && pattern.test(revision.tree.text(file) ?? ""));
    if (!unit.kinds)
      return mentions(/^kind: *["']?(Application(Set)?|HelmRelease)\b|kustomize\.toolkit\.fluxcd\.io\/v/m);
    return (
      mayHoldAny(unit, NESTING_KINDS) ||
      revision.renderer.allowRemote ||
      (hasCharts && mentions(/kind: *["']?GitRepository/))
    );
  }

  /** The stand-in for a build's HelmReleases, where they were not followed. */
  releasesOf(unit: Unit): Unit[] {
    return unit.kinds && mayHoldAny(unit, RELEASE_KIND) && !this.holdsAppliers(unit) ? [unrenderedReleases(unit)] : [];
  }

  private async follow(start: Placed[]): Promise<void> {
    let waiting: Found[] = [];
    for (let fresh = start; fresh.length + waiting.length > 0;) {
      const canWait = fresh.length > 0;
      await settle(() => rendered(fresh.map(({ unit }) => unit)));
      for (const { unit } of fresh) this.opened.add(unit);
      const clusters = new Map<string, Declared>();
      const clusterOf = (target: string): Declared => getOrAdd(clusters, target, () => this.declaredIn(target));
      const found = [...waiting, ...fresh.flatMap((placed) => this.appliersIn(placed, clusterOf(placed.target)))];
      const results = await Promise.all(
        found.map((item) => settle(() => this.apply(item, clusterOf(item.target), canWait))),
      );
      waiting = found.filter((_, index) => results[index] === WAIT);
      fresh = found.flatMap(({ target }, index) => {
        const result = results[index];
        return result === undefined || result === WAIT
          ? []
          : [result].flat().flatMap((applied) => this.add(applied, target));
      });
    }
  }

  private declaredIn(target: string): Declared {
    const entries = (this.entriesByTarget.get(target) ?? []).filter(({ file }) => !this.claims.has(file));
    return new Declared(
      [...entries.map(({ unit }) => unit), ...(this.units.get(target) ?? [])],
      this.surveyor.namespacing(target),
    );
  }

  private appliersIn({ unit, target }: Placed, cluster: Declared): Found[] {
    return [...cluster.of(unit).values()].flatMap((same) => {
      const object = same.at(-1)?.object;
      if (!object || !APPLIER_KINDS.has(kindOf(object)) || this.followed.has(`${target} ${keyOf(object)}`)) return [];
      this.followed.add(`${target} ${keyOf(object)}`);
      return { unit, target, object };
    });
  }

  private apply(
    { object, unit }: Found,
    cluster: Declared,
    canWait: boolean,
  ): Applied | Applied[] | typeof WAIT | undefined {
    const { revision, own } = this.surveyor;
    const declaring = filesWith(new Set([kindOf(object)]), unit, revision);
    const isNamed = (file: string): boolean =>
      revision.renderer.sources.headers(revision.tree, file)?.some(({ name }) => name === object.metadata.name) ===
      true;
    const file = declaring.find(isNamed) ?? declaring[0] ?? unit.root;
    return APPLIERS.get(kindOf(object))?.(object, { revision, own, cluster, declaredBy: unit, file, canWait });
  }

  /** Returns the new units that hold appliers in their turn. */
  private add({ units, claims, destination }: Applied, declaredIn: string): Placed[] {
    const target = destination ?? declaredIn;
    if (destination !== undefined) this.destinations.add(destination).add(declaredIn);
    // Two copies of one applier, as in two overlays for its own cluster, still apply to a destination only once.
    const applier = `${target} ${units[0]?.id ?? ""}`;
    if (this.followed.has(applier)) return [];
    this.followed.add(applier);
    for (const unit of units) append(this.units, target, unit);
    if (units[0]) this.opened.add(units[0]);
    for (const file of claims) append(this.claims, file, target);
    return units.filter((unit) => this.holdsAppliers(unit)).map((unit) => ({ unit, target }));
  }
}
