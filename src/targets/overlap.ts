import { getOrAdd } from "../base/collections.js";
import type { Side } from "../base/side.js";
import { isManifestPath } from "../manifest/file-names.js";
import type { RenderContext } from "../render/context.js";
import type { Target } from "../render/unit.js";

type Sides = Record<Side, RenderContext>;

const identities = { base: new WeakMap<Target, Set<string>>(), head: new WeakMap<Target, Set<string>>() };

/** The identities that a target's files write, and its charts. No rendering is needed to compare these. */
function writtenIn(target: Target, side: Side, sides: Sides): Set<string> {
  const { tree, sources } = sides[side];
  const known = identities[side].get(target);
  if (known) return known;
  const written = new Set<string>();
  for (const { type, builder, root, inputs } of target[side]) {
    if (builder?.isTemplated) written.add(tree.files.get(root) ?? root);
    if (builder?.isTemplated || type === "applier") continue;
    for (const file of inputs.filter(isManifestPath)) {
      for (const { kind, namespace = "", name } of sources.headers(tree, file) ?? [])
        written.add(`${kind}/${namespace}/${name}`);
    }
  }
  identities[side].set(target, written);
  return written;
}

const countShared = (one: Set<string>, other: Set<string>): number =>
  [...one].filter((identity) => other.has(identity)).length;

/** Whether two targets must be different clusters: both are named as such, or they declare the same things side by side. */
export function areApart(one: Target, other: Target, sides: Sides): boolean {
  if (one.isCluster && other.isCluster) return true;
  return (["base", "head"] as const).some(
    (side) => countShared(writtenIn(one, side, sides), writtenIn(other, side, sides)) > 0,
  );
}

/** A target that is gone, and a new one with mostly the same objects, are one folder that was moved. */
export function withRenamesJoined(targets: Target[], sides: Sides): Target[] {
  const unnamed = targets.filter(({ isCluster }) => !isCluster);
  const added = new Set(unnamed.filter(({ base }) => base.length === 0));
  const joined = new Map<Target, Target | undefined>();
  for (const gone of unnamed.filter(({ head }) => head.length === 0)) {
    const before = writtenIn(gone, "base", sides);
    const likeness = (target: Target): number => {
      const after = writtenIn(target, "head", sides);
      const sameName = target.name.split("/").at(-1) === gone.name.split("/").at(-1);
      return countShared(before, after) / Math.max(before.size, after.size, 1) + (sameName ? 0.25 : 0);
    };
    const [renamed] = [...added].filter((target) => likeness(target) >= 0.5).sort((a, b) => likeness(b) - likeness(a));
    if (!renamed) continue;
    added.delete(renamed);
    joined.set(gone, undefined).set(renamed, { ...renamed, base: gone.base });
  }
  return targets.flatMap((target) => getOrAdd(joined, target, () => target) ?? []);
}
