import {
  classOf,
  CLUSTER,
  describe,
  equal,
  get,
  getObject,
  getString,
  hasAutoscalerBounds,
  installed,
  itemsAt,
  keyOf,
  ofClass,
  predates,
  refKey,
  refOf,
  valueOf,
  WORKER_LISTS,
  workerClassIn,
  type Change,
  type Context,
  type JsonObject,
  type KubeObject,
  type Path,
  type WorkerList,
} from "../../src/rule-kit/index.js";
import { annotationPath, unparsable } from "./annotations.js";
import { ENDS } from "./bounds.js";

const ANNOTATIONS = ["metadata", "annotations"];

interface Worker {
  name: string;
  list: WorkerList;
  path: Path;
  item: JsonObject;
  inherited: ReturnType<typeof workerClassIn>;
  /** Holds the annotations that the generated object gets: the class's, under the topology's own. */
  merged: JsonObject;
}

function workersOf(cluster: KubeObject | undefined, clusterClass: KubeObject | undefined): Worker[] {
  return WORKER_LISTS.flatMap((list) =>
    itemsAt(cluster, ["spec", "topology", "workers", list]).map(({ item, path }) => {
      const inherited = workerClassIn(clusterClass, list, getString(item, "class"));
      const annotations = { ...getObject(inherited?.item, ANNOTATIONS), ...getObject(item, ANNOTATIONS) };
      return {
        name: getString(item, "name") ?? "",
        list,
        path,
        item,
        inherited,
        merged: { metadata: { annotations } },
      };
    }),
  );
}

const isPinned = (worker: Worker | undefined): boolean =>
  worker !== undefined && get(worker.item, "replicas") !== undefined && hasAutoscalerBounds(worker.merged);
const boundsIn = (object: JsonObject | undefined): JsonObject =>
  Object.fromEntries(ENDS.map((end) => [end, get(object, annotationPath(end))]));

function checkCluster(cluster: KubeObject, context: Context): void {
  const ref = classOf(cluster);
  if (!ref) return;
  const clusterClass = valueOf(context.after.get(ref));
  const change = context.changeOf(refOf(cluster));
  const oldCluster = change ? change.base : cluster;
  const oldRef = classOf(oldCluster);
  const old = workersOf(oldCluster, oldRef && valueOf(context.before.get(oldRef)));
  for (const worker of workersOf(cluster, clusterClass)) {
    const { name, list, path, item, inherited, merged } = worker;
    const was = old.find((other) => other.list === list && other.name === name);
    const subject = `${name} in ${describe(cluster)}`;
    const classPlace = clusterClass && inherited && { object: clusterClass, path: [...inherited.path, ...ANNOTATIONS] };
    const ownPlace = { object: cluster, path: [...path, ...ANNOTATIONS] };
    const replicas = { object: cluster, path: [...path, "replicas"] };
    const bounds = hasAutoscalerBounds(item) ? ownPlace : (classPlace ?? ownPlace);
    const classEdit = equal(was?.item, item) && context.changeOf(ref) ? classPlace : undefined;
    const fault = unparsable(merged, subject, "min");
    if (isPinned(worker) && (context.all || !isPinned(was))) {
      const isRefused = list === "machineDeployments" && !predates(installed(context, "Cluster API")[0], [1, 8, 0]);
      const addsBounds = get(was?.item, "replicas") !== undefined && !equal(boundsIn(was?.item), boundsIn(item));
      context.report({
        severity: isRefused ? "error" : "warning",
        message: isRefused
          ? `Cluster API will refuse the change, because ${name} has both replicas and autoscaler annotations`
          : `The topology controller will undo each step of the autoscaler, because ${name} has both replicas and autoscaler annotations`,
        remedy: `remove replicas from ${subject}`,
        ...(classEdit ?? (addsBounds ? ownPlace : replicas)),
        key: `${keyOf(cluster)} ${list} ${name}`,
        evidence: [replicas, bounds],
      });
    } else if (fault && (context.all || !equal(boundsIn(was?.merged), boundsIn(merged)))) {
      // A bound that looks missing may come from a class that cannot be seen.
      if (!clusterClass && ENDS.some((end) => get(merged, annotationPath(end)) === undefined)) {
        context.skip("a Cluster's ClusterClass is unknown");
      } else context.report({ ...fault, ...(classEdit ?? ownPlace), key: subject, evidence: [bounds] });
    }
  }
}

/** Judges the workers of a changed Cluster, or of every Cluster that is made from a changed ClusterClass. */
export function checkTopology(change: Change, context: Context): void {
  if (change.ref.kind === CLUSTER) {
    if ((context.all || change.touches("spec.topology")) && change.after) checkCluster(change.after, context);
  } else if (change.touches("spec.workers")) {
    for (const cluster of ofClass(context.after.list(CLUSTER).items, refKey(change.ref)))
      checkCluster(cluster, context);
  }
}
