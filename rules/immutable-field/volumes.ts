import {
  annotation,
  get,
  getObject,
  getString,
  isUnresolved,
  type KubeObject,
  parseQuantity,
  type Path,
  STORAGE_CLASS,
  withValue,
} from "../../src/rule-kit/index.js";
import { fillAt } from "./defaults.js";
import type { Guard } from "./guard.js";
import {
  allFixed,
  type Check,
  firstChange,
  fixed,
  fixedOnceSet,
  isUnder,
  notRemovable,
  refusalAt,
  type Update,
  when,
} from "./update.js";

const SIZE = "spec.resources.requests.storage";
const ATTRIBUTES = "spec.volumeAttributesClassName";
const CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";

/** Git alone cannot tell, and nearly every claim in a cluster is bound. */
const isBound = ({ old }: Update): boolean => (get(old, "status.phase") ?? "Bound") === "Bound";

function classOf(claim: KubeObject): string | undefined {
  return annotation(claim, CLASS_ANNOTATION) ?? getString(claim, "spec.storageClassName");
}

/** Why admission refuses to grow this claim, if it does. */
function whyNotExpandable({ old, isLive, context }: Update): string | undefined {
  const name = classOf(old);
  if (name === "" || (name === undefined && isLive)) return "a claim with no storage class cannot grow";
  const storageClass =
    name === undefined || isUnresolved(name) ? undefined : context.after.get({ kind: STORAGE_CLASS, name });
  if (storageClass?.status === "absent") return `its StorageClass ${name} does not exist, so the claim cannot grow`;
  if (storageClass?.status !== "found") {
    context.skip("a claim grows, and whether its StorageClass allows that is unknown");
    return undefined;
  }
  const allows = get(storageClass.value, "allowVolumeExpansion");
  return allows === true || isUnresolved(allows) ? undefined : `StorageClass ${name} does not set allowVolumeExpansion`;
}

const size: Check = (update) => {
  const { old, next } = update;
  const path = firstChange(update, SIZE);
  const [was, is] = [parseQuantity(get(old, SIZE)), parseQuantity(get(next, SIZE))];
  if (!path || was === undefined || is === undefined) return notRemovable(SIZE)(update);
  if (!isBound(update)) {
    const remedy = "wait until the claim is bound";
    return refusalAt(path, "a claim cannot be resized before it is bound", { remedy });
  }
  if (is > was) {
    const because = whyNotExpandable(update);
    const remedy = because?.endsWith("allowVolumeExpansion")
      ? "first set allowVolumeExpansion: true on the class, if its driver can expand volumes"
      : "copy the data to a new, larger claim";
    return because === undefined ? undefined : refusalAt(path, because, { remedy });
  }
  // An expansion that has not happened yet may be scaled back.
  const capacity = get(old, "status.phase") ? (parseQuantity(get(old, "status.capacity.storage")) ?? 0n) : was;
  return is > capacity ? undefined : refusalAt(path, "a claim cannot shrink");
};

const classAnnotation: Check = (update) => {
  const { old, next } = update;
  const movesToField =
    get(old, "spec.storageClassName") === undefined && get(next, "spec.storageClassName") !== undefined;
  if (movesToField && classOf(old) !== undefined) {
    const agrees = [classOf(next), get(next, "spec.storageClassName")].every((name) => name === classOf(old));
    return agrees ? undefined : refusalAt("spec.storageClassName", "a claim's storage class cannot change");
  }
  const path = firstChange(update, ["metadata", "annotations", CLASS_ANNOTATION]);
  return refusalAt(path, "a claim's storage class cannot change");
};

const replacedWhileBound: Check = ({ replaces, isLive, next }) =>
  replaces && !isLive && get(next, "spec.volumeName") === undefined
    ? refusalAt("spec", "replacing a bound claim clears spec.volumeName, which cannot change", {
        remedy: "take Replace=true out of its sync options",
      })
    : undefined;

/** The server copies each of the two data source fields to the other, and drops a `dataSource` of a kind that it does not know. */
function fillClaim(claim: KubeObject): KubeObject {
  const reference = getObject(claim, "spec.dataSourceRef");
  const isKnown = /^(PersistentVolumeClaim|VolumeSnapshot)$/.test(getString(claim, "spec.dataSource.kind") ?? "");
  const kept = reference || isKnown ? claim : withValue(claim, "spec.dataSource", undefined);
  return fillAt(kept, "spec", {
    volumeMode: "Filesystem",
    dataSource: reference?.namespace === undefined ? reference : undefined,
    dataSourceRef: get(kept, "spec.dataSource"),
  });
}

export const CLAIM: Guard = {
  watches: ["spec", "metadata.annotations"],
  fill: fillClaim,
  checks: [
    size,
    ...allFixed("spec", "accessModes selector volumeMode"),
    fixed("spec.resources", ["requests.storage"]),
    (update) => fixed("spec.dataSource")(update) ?? fixed("spec.dataSourceRef")(update),
    (update) =>
      classAnnotation(update) ??
      fixedOnceSet("spec.storageClassName", classOf(update.old) ? undefined : "the cluster's default class")(update),
    fixedOnceSet("spec.volumeName", "binding"),
    when((update) => !isBound(update), fixed(ATTRIBUTES)),
    when(({ old }) => get(old, "status.currentVolumeAttributesClassName") !== undefined, notRemovable(ATTRIBUTES)),
    replacedWhileBound,
  ],
  remedy: () => "copy the data to a claim with a new name, since deleting this one can delete its volume",
};

/** Every other field of a volume's spec is its source. */
const NOT_SOURCE = `capacity accessModes claimRef persistentVolumeReclaimPolicy storageClassName mountOptions volumeMode
  nodeAffinity volumeAttributesClassName`.split(/\s+/);

const source: Check = (update) => {
  const isFree = (path: Path): boolean =>
    NOT_SOURCE.includes(String(path[1])) ||
    (path.length === 3 && isUnder(path, "spec.csi.controllerExpandSecretRef") && get(update.old, path) === undefined);
  const path = firstChange(update, "spec", isFree);
  return refusalAt(path, `a volume's source, spec.${String(path?.[1])}, cannot change`);
};

const STABLE_LABELS = new Map<unknown, string>([
  ["failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"],
  ["failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"],
  ["beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"],
  ["beta.kubernetes.io/arch", "kubernetes.io/arch"],
  ["beta.kubernetes.io/os", "kubernetes.io/os"],
]);

const nodeAffinity: Check = (update) => {
  const { old, next } = update;
  if (get(old, "spec.nodeAffinity") === undefined) return undefined;
  const leavesBeta = (path: Path): boolean =>
    STABLE_LABELS.has(get(old, path)) && STABLE_LABELS.get(get(old, path)) === get(next, path);
  return refusalAt(
    firstChange(update, "spec.nodeAffinity", leavesBeta),
    "spec.nodeAffinity cannot change once it is set",
  );
};

export const VOLUME: Guard = {
  watches: ["spec"],
  fill: (volume) => fillAt(volume, "spec", { volumeMode: "Filesystem" }),
  checks: [source, fixed("spec.volumeMode"), nodeAffinity, notRemovable(ATTRIBUTES)],
  remedy: () => "add a PersistentVolume with a new name, and a new claim for it",
};
