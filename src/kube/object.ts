import { get, getObject, getObjects, getString, isObject, type JsonObject } from "../base/json.js";

export interface KubeObject extends JsonObject {
  apiVersion: string;
  kind: string;
  /** `namespace` is set on every namespaced object, and on no other. */
  metadata: JsonObject & { name: string; namespace?: string };
}

/** A kind with its group, as kubectl writes it: `Deployment.apps`, or `Service` in the core group. */
export type GroupKind = string;

/** An object's identity within a target. The API version is no part of it. */
export interface Ref {
  kind: GroupKind;
  namespace?: string | undefined;
  name: string;
}

export const CRD = "CustomResourceDefinition.apiextensions.k8s.io";

export function isKubeObject(value: unknown): value is KubeObject {
  return (
    isObject(value) &&
    typeof value.apiVersion === "string" &&
    typeof value.kind === "string" &&
    getString(value, "metadata.name") !== undefined
  );
}

export function groupOf(apiVersion: string): string {
  const slash = apiVersion.indexOf("/");
  return slash < 0 ? "" : apiVersion.slice(0, slash);
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf("/") + 1);
}

export function groupKind(group: string, kind: string): GroupKind {
  return group === "" ? kind : `${kind}.${group}`;
}

/** The kind that a CRD defines. */
export function kindDefinedBy(crd: JsonObject): GroupKind {
  return groupKind(getString(crd, "spec.group") ?? "", getString(crd, "spec.names.kind") ?? "");
}

export function splitKind(kind: GroupKind): { group: string; kind: string } {
  const dot = kind.indexOf(".");
  return dot < 0 ? { group: "", kind } : { group: kind.slice(dot + 1), kind: kind.slice(0, dot) };
}

const kinds = new Map<string, Map<string, GroupKind>>();

export function kindOf(object: { apiVersion: string; kind: string }): GroupKind {
  // One string for each kind, since a fresh one would be hashed anew by every map that it is a key of.
  const { apiVersion, kind } = object;
  let ofVersion = kinds.get(apiVersion);
  if (!ofVersion) kinds.set(apiVersion, (ofVersion = new Map<string, GroupKind>()));
  let known = ofVersion.get(kind);
  if (known === undefined) ofVersion.set(kind, (known = groupKind(groupOf(apiVersion), kind)));
  return known;
}

export function refOf(object: KubeObject): Ref {
  return { kind: kindOf(object), namespace: object.metadata.namespace, name: object.metadata.name };
}

export function refKey({ kind, namespace, name }: Ref): string {
  return `${kind}/${namespace ?? ""}/${name}`;
}

export function keyOf(object: KubeObject): string {
  return refKey(refOf(object));
}

/** `fleet/workers`, or `general` for an object with no namespace. */
export function qualifiedName({ namespace, name }: { namespace?: string | undefined; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** `MachinePool fleet/workers`. */
export function describe(object: KubeObject): string {
  return `${object.kind} ${qualifiedName(object.metadata)}`;
}

export function describeRef(ref: Ref): string {
  return `${splitKind(ref.kind).kind} ${qualifiedName(ref)}`;
}

/** Reads a scalar as text, since an unquoted `true` or `3` is a common slip in labels and annotations. */
function metadataText(object: JsonObject, map: string, key: string): string | undefined {
  const value = get(object, ["metadata", map, key]);
  return value === undefined || typeof value === "object" ? undefined : String(value);
}

export function annotation(object: JsonObject, key: string): string | undefined {
  return metadataText(object, "annotations", key);
}

export function label(object: JsonObject, key: string): string | undefined {
  return metadataText(object, "labels", key);
}

export function labelsOf(object: JsonObject | undefined): JsonObject {
  return getObject(object, "metadata.labels") ?? {};
}

export interface Owner extends Ref {
  uid: string | undefined;
  controller: boolean;
}

/** Each owner gets the object's own namespace, which lookups ignore for a cluster-scoped kind. */
export function ownersOf(object: KubeObject): Owner[] {
  return getObjects(object, "metadata.ownerReferences").map((owner) => ({
    kind: groupKind(groupOf(getString(owner, "apiVersion") ?? ""), getString(owner, "kind") ?? ""),
    namespace: object.metadata.namespace,
    name: getString(owner, "name") ?? "",
    uid: getString(owner, "uid"),
    controller: owner.controller === true,
  }));
}

export function controllerOf(object: KubeObject): Owner | undefined {
  return ownersOf(object).find((owner) => owner.controller);
}
