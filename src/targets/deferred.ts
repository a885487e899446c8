import type { ApplierKind } from "../appliers/applier-kind.js";
import { applierKindOf } from "../appliers/kinds.js";
import { NO_KINDS } from "../appliers/sync.js";
import { digest } from "../base/digest.js";
import { kindOf, type GroupKind, type KubeObject, type Ref } from "../kube/object.js";
import { isUnresolved } from "../kube/unresolved.js";
import { isManifestPath } from "../manifest/file-names.js";
import type { RenderContext } from "../render/context.js";
import { gapsOf, ManifestIndex } from "../render/manifest-index.js";
import { mayHoldAny, type Output, type Unit } from "../render/unit.js";

export interface Deferral {
  render: RenderContext;
  cluster: ManifestIndex;
  /** The target's units that read a changed file. */
  touched: readonly Unit[];
  /** The `applier` units of an object. Throws Pending. */
  follow(object: KubeObject): Unit[];
}

const deferralOf = (kind: GroupKind): ApplierKind["deferral"] => applierKindOf(kind)?.deferral;

/** The changed units that may declare a source, or values, for a build's appliers. */
function feeding({ inputs, id }: Unit, { render: { tree, sources }, touched }: Deferral): Unit[] {
  const others = touched.filter((unit) => unit.id !== id && unit.headers?.length !== 0);
  if (others.length === 0) return [];
  const references = inputs
    .filter((file) => isManifestPath(file) && sources.headers(tree, file)?.some(({ kind }) => deferralOf(kind)))
    .flatMap((file) => sources.parse(tree, file).objects)
    .flatMap(({ object }) => deferralOf(kindOf(object))?.referencesOf(object) ?? []);
  const mayDeclare = (unit: Unit, { kind, name }: Pick<Ref, "kind" | "name">): boolean =>
    unit.headers?.some((header) => header.kind === kind && (header.name === name || isUnresolved(name))) ??
    (mayHoldAny(unit, new Set([kind])) && (isUnresolved(name) || (unit.mayName?.(kind, name) ?? true)));
  return others.filter((unit) => references.some((reference) => mayDeclare(unit, reference)));
}

/** Stands for appliers that can give nothing but gaps, so that the build which holds them can wait until it is needed. */
export function deferredAppliers(build: Unit, deferral: Deferral): Unit {
  const feeders = feeding(build, deferral);
  let output: Output | undefined;
  const find = (): Output => {
    const objects = [...deferral.cluster.of(build).values()].flatMap((same) => same.at(-1)?.object ?? []);
    const units = objects.filter((object) => deferralOf(kindOf(object))).flatMap((object) => deferral.follow(object));
    const gaps = units.flatMap((unit) =>
      gapsOf(unit, unit.output()).map((gap) => ({ ...gap, causes: [...unit.inputs, ...(unit.related ?? [])] })),
    );
    return { objects: [], gaps };
  };
  const { root, inputs, applier } = build;
  return {
    ...{ root, inputs, applier },
    type: "applier",
    id: `${build.id} releases`,
    key: digest([build.key, feeders.map(({ key }) => key)]),
    related: feeders.flatMap((unit) => unit.inputs),
    parent: build,
    kinds: NO_KINDS,
    output: () => (output ??= find()),
  };
}
