import { equal, get, getObject, type Json, type JsonObject } from "../../base/json.js";
import { kindOf, refKey, type KubeObject } from "../object.js";
import {
  CLUSTER_NAME_LABEL,
  clusterNameOf,
  DEPLOYMENT_NAME_LABEL,
  KUBEADM_CONTROL_PLANE,
  MACHINE_DEPLOYMENT,
  MACHINE_SET,
  referenceIn,
  SET_NAME_LABEL,
} from "./cluster-api.js";

/** The fields of a Machine's template that cannot change in place. */
const ROLLING_FIELDS = [
  "version",
  "infrastructureRef",
  "bootstrap.configRef",
  "bootstrap.dataSecretName",
  "failureDomain",
].map((field) => `spec.template.spec.${field}`);

/** A value as controllers compare it: a reference without its API version, a version with its `v`. */
export function comparable(value: Json | undefined, namespace: string | undefined): Json | undefined {
  if (typeof value === "string") return value.replace(/^(?=\d+\.\d+)/, "v");
  const ref = referenceIn(value, namespace);
  return ref ? refKey(ref) : value;
}

/** The paths at which two versions of a MachineDeployment or MachinePool ask for different Machines. */
export function rollingEdits(was: KubeObject | undefined, is: KubeObject | undefined): string[] {
  const valueIn = (object: KubeObject | undefined, path: string): Json | undefined =>
    comparable(get(object, path), object?.metadata.namespace);
  return ROLLING_FIELDS.filter((path) => !equal(valueIn(was, path), valueIn(is, path)));
}

/** A name as a label's value. One that is too long is replaced by its FNV-1a hash. */
export function nameAsLabel(name: string): string {
  if (name.length <= 63) return name;
  const digest = Buffer.alloc(4);
  digest.writeInt32BE(Buffer.from(name).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5));
  return `hash_${digest.toString("base64url")}_z`;
}

export function templateLabelsPath(owner: KubeObject): string {
  return `spec.${kindOf(owner) === KUBEADM_CONTROL_PLANE ? "machineTemplate" : "template"}.metadata.labels`;
}

/** The label by which a MachineDeployment or MachineSet marks what it makes. */
export function nameLabelOf(owner: KubeObject): JsonObject {
  const key = { [MACHINE_DEPLOYMENT]: DEPLOYMENT_NAME_LABEL, [MACHINE_SET]: SET_NAME_LABEL }[kindOf(owner)];
  return key ? { [key]: nameAsLabel(owner.metadata.name) } : {};
}

function clusterLabelOf(object: KubeObject): JsonObject {
  const name = clusterNameOf(object);
  return name === undefined ? {} : { [CLUSTER_NAME_LABEL]: name };
}

/** The labels of the Machines that an owner makes: its template's, and those that the controllers force. */
export function machineLabelsOf(owner: KubeObject): JsonObject {
  return {
    ...getObject(owner, templateLabelsPath(owner)),
    ...clusterLabelOf(owner),
    ...nameLabelOf(owner),
    ...(kindOf(owner) === KUBEADM_CONTROL_PLANE && { "cluster.x-k8s.io/control-plane": "" }),
  };
}
