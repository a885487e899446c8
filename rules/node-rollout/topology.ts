import {
  classOf,
  CLUSTER,
  describe,
  equal,
  get,
  getNumber,
  getObject,
  getString,
  inCluster,
  itemsAt,
  keyOf,
  label,
  listOf,
  MACHINE,
  ofClass,
  refKey,
  total,
  WORKER_LISTS,
  workerClassIn,
  type Change,
  type Context,
  type JsonObject,
  type KubeObject,
  type Path,
  type PathLike,
  type WorkerList,
} from "../../src/rule-kit/index.js";
import { movedEdit, nodeNamesOf } from "./cluster-api.js";
import type { Rollout } from "./rollout.js";

const NAME_LABELS: Record<WorkerList, string> = {
  machineDeployments: "topology.cluster.x-k8s.io/deployment-name",
  machinePools: "topology.cluster.x-k8s.io/pool-name",
};
const IF_PATCHED = "the ClusterClass's patches carry the edit into their templates";

/** The control plane of a topology, or one of its workers. */
interface Part {
  name: string;
  list?: WorkerList;
  item: JsonObject | undefined;
  path: Path;
}

function partsOf(cluster: KubeObject | undefined): Part[] {
  const plane = ["spec", "topology", "controlPlane"];
  return [
    { name: "the control plane", item: getObject(cluster, plane), path: plane },
    ...WORKER_LISTS.flatMap((list) =>
      itemsAt(cluster, ["spec", "topology", "workers", list]).map(({ item, path }) => ({
        name: getString(item, "name") ?? "",
        list,
        item,
        path,
      })),
    ),
  ];
}

function rolloutOf(cluster: KubeObject, parts: Part[], path: PathLike, context: Context): Rollout {
  const { namespace, name } = cluster.metadata;
  const all = inCluster(context.live.list(MACHINE, namespace).items, name);
  const isWhole = parts.length === partsOf(cluster).length;
  const machinesIn = ({ list, name: part }: Part): KubeObject[] =>
    all.filter((one) =>
      list ? label(one, NAME_LABELS[list]) === part : label(one, "cluster.x-k8s.io/control-plane") !== undefined,
    );
  const machines = isWhole ? all : parts.flatMap(machinesIn);
  const stated = total(parts.map((part) => machinesIn(part).length || getNumber(part.item, "replicas")));
  return {
    path,
    subject: `${isWhole ? "" : `${listOf(parts.map((part) => part.name))} in `}${describe(cluster)}`,
    count: machines.length > 0 ? Math.max(machines.length, stated ?? 0) : stated,
    nodes: nodeNamesOf(machines),
  };
}

export function clusterRollouts(change: Change, context: Context): Rollout[] {
  const { base, head } = change;
  const before = change.touches("spec.topology") && classOf(base) && classOf(head) ? change.before : undefined;
  if (!before) return [];
  const running = partsOf(before);
  const version = movedEdit(base, head, ["spec.topology.version"]);
  if (version && movedEdit(before, head, [version])) return [rolloutOf(before, running, version, context)];
  const shared = equal({ ...classOf(base) }, { ...classOf(head) })
    ? change.touches("spec.topology.variables") && "spec.topology.variables"
    : "spec.topology";
  const own = partsOf(head).flatMap((part): Rollout[] => {
    const isSame = ({ list, name }: Part): boolean => list === part.list && name === part.name;
    const [was, now] = [partsOf(base).find(isSame), running.find(isSame)];
    const edited = (keys: string[]): string | undefined =>
      keys.find((key) => !equal(get(was?.item, key), get(part.item, key)));
    const sure =
      edited(["class", "failureDomain", "failureDomains"]) ?? movedEdit(was?.item, part.item, ["rollout.after"]);
    const key = sure ?? (shared ? undefined : edited(["variables"]));
    if (!was || !now || key === undefined) return [];
    const rollout = rolloutOf(before, [now], [...part.path, ...key.split(".")], context);
    return [{ ...rollout, key: part.name, condition: sure ? undefined : IF_PATCHED }];
  });
  return shared ? [...own, { ...rolloutOf(before, running, shared, context), condition: IF_PATCHED }] : own;
}

/** Whether a ClusterClass gives a part of a topology other templates than it did. */
function swapsTemplates({ base, head }: Change, { list, item }: Part): boolean {
  const [was, is] = [base, head].map((side) =>
    list ? workerClassIn(side, list, getString(item, "class"))?.item : getObject(side, "spec.controlPlane"),
  );
  const templates = list ? ["bootstrap", "infrastructure"] : ["machineInfrastructure"];
  const nameIn = (side: JsonObject | undefined, at: string): string | undefined =>
    getString(side, `${at}.templateRef.name`) ?? getString(side, `${at}.ref.name`);
  return was !== undefined && is !== undefined && templates.some((at) => nameIn(was, at) !== nameIn(is, at));
}

export function classRollouts(change: Change, context: Context): Rollout[] {
  const path = ["spec.workers", "spec.controlPlane"].find((one) => change.touches(one));
  if (path === undefined) return [];
  return ofClass(context.before.list(CLUSTER).items, refKey(change.ref)).flatMap((cluster) => {
    const parts = partsOf(cluster).filter((part) => swapsTemplates(change, part));
    return parts.length > 0 ? { ...rolloutOf(cluster, parts, path, context), key: keyOf(cluster) } : [];
  });
}
