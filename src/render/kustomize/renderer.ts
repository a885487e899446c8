import { ancestorsOf, isWithin, parentOf } from "../../base/paths.js";
import type { Tree } from "../../git/tree.js";
import { isKustomizationFile } from "../../manifest/file-names.js";
import type { RenderContext } from "../context.js";
import type { BuildDefinition, Discovered, Renderer } from "../renderer.js";
import { filesReadBy, readKustomization, type Kustomization } from "./kustomization.js";
import { kustomizationFileIn } from "./references.js";
import { KUSTOMIZE, kustomizeUnit } from "./unit.js";

function buildOf(context: RenderContext, node: Kustomization): BuildDefinition {
  return {
    file: node.file,
    folder: node.folder,
    standsAlone: !node.isComponent,
    library: /^(?:.*\/)?bases?(?=\/[^/]+\/)/.exec(node.file)?.[0],
    units: (placement) => [kustomizeUnit(context, node, placement)],
  };
}

function unlistedTest(kustomizations: Kustomization[]): (file: string) => boolean {
  const folders = new Set(kustomizations.map(({ folder }) => folder));
  if (folders.size === 0) return () => false;
  const withListedFiles = new Set(kustomizations.flatMap(({ references }) => references.files.map(parentOf)));
  return (file) =>
    folders.has(parentOf(file)) ||
    (folders.has("") && withListedFiles.has(parentOf(file))) ||
    [...ancestorsOf(file)].some((folder) => folder !== "" && folders.has(folder));
}

function onlyWrapped(kustomizations: Kustomization[], other: Tree, used: ReadonlySet<string>): string[] {
  const wrappers = kustomizations.filter(
    ({ file, folder, checked }) =>
      !used.has(file) &&
      !kustomizationFileIn(other, folder) &&
      !(checked.namespace ?? checked.namePrefix ?? checked.nameSuffix),
  );
  return wrappers.flatMap(({ resources, folder }) => resources.filter((file) => isWithin(file, folder)));
}

function find(context: RenderContext): Discovered {
  const files = context.tree.declarations.filter(isKustomizationFile);
  const beside = new Map(files.map((file) => [file, readKustomization(context, parentOf(file))]));
  const kustomizations = [...beside].flatMap(([file, node]) => (node?.file === file ? node : []));
  return {
    builds: kustomizations.map((node) => buildOf(context, node)),
    used: kustomizations.flatMap((node) => filesReadBy(context, node)),
    owns: (file) => beside.get(file) !== undefined,
    isUnlisted: unlistedTest(kustomizations),
    onlyWrapped: (other, used) => onlyWrapped(kustomizations, other, used),
  };
}

export const kustomizeRenderer: Renderer = { builder: KUSTOMIZE, find };
