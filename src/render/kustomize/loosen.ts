import escapeStringRegexp from "escape-string-regexp";
import { getList, getObjects, getString, isObject, type Json, type JsonObject } from "../../base/json.js";
import { resolveInside } from "../../base/paths.js";
import type { Tree } from "../../git/tree.js";
import { isKubeObject } from "../../kube/object.js";
import { parseDocuments } from "../../manifest/documents.js";
import type { RenderContext } from "../context.js";
import type { Kustomization } from "./kustomization.js";
import { editsAnother, namesIn } from "./names.js";
import { isInline } from "./references.js";

function aimed(text: string, options: JsonObject): Json[] | undefined {
  const patches: Json[] = [];
  for (const patch of text.split(/^---.*$/m)) {
    const { values } = parseDocuments(patch);
    const [document] = values ?? [];
    if (values && (document ?? null) === null) continue;
    if (!isKubeObject(document)) return undefined;
    const { name, namespace } = document.metadata;
    patches.push({ ...options, patch, target: { kind: document.kind, name: escapeStringRegexp(name), namespace } });
  }
  return patches;
}

/** A patch that finds no object fails the build, unless it names a target. So each gets the target that it implies. */
function loosePatches({ checked, folder }: Kustomization, tree: Tree): JsonObject {
  const textAt = (reference: string): string => tree.text(resolveInside(folder, reference) ?? "") ?? "missing";
  const strategic = getList(checked, "patchesStrategicMerge").map((patch) =>
    typeof patch === "string" ? { patch, loose: aimed(isInline(patch) ? patch : textAt(patch), {}) } : { patch },
  );
  const patches = getList(checked, "patches").flatMap((entry) => {
    if (!isObject(entry) || entry.target) return [entry];
    const path = getString(entry, "path");
    return aimed(path ? textAt(path) : (getString(entry, "patch") ?? ""), { options: entry.options }) ?? [entry];
  });
  return {
    patchesStrategicMerge: strategic.flatMap(({ patch, loose }) => (loose ? [] : [patch])),
    patches: [...strategic.flatMap(({ loose }) => loose ?? []), ...patches],
  };
}

/** A kustomization without the edits that would fail for want of a part that was left out. `scope` is what it can edit. */
export function loosened(node: Kustomization, scope: Kustomization[], context: RenderContext): JsonObject {
  const names = namesIn(context, scope);
  const keep = (field: string, kinds: string[], needsOne: (entry: JsonObject) => boolean): Json => {
    const known = kinds.flatMap((kind) => names?.get(kind) ?? []);
    const isThere = (entry: JsonObject): boolean => known.some((name) => getString(entry, "name")?.includes(name));
    return getObjects(node.checked, field).filter((entry) => !needsOne(entry) || isThere(entry));
  };
  return {
    ...node.checked,
    ...loosePatches(node, context.tree),
    ...(names && {
      replicas: keep(
        "replicas",
        ["Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "ReplicationController"],
        () => true,
      ),
      configMapGenerator: keep("configMapGenerator", ["ConfigMap"], editsAnother),
      secretGenerator: keep("secretGenerator", ["Secret"], editsAnother),
    }),
  };
}
