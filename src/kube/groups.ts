import { groupOf } from "./object.js";

const BUILT_IN =
  /^(admissionregistration|api(extensions|registration)|auth(entication|orization)|certificates|coordination|discovery|events|(flowcontrol|internal)\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage(migration)?)\.k8s\.io$/;

/** Whether the API server itself serves a group. A CRD's group always has a dot. */
export function isBuiltInGroup(group: string): boolean {
  return !group.includes(".") || BUILT_IN.test(group);
}

export function isBuiltIn({ apiVersion }: { apiVersion: string }): boolean {
  return isBuiltInGroup(groupOf(apiVersion));
}
