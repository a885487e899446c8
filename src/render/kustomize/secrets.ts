import { getList, getObjects, getString, getStrings, isObject, parseJson, type JsonObject } from "../../base/json.js";
import { resolveInside } from "../../base/paths.js";
import type { Tree } from "../../git/tree.js";
import { mayHoldSecret } from "../../kube/secrets/recognise.js";
import { splitDocuments } from "../../manifest/chunks.js";
import { isManifestPath } from "../../manifest/file-names.js";
import type { Kustomization } from "./kustomization.js";
import { patchesOf } from "./patches.js";

function generatorsOf({ checked }: Kustomization): JsonObject[] {
  const plugins = getStrings(checked, "generators").map(parseJson).filter(isObject);
  return [...getObjects(checked, "secretGenerator"), ...plugins.filter(({ kind }) => kind === "SecretGenerator")];
}

function textsAt(tree: Tree, node: Kustomization, references: string[]): string[] {
  return references.map(
    (reference) => tree.text(resolveInside(node.folder, reference.replace(/^[^=]*=/, "")) ?? "") ?? "",
  );
}

const envTexts = (tree: Tree, node: Kustomization, generator: JsonObject): string[] =>
  textsAt(tree, node, [...getStrings(generator, "envs"), ...getStrings([generator.env ?? null], [])]);

/** Kustomize reads each further line of a value that spans lines as a key, base64 padding and all. */
export function strayEnvLines(tree: Tree, closure: Kustomization[]): string[] {
  const lines = closure
    .flatMap((node) => generatorsOf(node).flatMap((generator) => envTexts(tree, node, generator)))
    .flatMap((text) => text.split("\n"));
  const isSetting = (line: string): boolean =>
    /^([A-Z_][A-Z\d_.-]*=(?!=)|[a-z_][a-z_.-]*=(?!=)|[A-Za-z_][\w.-]*=[^=\s])/.test(line);
  return lines
    .map((line) => line.trim())
    .filter((line) => !isSetting(line) && !line.startsWith("#"))
    .flatMap((line) => [line, line.split("=")[0] ?? ""]);
}

/** All the text of a build that could end up in a Secret. */
export function textsBehindSecrets(tree: Tree, closure: Kustomization[]): string[] {
  return closure.flatMap((node) => {
    const generated = generatorsOf(node).flatMap((generator) => [
      ...[getList(generator, "literals"), typeof generator.literals === "string" ? generator.literals : []]
        .flat()
        .map((literal) => (typeof literal === "string" ? literal : JSON.stringify(literal))),
      ...envTexts(tree, node, generator),
      ...textsAt(tree, node, getStrings(generator, "files")),
    ]);
    const patches = ["patches", "patchesStrategicMerge", "patchesJson6902", "transformers"]
      .flatMap((field) => getList(node.checked, field))
      .map((entry) =>
        typeof entry === "string"
          ? entry
          : `kind: ${getString(entry, "target.kind") ?? ""}\n${getString(entry, "patch") ?? textsAt(tree, node, [getString(entry, "path") ?? ""]).join("")}`,
      );
    const documents = node.references.files
      .filter(isManifestPath)
      .flatMap((file) => splitDocuments(tree.text(file) ?? "").map(({ text }) => text));
    return [
      ...generated.map((text) => text.replace(/^[\w.-]+=(?=[^=\s])/gm, "")),
      ...[...patches, ...documents].filter(mayHoldSecret),
    ];
  });
}

/** These copy a value from one object into another. */
const COPYING = ["replacements", "vars", "transformers"];
const FILLING = ["secretGenerator", "generators", "patchesStrategicMerge", "patchesJson6902"];

const hasAny = ({ checked }: Kustomization, fields: string[]): boolean =>
  fields.some((field) => getList(checked, field).length > 0);

/** As `Unit.secretInputs`, for a closure with no chart and no remote part. Throws Pending. */
export function secretInputsOf(closure: Kustomization[]): string[] | undefined {
  if (closure.some((node) => hasAny(node, COPYING))) return undefined;
  const mayFill = (node: Kustomization): boolean =>
    hasAny(node, FILLING) ||
    node.pluginFiles.length > 0 ||
    patchesOf(node).some(({ kinds }) => kinds?.includes("Secret") ?? true);
  return closure
    .filter(mayFill)
    .flatMap(({ file, references, resources, pluginFiles }) => [
      file,
      ...pluginFiles,
      ...references.files.filter((named) => !resources.includes(named) || !isManifestPath(named)),
    ]);
}
