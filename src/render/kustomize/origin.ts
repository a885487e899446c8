import { getList, getObject, getString, getStrings, type JsonObject } from "../../base/json.js";
import { resolveInside } from "../../base/paths.js";
import { withValue } from "../../base/with-value.js";
import type { Tree } from "../../git/tree.js";
import { annotation, type KubeObject } from "../../kube/object.js";
import { parseDocuments } from "../../manifest/documents.js";
import type { Rendered } from "../unit.js";
import type { Kustomization } from "./kustomization.js";

const OPTION = "originAnnotations";
const ANNOTATION = "config.kubernetes.io/origin";

export const asksForOrigins = (document: JsonObject): boolean => getStrings(document, "buildMetadata").includes(OPTION);

/** A kustomization that makes Kustomize note each object's file. An empty one stays empty, and is still refused. */
export function askingForOrigins(document: JsonObject): JsonObject {
  const { buildMetadata = [] } = document;
  if (asksForOrigins(document) || !Array.isArray(buildMetadata) || getList(document, "resources").length === 0)
    return document;
  return { ...document, buildMetadata: [...buildMetadata, OPTION] };
}

/** Reads that note, and takes it off unless the repository asks for it too. */
export function withOrigin(object: KubeObject, closure: Kustomization[], tree: Tree): Rendered {
  const [note, top] = [annotation(object, ANNOTATION), closure.at(-1)];
  if (note === undefined || !top) return { object };
  const path = getString(parseDocuments(note).values?.[0], "path");
  const file = path === undefined ? undefined : resolveInside(top.folder, path);
  const isAlone = Object.keys(getObject(object, "metadata.annotations") ?? {}).length === 1;
  return {
    object: asksForOrigins(top.checked)
      ? object
      : withValue(object, ["metadata", "annotations", ...(isAlone ? [] : [ANNOTATION])], undefined),
    origin: file !== undefined && tree.files.has(file) ? { file } : undefined,
  };
}
