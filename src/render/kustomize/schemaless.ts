import { getObjects, getString, type JsonObject } from "../../base/json.js";
import { resolveInside } from "../../base/paths.js";
import { isBuiltInGroup } from "../../kube/groups.js";
import { splitKind } from "../../kube/object.js";
import { parseDocuments } from "../../manifest/documents.js";
import type { RenderContext } from "../context.js";
import type { Kustomization } from "./kustomization.js";
import { mayChangeKinds, namesIn } from "./names.js";

// Kustomize loads Kubernetes' OpenAPI document for any merge patch, which takes ten times as long as a small build. The
// document only says how the lists of built-in kinds merge, so a build that patches none of those can go without.

export const EMPTY_SCHEMA = { name: "no-schema-from-lint-manifests.json", text: '{"definitions":{}}' };
const MAY_MERGE_TOO = ["openapi", "crds", "transformers", "generators", "patchesStrategicMerge"];

/** The kinds that a patch merges into. Undefined where that could be any. */
function mergedKinds(
  patch: JsonObject,
  { folder }: Kustomization,
  { tree }: RenderContext,
): (string | undefined)[] | undefined {
  const file = resolveInside(folder, getString(patch, "path") ?? "");
  const text = getString(patch, "patch") ?? (file !== undefined && tree.files.has(file) ? tree.text(file) : undefined);
  const documents =
    text === undefined ? undefined : parseDocuments(text).values?.filter((document) => document !== null);
  if (documents?.every(Array.isArray)) return [];
  return patch.target ? [getString(patch, "target.kind")] : documents?.map((document) => getString(document, "kind"));
}

/** Throws Pending. */
export function mergesOnlyCustomKinds(context: RenderContext, closure: Kustomization[]): boolean {
  const isPlain = closure.every(({ checked }) => MAY_MERGE_TOO.every((field) => !checked[field]));
  const names =
    context.sources.shortcuts && isPlain && !mayChangeKinds(context, closure) ? namesIn(context, closure) : undefined;
  if (!names) return false;
  const builtIn = [...names.keys()].map(splitKind).flatMap(({ group, kind }) => (isBuiltInGroup(group) ? kind : []));
  const kinds = closure.flatMap((node) =>
    getObjects(node.checked, "patches").flatMap((patch) => mergedKinds(patch, node, context) ?? [undefined]),
  );
  return kinds.length > 0 && kinds.every((kind) => kind !== undefined && /^\w+$/.test(kind) && !builtIn.includes(kind));
}
