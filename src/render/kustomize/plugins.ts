import { getString, getStrings, isObject, type Json, type JsonObject } from "../../base/json.js";
import { parentOf, resolveInside } from "../../base/paths.js";
import type { KubeObject } from "../../kube/object.js";
import { parseDocuments } from "../../manifest/documents.js";
import { isDeclarationPath } from "../../manifest/file-names.js";
import type { RenderContext } from "../context.js";
import type { Release } from "../helm/release.js";
import { releaseOf } from "./charts.js";
import { isKsops, readKsops } from "./ksops.js";
import { isInline, kustomizationFileIn, withCanonicalKeys, type References } from "./references.js";

type Check = (config: JsonObject, references: References) => JsonObject | undefined;

const readsNoFile: Check = (config) => config;
const listAt =
  (key: string, take: "takePatches" | "takeEntries"): Check =>
  (config, references) => {
    const canonical = withCanonicalKeys(config, [key]);
    return { ...canonical, [key]: references[take](canonical[key]) };
  };

/** Kustomize's own plugins, each with the check of the files that it reads. Any other is a program, and never runs. */
const BUILT_IN = new Map<string, Check>([
  ..."Annotations Hash ImageTag Label Namespace Prefix PrefixSuffix ReplicaCount Suffix"
    .split(" ")
    .map((name): [string, Check] => [`${name}Transformer`, readsNoFile]),
  ["PatchTransformer", (config, references) => references.takeEntry(config)],
  ["PatchJson6902Transformer", (config, references) => references.takeEntry(config)],
  ["ValueAddTransformer", (config, references) => references.takeEntry(config, "targetFilePath")],
  ["PatchStrategicMergeTransformer", listAt("paths", "takePatches")],
  ["ReplacementTransformer", listAt("replacements", "takeEntries")],
  ["ConfigMapGenerator", (config, references) => references.takeGenerator(config)],
  ["SecretGenerator", (config, references) => references.takeGenerator(config)],
]);

export interface Plugins {
  /** The files and folders that configure them. */
  files: string[];
  releases: Release[];
  /** Manifests that they pass on, as references. */
  resources: string[];
  objects: KubeObject[];
}

/** The documents at a path. A folder counts only if it lists files and changes nothing, since we cannot check a patch. */
function configsAt(context: RenderContext, path: string, seen: string[]): Json[] | undefined {
  const { tree, sources } = context;
  const file = tree.files.has(path) ? path : kustomizationFileIn(tree, path);
  if (file === undefined || seen.includes(file) || !isDeclarationPath(file)) return undefined;
  const documents = sources.documents(tree, file).values;
  if (file === path) {
    seen.push(file);
    return documents;
  }
  const [listing] = documents ?? [];
  if (!isObject(listing) || Object.keys(listing).some((key) => !["apiVersion", "kind", "resources"].includes(key)))
    return undefined;
  seen.push(file);
  const parts = getStrings(listing, "resources").map((reference) => {
    const inner = resolveInside(parentOf(file), reference);
    return inner === undefined ? undefined : configsAt(context, inner, seen);
  });
  return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}

/** Rewrites a list of generators, transformers or validators as the checked configurations themselves. */
export function checkPlugins(
  entries: string[],
  context: RenderContext,
  references: References,
  found: Plugins,
): string[] {
  return entries.flatMap((entry) => {
    const files: string[] = [];
    const path = isInline(entry) ? undefined : references.resolve(entry);
    if (path !== undefined && !context.tree.files.has(path) && !context.tree.isFolder(path))
      return references.take(entry) ?? [];
    const configs = isInline(entry)
      ? parseDocuments(entry).values
      : path === undefined
        ? []
        : configsAt(context, path, files);
    found.files.push(...files);
    if (!configs)
      references.leaveOut(
        `the plugins of ${isInline(entry) ? "an inline entry" : entry} cannot be checked, and were left out`,
      );
    return (configs ?? []).filter(isObject).flatMap((config) => {
      const kind = getString(config, "kind") ?? "";
      const isBuiltIn = config.apiVersion === "builtin";
      if (isBuiltIn && kind === "HelmChartInflationGenerator") {
        found.releases.push(...[releaseOf(config, undefined, references) ?? []].flat());
        return [];
      }
      if (isKsops(config)) {
        readKsops(config, context, references, found);
        return [];
      }
      const check = isBuiltIn ? BUILT_IN.get(kind) : undefined;
      if (!check) references.leaveOut(`plugin ${kind} is never run, so its output is unknown`, JSON.stringify(config));
      const checked = check?.(config, references);
      return checked ? JSON.stringify(checked) : [];
    });
  });
}
