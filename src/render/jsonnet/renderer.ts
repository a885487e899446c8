import { ancestorsOf, childOf, nameOf, parentOf } from "../../base/paths.js";
import { Tree } from "../../git/tree.js";
import type { RenderContext } from "../context.js";
import type { Discovered, Renderer } from "../renderer.js";
import { importClosure } from "./imports.js";
import { JSONNET, jsonnetUnit } from "./unit.js";

/** With no applier to say, the folders that jb and Tanka use: beside the nearest jsonnetfile.json, or at the root. */
function librariesFor(tree: Tree, file: string): string[] {
  const project = [...ancestorsOf(file)].find((folder) => tree.files.has(childOf(folder, "jsonnetfile.json"))) ?? "";
  return ["vendor", "lib"].map((name) => childOf(project, name)).filter((folder) => tree.isFolder(folder));
}

function find(context: RenderContext): Discovered {
  const { tree } = context;
  const programs = tree.declarations
    .filter((file) => file.endsWith(".jsonnet") && !/(^|\/)vendor\//.test(file))
    .map((file) => {
      const libraries = librariesFor(tree, file);
      return { file, libraries, files: importClosure(tree, file, libraries).files };
    })
    // Jsonnet also makes dashboards and pipelines.
    .filter(({ files }) => files.some((file) => /\bapiVersion\b|\bk\.libsonnet/.test(tree.text(file) ?? "")));
  return {
    builds: programs.map(({ file, libraries }) => ({
      file,
      folder: nameOf(file) === "main.jsonnet" ? parentOf(file) : file,
      standsAlone: true,
      units: (placement) => [jsonnetUnit(context, file, { libraries, external: [], arguments: [] }, placement)],
    })),
    used: programs.flatMap(({ files }) => files.slice(0, -1)),
    owns: () => false,
  };
}

export const jsonnetRenderer: Renderer = { builder: JSONNET, find };
