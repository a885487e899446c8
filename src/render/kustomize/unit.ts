import { unique } from "../../base/collections.js";
import { digest } from "../../base/digest.js";
import { getList, getObject, getObjects, isObject, type JsonObject } from "../../base/json.js";
import { parentOf } from "../../base/paths.js";
import { lazy } from "../../base/pending.js";
import { isDeclarationPath, isKustomizationFile } from "../../manifest/file-names.js";
import { cachedBuild, type RenderContext } from "../context.js";
import { prepareRelease } from "../helm/release.js";
import type { Builder, Gap, Output, Placement, Unit } from "../unit.js";
import { build } from "./build.js";
import { oldPatchLists, reviewOfCharts, undeclaredVariables } from "./faults.js";
import { checkKustomization, closureOf, filesReadBy, type Kustomization, readKustomization } from "./kustomization.js";
import { mayChangeKinds, mayRename, namesIn } from "./names.js";
import { kustomizeProgram } from "./program.js";
import { identityOf, supply } from "./supply.js";

export const KUSTOMIZE: Builder = {
  command: "kustomize build",
  countedAs: "kustomizations",
  isTemplated: false,
  isRelease: false,
  // The kustomization that the change edits, or whose file it edits.
  blame({ inputs }, isChanged) {
    const changedAt = inputs.findLastIndex(isChanged);
    return changedAt < 0 ? undefined : inputs.slice(changedAt).find(isKustomizationFile);
  },
};

/** Only the kustomizations that include a part, and components, can edit it. */
function beyondTest(
  context: RenderContext,
  closure: Kustomization[],
  gap: Gap,
  inputs: readonly string[],
): Gap["isBeyond"] {
  const holder = closure.find(({ file }) => file === gap.file);
  if (!holder) return undefined;
  let reaching: Set<string> | undefined;
  const find = (): Set<string> => {
    const editors = closure.filter((node) => node.isComponent || closureOf(context, node).includes(holder));
    return new Set(
      editors.flatMap((node) => [
        node.file,
        ...filesReadBy(context, node).filter((file) => !isKustomizationFile(file)),
      ]),
    );
  };
  return (file) => inputs.includes(file) && !(reaching ??= find()).has(file);
}

/** `root` is the file to blame: the kustomization's own, unless an applier generated it. */
export function kustomizeUnit(context: RenderContext, top: Kustomization, placement: Placement, root = top.file): Unit {
  const { tree, sources } = context;
  const closure = closureOf(context, top);
  const releases = closure.flatMap((node) => node.releases).map((release) => prepareRelease(context, release));
  const inputs = unique([
    ...releases.flatMap((release) => release.inputs),
    ...closure.flatMap(({ references, pluginFiles, file }) => [...references.files, ...pluginFiles, file]),
  ]).filter((file) => tree.files.has(file));
  const key = digest([
    root,
    top.checked,
    inputs.map((file) => [file, tree.files.get(file)]),
    releases.map((release) => release.key),
    closure.map(({ references }) => references.gaps),
  ]);
  const render = async (): Promise<Output> => {
    const supplied = await supply(context, closure, { target: placement.target, isAppliedByHand: !placement.parent });
    const identity = [key, identityOf(supplied), kustomizeProgram(context.sandbox).program.identity];
    const output = await cachedBuild(context, identity, () => build(supplied, root));
    const faults = [
      ...undeclaredVariables(context, closure, output),
      ...(placement.parent ? oldPatchLists(closure) : []),
    ];
    const gaps = output.gaps?.map((gap) => ({ ...gap, isBeyond: beyondTest(context, closure, gap, inputs) }));
    return { ...output, gaps, faults, review: reviewOfCharts(supplied) };
  };
  const built = lazy(render, false);
  const names = sources.shortcuts && !mayChangeKinds(context, closure) ? namesIn(context, closure) : undefined;
  let renames: boolean | undefined;
  return {
    ...placement,
    type: "build",
    builder: KUSTOMIZE,
    id: `${placement.id}kustomize ${top.folder}`,
    key: key + (placement.namespace ?? ""),
    root,
    inputs,

    kinds: names && new Set(names.keys()),
    mayName(kind, name) {
      renames ??= mayRename(context, closure);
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
  context: RenderContext,
  file: string,
  edits: JsonObject,
  placement: Placement,
  root: string,
): Unit {
  const original = readKustomization(context, parentOf(file));
  if (original && (original.failure ?? Object.keys(edits).length === 0))
    return kustomizeUnit(context, original, placement);
  const written = original && context.sources.documents(context.tree, file).values?.find(isObject);
  const document: JsonObject = { ...written };
  for (const [field, value] of Object.entries(edits)) {
    if (field === "images") document.images = mergeImages(getObjects(written, field), getObjects(edits, field));
    else if (Array.isArray(value)) document[field] = [...getList(written, field), ...value];
    else document[field] = isObject(value) ? { ...getObject(written, field), ...value } : value;
  }
  return kustomizeUnit(context, checkKustomization(context, file, document), placement, root);
}
