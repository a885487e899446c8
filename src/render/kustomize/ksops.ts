import { digest } from "../../base/digest.js";
import { getObjects, getStrings, type JsonObject } from "../../base/json.js";
import { annotation, isKubeObject, type KubeObject } from "../../kube/object.js";
import { holdsUnresolved } from "../../kube/unresolved.js";
import { isManifestPath } from "../../manifest/file-names.js";
import type { RenderContext } from "../context.js";
import { References } from "./references.js";

export const isKsops = ({ apiVersion, kind }: JsonObject): boolean =>
  apiVersion === "viaduct.ai/v1" && typeof kind === "string" && /^ksops/i.test(kind);

/** KSOPS only decrypts. SOPS mostly leaves names in the clear, so its files are taken as they stand. */
export function readKsops(
  config: JsonObject,
  { tree, sources }: RenderContext,
  references: References,
  found: { files: string[]; resources: string[]; objects: KubeObject[] },
): void {
  for (const reference of getStrings(config, "files")) {
    const path = references.resolve(reference);
    if (path === undefined) continue;
    const objects = tree.files.has(path) && isManifestPath(path) ? sources.parse(tree, path).objects : [];
    const isPlain = ({ object }: { object: KubeObject }): boolean =>
      !holdsUnresolved([object.kind, object.metadata.name]) &&
      annotation(object, "kustomize.config.k8s.io/behavior") === undefined;
    if (!tree.files.has(path) || (objects.length > 0 && objects.every(isPlain))) {
      found.resources.push(reference);
    } else {
      found.files.push(path);
      references.leaveOut(`KSOPS is never run, and ${reference} does not show what it gives`, tree.files.get(path), [
        "Secret",
        "ConfigMap",
      ]);
    }
  }
  for (const secret of getObjects(config, "secretFrom")) {
    const inputs = ["files", "binaryFiles", "envs"].flatMap((field) => getStrings(secret, field));
    const paths = inputs.flatMap((input) => references.resolve(input.replace(/^[^=]*=/, "")) ?? []);
    found.files.push(...paths);
    const content = `\${encrypted ${digest(paths.map((path) => tree.files.get(path))).slice(0, 12)}}`;
    const object = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: secret.metadata,
      type: secret.type,
      stringData: { [content]: content },
    };
    if (isKubeObject(object)) found.objects.push(object);
  }
}
