import { isBuiltInGroup } from "../../kube/groups.js";
import { splitKind } from "../../kube/object.js";
import type { RenderContext } from "../context.js";
import type { Kustomization } from "./kustomization.js";
import { mayChangeKinds, namesIn } from "./names.js";
import { patchesOf } from "./patches.js";

// Kustomize loads Kubernetes' OpenAPI document for any merge patch, which takes ten times as long as a small build. The
// document only says how the lists of built-in kinds merge, so a build that patches none of those can go without.

export const EMPTY_SCHEMA = { name: "no-schema-from-lint-manifests.json", text: '{"definitions":{}}' };
const MAY_MERGE_TOO = ["openapi", "crds", "transformers", "generators", "patchesStrategicMerge"];

/** Throws Pending. */
export function mergesOnlyCustomKinds(context: RenderContext, closure: Kustomization[]): boolean {
  const isPlain = closure.every(({ checked }) => MAY_MERGE_TOO.every((field) => !checked[field]));
  const names =
    context.sources.shortcuts && isPlain && !mayChangeKinds(context, closure) ? namesIn(context, closure) : undefined;
  if (!names) return false;
  const builtIn = [...names.keys()].map(splitKind).flatMap(({ group, kind }) => (isBuiltInGroup(group) ? kind : []));
  const merging = closure.flatMap(patchesOf).filter(({ mayMerge }) => mayMerge);
  return merging.length > 0 && merging.every(({ kinds }) => kinds?.every((kind) => !builtIn.includes(kind)));
}
