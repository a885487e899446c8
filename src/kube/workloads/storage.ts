import { finderBy } from "../../base/collections.js";
import { getObjects, getString } from "../../base/json.js";
import type { KubeObject } from "../object.js";

export const CLAIM = "PersistentVolumeClaim";
export const VOLUME = "PersistentVolume";
export const STORAGE_CLASS = "StorageClass.storage.k8s.io";
export const STATEFUL_SET = "StatefulSet.apps";

export function deletesItsClaims(statefulSet: KubeObject): boolean {
  return getString(statefulSet, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted") === "Delete";
}

const byStem = finderBy((claim: KubeObject) => claim.metadata.name.replace(/-\d+$/, ""));

/** Those of the claims that a StatefulSet made, which are named `<template>-<set>-<ordinal>`. */
export function claimsOf(statefulSet: KubeObject, claims: readonly KubeObject[]): KubeObject[] {
  return getObjects(statefulSet, "spec.volumeClaimTemplates").flatMap((template) =>
    byStem(claims, `${getString(template, "metadata.name") ?? ""}-${statefulSet.metadata.name}`),
  );
}
