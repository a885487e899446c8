import {
  AWS_MACHINE_POOL,
  AWS_MANAGED_MACHINE_POOL,
  clusterOf,
  comparable,
  controlledBy,
  describe,
  differences,
  equal,
  get,
  getNumber,
  getObjects,
  getString,
  hasAutoscalerBounds,
  hasExternalAutoscaler,
  INFRASTRUCTURE_REF,
  installed,
  isPaused,
  MACHINE_DEPLOYMENT,
  MACHINE_POOL,
  MACHINE_SET,
  machinesOf,
  onInfrastructure,
  predates,
  referenceAt,
  refKey,
  refOf,
  rollingEdits,
  valueOf,
  type Change,
  type Context,
  type Fact,
  type GroupKind,
  type Json,
  type JsonObject,
  type KubeObject,
} from "../../src/rule-kit/index.js";
import type { Rollout } from "./rollout.js";

/** The fields of a provider's pool that make the cloud replace its instances. */
export const PROVIDER_FIELDS: Readonly<Record<GroupKind, string[]>> = {
  [AWS_MANAGED_MACHINE_POOL]: ["spec.amiVersion", "spec.awsLaunchTemplate"],
  [AWS_MACHINE_POOL]: ["spec.awsLaunchTemplate", "spec.additionalTags"],
};

const ROLLOUT_AFTER = ["spec.rollout.after", "spec.rolloutAfter"];
const CONTROL_PLANE_TEMPLATE = [
  "spec.machineTemplate.spec.infrastructureRef",
  "spec.machineTemplate.infrastructureRef",
];
const KUBEADM_IN_PLACE =
  /^(clusterConfiguration\.(dns|controlPlaneEndpoint)|joinConfiguration\.discovery|\w+\.timeouts\.controlPlaneComponentHealthCheckSeconds)\b/;
const DRAIN_TIMEOUTS = ["spec.template.spec", "spec.machineTemplate", "spec.machineTemplate.spec"].flatMap((at) => [
  `${at}.nodeDrainTimeout`,
  `${at}.deletion.nodeDrainTimeoutSeconds`,
]);

/** A field that v1beta1 and v1beta2 keep in different places: the place that holds it, if its value changed. */
function movedEdit(was: JsonObject | undefined, is: JsonObject | undefined, places: string[]): string | undefined {
  const placeIn = (object: JsonObject | undefined): string | undefined =>
    places.find((path) => get(object, path) !== undefined);
  const valueIn = (object: JsonObject | undefined): Json | undefined => {
    const place = placeIn(object);
    return place && comparable(get(object, place), getString(object, "metadata.namespace"));
  };
  return equal(valueIn(was), valueIn(is)) ? undefined : placeIn(is);
}

function nodeNamesOf(machines: readonly KubeObject[]): string[] {
  return machines.flatMap((machine) => getString(machine, "status.nodeRef.name") ?? []);
}

function deadlineOf(owner: KubeObject): Fact | undefined {
  const path = DRAIN_TIMEOUTS.find((one) => ![undefined, 0, "0", "0s"].includes(get(owner, one) as string));
  return path === undefined ? undefined : { object: owner, path };
}

/** Every node that an owner has now. `after` holds the settings under which they are drained. */
function nodesOf(before: KubeObject, after: KubeObject, context: Context): Omit<Rollout, "path"> {
  const live = valueOf(context.live.get(refOf(before)));
  const machines = machinesOf(before, context);
  const isAutoscaled = hasExternalAutoscaler(before) || hasAutoscalerBounds(before);
  const stated =
    getNumber(live, "status.replicas") ?? (live || !isAutoscaled ? getNumber(before, "spec.replicas") : undefined);
  const listed = getObjects(live, "status.nodeRefs").flatMap((node) => getString(node, "name") ?? []);
  return {
    subject: describe(before),
    count: machines.length > 0 ? Math.max(machines.length, stated ?? 0) : stated,
    nodes: listed.length > 0 ? listed : nodeNamesOf(machines),
    deadline: deadlineOf(after),
  };
}

/** An edit rolls only if Git makes it and the cluster does not have it yet. */
function rolloutOf(
  change: Change,
  editIn: (was: KubeObject | undefined, is: KubeObject | undefined) => string | undefined,
  context: Context,
): Rollout[] {
  const path = editIn(change.base, change.head);
  const { before, after } = path === undefined ? {} : change;
  if (path === undefined || !before || !after) return [];
  const isApplied = before.apiVersion === after.apiVersion && editIn(before, after) === undefined;
  if (isApplied) return [];
  const rollout = { ...nodesOf(before, after, context), path, condition: conditionOf(after, context) };
  return ROLLOUT_AFTER.includes(path) ? dueBy(rollout, before, getString(after, path) ?? "", context) : [rollout];
}

