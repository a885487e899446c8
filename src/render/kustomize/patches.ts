import { oncePer } from "../../base/collections.js";
import { getObjects, getString, type JsonObject } from "../../base/json.js";
import { resolveInside } from "../../base/paths.js";
import { parseDocuments } from "../../manifest/documents.js";
import type { Kustomization } from "./kustomization.js";

export interface Patch {
  /** The kinds that it applies to, without their groups. Undefined where that could be any. */
  kinds: string[] | undefined;
  /** False only for a list of JSON patch operations. */
  mayMerge: boolean;
}

function read(patch: JsonObject, { folder, references: { tree } }: Kustomization): Patch {
  const file = resolveInside(folder, getString(patch, "path") ?? "");
  const text = getString(patch, "patch") ?? (file !== undefined && tree.files.has(file) ? tree.text(file) : undefined);
  const documents =
    text === undefined ? undefined : parseDocuments(text).values?.filter((document) => document !== null);
  const kinds = (patch.target ? [patch.target] : documents)?.map((named) => getString(named, "kind") ?? "");
  return {
    // A target's kind may be a regular expression, and a list may hold any kind.
    kinds: kinds?.every((kind) => /^\w+(?<!List)$/.test(kind)) ? kinds : undefined,
    mayMerge: !documents?.every(Array.isArray),
  };
}

/** The entries under `patches`. Throws Pending. */
export const patchesOf = oncePer((node: Kustomization): Patch[] =>
  getObjects(node.checked, "patches").map((patch) => read(patch, node)),
);
