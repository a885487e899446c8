// Which entries are roots shows only once the others are followed, so the order matters: an entry that another one
// points at may be applied with that one's patches and variables.

import { APPLIER_KINDS, applierKindOf } from "../appliers/kinds.js";
import { append, getOrAdd, oncePer } from "../base/collections.js";
import { ancestorsOf, fromRoot, parentOf } from "../base/paths.js";
import { fitsWildcards } from "../base/wildcards.js";
import { type GroupKind, keyOf, kindOf, type KubeObject } from "../kube/object.js";
import { isUnresolved, PLACEHOLDERS } from "../kube/unresolved.js";
import { isManifestPath } from "../manifest/file-names.js";
import type { RenderContext } from "../render/context.js";
import { lineageOf, type Unit } from "../render/unit.js";
import type { Entry } from "./entries.js";

const KINDS_WITH_PATHS = new Set(APPLIER_KINDS.flatMap((applier) => (applier.pathsNamedBy ? applier.kind : [])));

/** The files of a unit that declare one of these kinds, as written. */
export function filesWith(
  kinds: ReadonlySet<GroupKind>,
  { inputs, builder }: Unit,
  { tree, sources }: RenderContext,
): string[] {
  return inputs
    .filter((file) => !builder?.isTemplated || file.includes("/templates/"))
    .filter((file) => isManifestPath(file) && sources.headers(tree, file)?.some(({ kind }) => kinds.has(kind)));
}

const filesByName = oncePer<Unit, Map<GroupKind, Map<string, string>>>(() => new Map());

/** For an object whose renderer names no origin: the file with its kind and name, or else the first with its kind. */
export function fileDeclaring(object: KubeObject, unit: Unit, render: RenderContext): string {
  const files = getOrAdd(filesByName(unit), kindOf(object), () => {
    const byName = new Map<string, string>();
    for (const file of filesWith(new Set([kindOf(object)]), unit, render))
      for (const { name } of render.sources.headers(render.tree, file) ?? []) getOrAdd(byName, name, () => file);
    return byName;
  });
  return files.get(object.metadata.name) ?? files.values().next().value ?? unit.root;
}

/** The folders that a unit's appliers name before any patch or template has touched them. */
export function foldersNamedBy(unit: Unit, render: RenderContext): string[] {
  return filesWith(KINDS_WITH_PATHS, unit, render)
    .flatMap((file) => render.sources.parse(render.tree, file).objects)
    .flatMap(({ object }) => applierKindOf(kindOf(object))?.pathsNamedBy?.(object, unit.root) ?? [])
    .flatMap((path) => fromRoot(path) ?? []);
}

/** Gives a function that picks, from the entries that still wait, those to follow next. `late` ones go last. */
export function orderOf(
  entries: Entry[],
  late: ReadonlySet<string>,
  render: RenderContext,
): (waiting: Entry[]) => Entry[] {
  const pointers = new Map<string, Entry[]>();
  for (const entry of entries) for (const folder of foldersNamedBy(entry.unit, render)) append(pointers, folder, entry);
  const vague = [...pointers].flatMap(([folder, from]) =>
    isUnresolved(folder) ? [[folder.replace(PLACEHOLDERS, "*"), from] as const] : [],
  );
  const pointingAt = oncePer(({ file, unit }: Entry) =>
    [...ancestorsOf(file)]
      .flatMap((folder) => [
        ...(pointers.get(folder) ?? []),
        ...vague.filter(([pattern]) => fitsWildcards(pattern, folder)).flatMap(([, from]) => from),
      ])
      .filter((other) => other.unit !== unit),
  );
  return (waiting) => {
    const early = waiting.filter(({ file }) => !late.has(file));
    const candidates = new Set(early.length > 0 ? early : waiting);
    const free = [...candidates].filter((entry) => !pointingAt(entry).some((other) => candidates.has(other)));
    return free.length > 0 ? free : [...candidates].slice(0, 1);
  };
}

const isNamesake = (one: KubeObject, other: KubeObject): boolean =>
  kindOf(one) === kindOf(other) && one.metadata.name === other.metadata.name;

/**
 * A root is first rendered on its own, which may put its objects in another namespace than its applier does. It is then
 * read twice: by that copy of the applier, and beneath that by the real one, which this gives.
 */
export function trueBootstrapAmong(readers: readonly Unit[], root: Unit): KubeObject | undefined {
  const [copy, ...later] = readers.filter((reader) => [...lineageOf(reader)].includes(root));
  const guessed = copy?.applier.owner;
  if (!guessed) return undefined;
  return later
    .filter((reader) => [...lineageOf(reader)].includes(copy))
    .map(({ applier }) => applier.owner)
    .find((owner) => owner && isNamesake(owner, guessed) && keyOf(owner) !== keyOf(guessed));
}

/** For the applier through which a root applies itself: that object, or the `known` one in its place. */
export function asBootstrap(object: KubeObject, root: Unit, known: KubeObject | undefined): KubeObject | undefined {
  if (known) return isNamesake(object, known) ? known : undefined;
  const paths = applierKindOf(kindOf(object))?.pathsNamedBy?.(object, root.root) ?? [];
  return root.type === "build" && paths.some((path) => fromRoot(path) === parentOf(root.root)) ? object : undefined;
}
