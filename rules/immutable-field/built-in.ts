import {
  CRD,
  equal,
  get,
  getList,
  getObject,
  getObjects,
  getStrings,
  type GroupKind,
  type KubeObject,
  STORAGE_CLASS,
  withValue,
} from "../../src/rule-kit/index.js";
import { fillAt, orDefaults } from "./defaults.js";
import type { Guard } from "./guard.js";
import { JOB } from "./job.js";
import { POD } from "./pod.js";
import { SERVICE } from "./service.js";
import { allFixed, type Check, firstChange, fixed, fixedOnceSet, refusalAt, when } from "./update.js";
import { CLAIM, VOLUME } from "./volumes.js";
import { DEPLOYMENT, SELECTOR_ONLY, STATEFUL_SET } from "./workloads.js";

/** A kind in which these fields never change, and nothing else is fixed. */
function plain(fields: string, rest: Partial<Guard> = {}): Guard {
  return { watches: fields.split(" "), checks: allFixed("", fields), ...rest };
}

const sealed: Check = (update) => {
  if (get(update.old, "immutable") !== true) return undefined;
  const [path] = ["data", "binaryData", "immutable"].map((field) => firstChange(update, field)).filter(Boolean);
  return refusalAt(path, `the ${update.old.kind} is marked immutable`);
};

const renameRemedy = (): string => "give it a new name, and point its users at that";

/** The server moves `stringData` into `data`. */
export function withoutStringData(secret: KubeObject): KubeObject {
  const text = getObject(secret, "stringData");
  if (!text) return secret;
  return withValue({ ...secret, data: { ...getObject(secret, "data"), ...text } }, "stringData", undefined);
}

const BINDING = plain("roleRef", {
  remedy: () => "give the binding a new name, so that the old one is pruned",
});

/** A CRD whose names were never accepted serves nothing yet, and is free to change. */
const isEstablished = ({ old }: { old: KubeObject }): boolean =>
  !getObjects(old, "status.conditions").some(({ type, status }) => type === "Established" && status !== "True");

const sortedScopes = (quota: KubeObject): KubeObject =>
  withValue(quota, "spec.scopes", [...new Set(getStrings(quota, "spec.scopes"))].sort());

const installedDrivers: Check = (update) => {
  const had = getObjects(update.old, "spec.drivers");
  const drivers = getObjects(update.next, "spec.drivers").map((is) => had.find(({ name }) => name === is.name) ?? is);
  if (drivers.length === 0) return undefined;
  const old = withValue(update.old, "spec.drivers", drivers);
  return refusalAt(firstChange({ ...update, old }, "spec.drivers"), "the entry of an installed driver cannot change");
};

/** Where the two fields disagree, the older one wins. */
function fillNode(node: KubeObject): KubeObject {
  const [range, first] = [get(node, "spec.podCIDR"), get(node, ["spec", "podCIDRs", 0])];
  if (range === undefined) return withValue(node, "spec.podCIDR", first);
  return range === first ? node : withValue(node, "spec.podCIDRs", [range]);
}

/** Here alone the server tells an empty map from none. */
const emptyParameters: Check = ({ old, change }) =>
  old.parameters === undefined &&
  equal(change.head?.parameters, {}) &&
  change.touches("parameters") &&
  !change.applier.behaviour.dropsEmptyParameters
    ? refusalAt("parameters", "parameters cannot change, not even from unset to empty", {
        remedy: "leave parameters out",
      })
    : undefined;

const CLASS_FIELDS = "provisioner parameters reclaimPolicy volumeBindingMode";

const addressRanges: Check = (update) => {
  const known = getList(update.old, "spec.cidrs").length;
  const path = firstChange(update, "spec.cidrs", (at) => Number(at.at(-1)) >= known);
  return refusalAt(path, "spec.cidrs can only gain a second family");
};

export const BUILT_IN: ReadonlyMap<GroupKind, Guard> = new Map(
  Object.entries<Guard>({
    "Deployment.apps": DEPLOYMENT,
    "DaemonSet.apps": SELECTOR_ONLY,
    "ReplicaSet.apps": SELECTOR_ONLY,
    "StatefulSet.apps": STATEFUL_SET,
    "ControllerRevision.apps": plain("data"),
    "Job.batch": JOB,
    Pod: POD,
    Service: SERVICE,
    PersistentVolumeClaim: CLAIM,
    PersistentVolume: VOLUME,
    ConfigMap: { watches: ["data", "binaryData", "immutable"], checks: [sealed], remedy: renameRemedy },
    Secret: {
      watches: ["data", "stringData", "immutable", "type"],
      fill: (secret) => orDefaults(withoutStringData(secret), { type: "Opaque" }),
      checks: [fixed("type"), sealed],
      remedy: renameRemedy,
    },
    ResourceQuota: plain("spec.scopes", { fill: sortedScopes }),
    Node: {
      watches: ["spec"],
      fill: fillNode,
      checks: [
        (update) => fixedOnceSet("spec.podCIDR")(update) ?? fixedOnceSet("spec.podCIDRs")(update),
        fixedOnceSet("spec.providerID"),
        fixed("spec.externalID"),
      ],
    },
    "RoleBinding.rbac.authorization.k8s.io": BINDING,
    "ClusterRoleBinding.rbac.authorization.k8s.io": BINDING,
    [CRD]: {
      watches: ["spec.scope", "spec.group", "spec.names"],
      checks: allFixed("spec", "scope group names.kind names.plural").map((check) => when(isEstablished, check)),
      remedy: () => "define the new kind under another name, since deleting this CRD deletes all its objects",
    },
    [STORAGE_CLASS]: plain(CLASS_FIELDS, {
      checks: [...allFixed("", CLASS_FIELDS), emptyParameters],
      fill: (object) => orDefaults(object, { reclaimPolicy: "Delete", volumeBindingMode: "Immediate" }),
      remedy: () => "add a class with a new name",
    }),
    "CSIDriver.storage.k8s.io": plain("spec.attachRequired spec.volumeLifecycleModes", {
      fill: (driver) => fillAt(driver, "spec", { attachRequired: true, volumeLifecycleModes: ["Persistent"] }),
    }),
    "CSINode.storage.k8s.io": { watches: ["spec.drivers"], checks: [installedDrivers] },
    "CSIStorageCapacity.storage.k8s.io": plain("storageClassName nodeTopology"),
    "VolumeAttachment.storage.k8s.io": plain("spec"),
    "VolumeAttributesClass.storage.k8s.io": plain("driverName parameters"),
    "PriorityClass.scheduling.k8s.io": plain("value preemptionPolicy", {
      fill: (object) => orDefaults(object, { value: 0, preemptionPolicy: "PreemptLowerPriority" }),
    }),
    "RuntimeClass.node.k8s.io": plain("handler"),
    "IngressClass.networking.k8s.io": plain("spec.controller"),
    "IPAddress.networking.k8s.io": plain("spec.parentRef"),
    "ServiceCIDR.networking.k8s.io": { watches: ["spec.cidrs"], checks: [addressRanges] },
    "EndpointSlice.discovery.k8s.io": plain("addressType"),
    "Event.events.k8s.io": plain(
      "action eventTime note reason regarding related reportingController reportingInstance type deprecatedSource deprecatedCount deprecatedFirstTimestamp deprecatedLastTimestamp",
    ),
    "ResourceClaim.resource.k8s.io": plain("spec"),
    "ResourceClaimTemplate.resource.k8s.io": plain("spec"),
    "ResourceSlice.resource.k8s.io": plain("spec.driver spec.nodeName spec.pool.name"),
  }),
);
