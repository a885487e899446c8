import { unique } from "../../base/collections.js";
import { digest } from "../../base/digest.js";
import { getList, getObject, getObjects, isObject, type JsonObject } from "../../base/json.js";
import { parentOf } from "../../base/paths.js";
import { freshness } from "../../fetch/remote.js";
import { isDeclarationPath } from "../../manifest/file-names.js";
import type { Revision } from "../context.js";
import { prepareRelease } from "../helm/release.js";
import { helmProgram, kustomizeProgram } from "../programs.js";
import type { Placement, Unit } from "../unit.js";
import { build } from "./build.js";
import { checkKustomization, closureOf, readKustomization, type Kustomization } from "./kustomization.js";
import { mayChangeKinds, mayRename, namesIn } from "./names.js";

/** `root` is the file to blame: the kustomization's own, unless an applier generated it. */
export function kustomizeUnit(revision: Revision, top: Kustomization, placement: Placement, root = top.file): Unit {
  const { tree, renderer } = revision;
  const closure = closureOf(revision, top);
  const releases = closure.flatMap((node) => node.releases).map((release) => prepareRelease(revision, release));
  const inputs = unique([
    ...releases.flatMap((release) => release.inputs),
    ...closure.flatMap(({ references, pluginFiles, file }) => [...references.files, ...pluginFiles, file]),
  ]).filter((file) => tree.files.has(file));
  const key = digest([
    root,
    top.checked,
    inputs.map((file) => [file, tree.files.get(file)]),
    releases.map((release) => release.key),
    closure.map(({ references, remotes }) => [references.gaps, renderer.allowRemote && remotes.map(freshness)]),
  ]);
  const usesHelm = releases.some(({ local }) => local ?? renderer.allowRemote);
  const built = renderer.build(
    () => digest([key, kustomizeProgram().program.identity, usesHelm && helmProgram().identity]),
    () => build(revision, closure, root),
  );
  const names =
    renderer.sources.shortcuts && !mayChangeKinds(revision, closure) ? namesIn(revision, closure) : undefined;
  let renames: boolean | undefined;
  return {
    ...placement,
    type: "kustomize",
    id: `${placement.id}kustomize ${top.folder}`,
    key: key + (placement.namespace ?? ""),
    root,
    inputs,
    kinds: names && new Set(names.keys()),
    mayName(kind, name) {
      renames ??= mayRename(revision, closure);
      // Prefixes, suffixes and hashes keep the original in the name. `namespace:` renames a Namespace outright.
      return (
        !names ||
        renames ||
        kind === "Namespace" ||
        (names.get(kind) ?? []).some((original) => name.includes(original) || original.includes("$"))
      );
    },
    mayMention: (text) =>
      !names ||
      text.test(JSON.stringify(top.checked)) ||
      inputs.some((file) => isDeclarationPath(file) && text.test(tree.text(file) ?? "")),
    output: () => built.get(),
  };
}

function mergeImages(own: JsonObject[], edits: JsonObject[]): JsonObject[] {
  const byName = new Map(own.map((image) => [image.name, image]));
  for (const image of edits) {
    const unpinned = (image.newTag ?? image.digest) ? { newTag: undefined, digest: undefined } : {};
    byName.set(image.name, { ...byName.get(image.name), ...unpinned, ...image });
  }
  return [...byName.values()];
}

/** The build of a kustomization file once an applier has edited it, or written it: lists grow, and the rest is replaced. */
export function editedUnit(
  revision: Revision,
  file: string,
  edits: JsonObject,
  placement: Placement,
  root: string,
): Unit {
  const original = readKustomization(revision, parentOf(file));
  if (original && (original.failure ?? Object.keys(edits).length === 0))
    return kustomizeUnit(revision, original, placement);
  const written = original && revision.renderer.sources.documents(revision.tree, file).values?.find(isObject);
  const document: JsonObject = { ...written };
  for (const [field, value] of Object.entries(edits)) {
    if (field === "images") document.images = mergeImages(getObjects(written, field), getObjects(edits, field));
    else if (Array.isArray(value)) document[field] = [...getList(written, field), ...value];
    else document[field] = isObject(value) ? { ...getObject(written, field), ...value } : value;
  }
  return kustomizeUnit(revision, checkKustomization(revision, file, document), placement, root);
}
