import { digest } from "../../base/digest.js";
import { get, getObjects, getString, type Json } from "../../base/json.js";
import { listOf } from "../../base/prose.js";
import { valueOf } from "../../kube/lookup.js";
import { describe, type KubeObject } from "../../kube/object.js";
import { parseDocuments } from "../../manifest/documents.js";
import type { Release } from "../../render/helm/release.js";
import type { Values } from "../../render/helm/values.js";
import { Sync, WAIT, type SyncContext } from "../sync.js";

/** Flux takes quotes around a value to mean that it is text. */
function setting(targetPath: string, text: string, isLiteral: boolean): Values {
  const quoted = /^(["'])(.*)\1$/s.exec(text)?.[2];
  if (isLiteral) return { set: `${targetPath}=${text.replace(/[\\,{]/g, "\\$&")}`, asString: true };
  return { set: `${targetPath}=${quoted ?? text}`, asString: quoted !== undefined };
}

/** Helm's `--set` beats every file. Flux's does not, so a later entry that holds the key takes its place. */
function inOrder(values: Values[]): Values[] {
  const documents = values.map((item) =>
    "inline" in item && typeof item.inline === "string" ? parseDocuments(item.inline).values?.[0] : undefined,
  );
  return values.filter((item, index) => {
    const path = "set" in item ? item.set.slice(0, item.set.indexOf("=")) : undefined;
    return path === undefined || !documents.slice(index).some((document) => get(document, path) !== undefined);
  });
}

/** The values of `valuesFrom`, and those that cannot be read. */
export function referencedValues(
  release: KubeObject,
  sync: Sync,
  context: SyncContext,
): Pick<Release, "values" | "hidden"> | typeof WAIT {
  const values: Values[] = [];
  const hidden: { name: string; content: Json | undefined }[] = [];
  for (const reference of getObjects(release, "spec.valuesFrom")) {
    const [kind = "", name = "", targetPath] = ["kind", "name", "targetPath"].map((key) => getString(reference, key));
    const source = valueOf(context.cluster.get({ kind, name, namespace: release.metadata.namespace }));
    if (!source && context.canWait) return WAIT;
    if (source) sync.drawsOn(source);
    const key = getString(reference, "valuesKey") ?? "values.yaml";
    const content = getString(source, ["data", key]) ?? getString(source, ["stringData", key]);
    const text = kind === "ConfigMap" && !/^(ENC\[|# \$\{unreadable)/.test(content ?? "") ? content : undefined;
    if (targetPath !== undefined)
      values.push(
        text === undefined
          ? { set: String.raw`${targetPath}=$\{hidden\}`, asString: true }
          : setting(targetPath, text, reference.literal === true),
      );
    else if (text !== undefined) values.push({ inline: text });
    else if (content !== undefined || (!source && reference.optional !== true) || (kind === "Secret" && source))
      hidden.push({ name: `${kind} ${name}`, content });
  }
  if (hidden.length === 0) return { values: inOrder(values) };
  const names = listOf(hidden.map(({ name }) => name));
  return {
    values: inOrder(values),
    hidden: {
      reason: `${describe(release)} was rendered without the values from ${names}, which cannot be read`,
      remedy: "give each secret value a targetPath, and keep the others in a ConfigMap or under spec.values",
      key: digest(hidden),
    },
  };
}
