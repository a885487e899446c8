import { fitsWildcards } from "../base/wildcards.js";
import { describe } from "../kube/object.js";
import { PLACEHOLDERS } from "../kube/unresolved.js";
import { derivedUnit } from "../render/derived-unit.js";
import type { Gap, Unit } from "../render/unit.js";
import type { Entry } from "./entries.js";

/** An applier that edits what it applies, and that could not be followed to its folder. */
export interface Unfollowed {
  unit: Unit;
  /** The folder, with its unknown parts as written. */
  folder: string;
}

/** An entry as it is judged where such an applier may be the one that applies it. */
export function withDoubts({ unit, file }: Entry, unfollowed: readonly Unfollowed[]): Unit {
  const suspect = unfollowed.find(({ folder }) => fitsWildcards(`${folder.replace(PLACEHOLDERS, "*")}/*`, file));
  if (!suspect || unit.headers?.length === 0) return unit;
  const { applier, root } = suspect.unit;
  const gap: Gap = {
    reason: `${applier.owner ? describe(applier.owner) : root} may apply it with edits of its own, and could not be followed`,
    remedy: suspect.unit.output().gaps?.[0]?.remedy ?? `list its source under sources.local in .lint-manifests.yaml`,
    ...{ file: unit.root, key: "unfollowed", kinds: [], isDoubt: true },
  };
  // The doubt alone is no change, so the key stays.
  return {
    ...derivedUnit(unit, null, (output) => ({ ...output, gaps: [...(output.gaps ?? []), gap] })),
    key: unit.key,
    headers: unit.headers,
  };
}