/** `rollout.after` replaces only the Machines that are older than it. */
function dueBy(rollout: Rollout, owner: KubeObject, time: string, context: Context): Rollout[] {
  const due = Date.parse(time);
  if (!(due <= Date.now())) return [rollout];
  if (
    ROLLOUT_AFTER.some(
      (path) =>
        Date.parse(getString(owner, path) ?? "") >= due && Date.parse(getString(owner, path) ?? "") <= Date.now(),
    )
  )
    return [];
  const machines = machinesOf(owner, context);
  if (machines.length === 0)
    return [{ ...rollout, condition: rollout.condition ?? `they were created before ${time}` }];
  // A MachineDeployment goes by the age of its sets.
  const sets = controlledBy(owner, MACHINE_SET, context);
  const isOlder = (object: KubeObject): boolean =>
    !(Date.parse(getString(object, "metadata.creationTimestamp") ?? "") >= due);
  const old =
    sets.length > 0 ? sets.filter(isOlder).flatMap((set) => machinesOf(set, context)) : machines.filter(isOlder);
  return [{ ...rollout, count: old.length, nodes: nodeNamesOf(old) }];
}

function conditionOf(owner: KubeObject | undefined, context: Context): string | undefined {
  const strategy = get(owner, "spec.rollout.strategy.type") ?? get(owner, "spec.strategy.type");
  if (strategy === "OnDelete") return "their Machines are deleted, as the OnDelete strategy waits for that";
  if (isPaused(owner)) return "it is unpaused";
  const cluster = owner && clusterOf(owner);
  if (cluster && isPaused(valueOf(context.after.get(cluster)))) return "its Cluster is unpaused";
  const pool = owner?.kind === "MachinePool" ? referenceAt(owner, INFRASTRUCTURE_REF) : undefined;
  if (pool && !(pool.kind in PROVIDER_FIELDS)) return "its provider replaces instances that are out of date";
  const isOff = pool && get(valueOf(context.after.get(pool)), "spec.refreshPreferences.disable") === true;
  return isOff ? "an instance refresh is started, as refreshPreferences switches the automatic one off" : undefined;
}

export function workerRollouts(change: Change, context: Context): Rollout[] {
  const relabels =
    change.ref.kind === MACHINE_DEPLOYMENT &&
    change.touches("spec.template.metadata") &&
    predates(installed(context, "Cluster API")[0], [1, 4, 0]);
  const editIn = (was: KubeObject | undefined, is: KubeObject | undefined): string | undefined =>
    rollingEdits(was, is)[0] ?? movedEdit(was, is, ROLLOUT_AFTER) ?? (relabels ? "spec.template.metadata" : undefined);
  return rolloutOf(change, editIn, context);
}

function controlPlaneEdit(was: KubeObject | undefined, is: KubeObject | undefined): string | undefined {
  const kubeadm = "spec.kubeadmConfigSpec";
  // The two API versions spell the same kubeadm settings differently.
  const edited =
    was?.apiVersion === is?.apiVersion ? [...differences(get(was, kubeadm) ?? {}, get(is, kubeadm) ?? {})] : [];
  return (
    movedEdit(was, is, ["spec.version"]) ??
    movedEdit(was, is, CONTROL_PLANE_TEMPLATE) ??
    (edited.some((path) => !KUBEADM_IN_PLACE.test(path.join("."))) ? kubeadm : undefined) ??
    movedEdit(was, is, ROLLOUT_AFTER)
  );
}

export function controlPlaneRollouts(change: Change, context: Context): Rollout[] {
  return rolloutOf(change, controlPlaneEdit, context);
}

export function providerPoolRollouts(change: Change, context: Context): Rollout[] {
  const path = PROVIDER_FIELDS[change.ref.kind]?.find((field) => change.touches(field));
  if (path === undefined || !change.before) return [];
  const [machinePool] = onInfrastructure(
    context.before.list(MACHINE_POOL, change.ref.namespace).items,
    refKey(change.ref),
  );
  if (!machinePool) return [{ path, subject: describe(change.object), count: undefined, nodes: [] }];
  const own = context.changeOf(refOf(machinePool));
  if (own && rollingEdits(own.base, own.head).length > 0) return [];
  return [{ ...nodesOf(machinePool, machinePool, context), path, condition: conditionOf(machinePool, context) }];
}
