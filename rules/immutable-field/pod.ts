import {
  equal,
  get,
  getList,
  getNumber,
  getObject,
  getObjects,
  type JsonObject,
  kubectlName,
  type KubeObject,
  type Path,
  withValue,
} from "../../src/rule-kit/index.js";
import { fillAt, fillPodSpec, orDefaults } from "./defaults.js";
import type { Guard } from "./guard.js";
import { type Check, firstChange, isUnder, refusalAt, type Update } from "./update.js";

const FREE = "containers.*.image initContainers.*.image activeDeadlineSeconds tolerations schedulingGates"
  .split(" ")
  .map((field) => `spec.${field}`);
const REQUIRED_TERMS = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";
const FIXED_ANNOTATION = /^(container\.apparmor\.security\.beta\.kubernetes\.io\/|kubernetes\.io\/config\.mirror$)/;

function fillContainer(given: JsonObject, usesHostNetwork: boolean): JsonObject {
  const limits = getObject(given, "resources.limits");
  const requests = limits && orDefaults(getObject(given, "resources.requests") ?? {}, limits);
  const container = requests ? withValue(given, "resources.requests", requests) : given;
  if (!usesHostNetwork || container.ports === undefined) return container;
  const ports = getObjects(container, "ports").map((port) => orDefaults(port, { hostPort: port.containerPort }));
  return { ...container, ports };
}

function fill(object: KubeObject): KubeObject {
  const usesHostNetwork = get(object, "spec.hostNetwork") === true;
  const pod = ["spec.containers", "spec.initContainers"].reduce(
    (filled, list) =>
      withValue(
        filled,
        list,
        getObjects(filled, list).map((container) => fillContainer(container, usesHostNetwork)),
      ),
    fillPodSpec(object, "spec"),
  );
  // Admission sets these on every Pod. A priority class sets the last two to values of its own.
  return fillAt(pod, "spec", {
    enableServiceLinks: true,
    serviceAccountName: "default",
    serviceAccount: "default",
    priority: 0,
    preemptionPolicy: "PreemptLowerPriority",
  });
}

/** A gated Pod's choice of nodes may be narrowed. */
function narrowsNodes({ old, next }: Update, path: Path): boolean {
  if (getList(old, "spec.schedulingGates").length === 0) return false;
  if (isUnder(path, "spec.nodeSelector")) return get(old, path) === undefined;
  const affinity = getObject(next, "spec.affinity") ?? getObject(old, "spec.affinity") ?? {};
  const isWhole = path.at(-1) === "affinity" && Object.keys(affinity).every((key) => key === "nodeAffinity");
  if (!isWhole && !isUnder(path, "spec.affinity.nodeAffinity")) return false;
  const [was, is] = [getList(old, REQUIRED_TERMS), getList(next, REQUIRED_TERMS)];
  const isExtended = (list: Path): boolean => getList(was, list).every((item, i) => equal(item, get(is, [...list, i])));
  return (
    was.length === 0 ||
    (was.length === is.length &&
      was.every((_, i) => isExtended([i, "matchExpressions"]) && isExtended([i, "matchFields"])))
  );
}

const spec: Check = (update) => {
  const isFree = (path: Path): boolean => FREE.some((pattern) => isUnder(path, pattern)) || narrowsNodes(update, path);
  return refusalAt(firstChange(update, "spec", isFree), "a Pod's spec cannot change, apart from its images");
};

const deadline: Check = (update) => {
  const field = "spec.activeDeadlineSeconds";
  const [was = Infinity, is = Infinity] = [getNumber(update.old, field), getNumber(update.next, field)];
  return is > was ? refusalAt(firstChange(update, field), `${field} can only be lowered`) : undefined;
};

const tolerations: Check = (update) => {
  const identities = (pod: KubeObject): JsonObject[] =>
    getObjects(pod, "spec.tolerations").map((toleration) => ({ ...toleration, tolerationSeconds: undefined }));
  const kept = identities(update.next);
  // Admission adds these two again on every update.
  const isRestored = ({ key, operator, effect }: JsonObject): boolean =>
    (key === "node.kubernetes.io/not-ready" || key === "node.kubernetes.io/unreachable") &&
    operator === "Exists" &&
    effect === "NoExecute";
  const loses = identities(update.old).some((was) => !isRestored(was) && !kept.some((is) => equal(was, is)));
  return loses ? refusalAt(firstChange(update, "spec.tolerations"), "tolerations can only be added") : undefined;
};

const gates: Check = (update) => {
  const field = "spec.schedulingGates";
  const had = getList(update.old, field);
  const gains = getList(update.next, field).some((gate) => !had.some((other) => equal(gate, other)));
  return gains ? refusalAt(firstChange(update, field), "scheduling gates can only be removed") : undefined;
};

const annotations: Check = (update) => {
  const keys = [update.old, update.next].flatMap((pod) => Object.keys(getObject(pod, "metadata.annotations") ?? {}));
  const [path] = keys
    .filter((key) => FIXED_ANNOTATION.test(key))
    .flatMap((key) => [firstChange(update, ["metadata", "annotations", key])].filter(Boolean));
  return refusalAt(path, `the annotation ${String(path?.at(-1))} cannot change`);
};

export const POD: Guard = {
  watches: ["spec", "metadata.annotations"],
  fill,
  checks: [spec, deadline, tolerations, gates, annotations],
  remedy: (pod) => `run kubectl delete ${kubectlName(pod)} as you merge`,
};
