import {
  CLUSTER,
  clusterNameOf,
  clusterOf,
  controllerOf,
  describe,
  finderBy,
  formatVersion,
  get,
  groupBy,
  installed,
  keyOf,
  label,
  listOf,
  MACHINE_DEPLOYMENT,
  parseVersion,
  predates,
  referenceAt,
  refOf,
  valueOf,
  versionFact,
  WORKER_KINDS,
  type Change,
  type Context,
  type Fact,
  type KubeObject,
} from "../../src/rule-kit/index.js";
import { CONTROL_PLANES } from "./steps.js";

const VERSION = "spec.template.spec.version";
/** How many minor versions a kubelet may trail the API server. */
const MAX_LAG = 3;

/** Without its Cluster, a control plane is known by its label, or by the name that clusterctl's templates give it. */
const servingCluster = finderBy(
  (plane: KubeObject) => clusterNameOf(plane) ?? plane.metadata.name.replace(/-control-plane$/, ""),
);

/** Where the version of a worker's control plane is set, after the change. */
function controlPlaneOf(worker: KubeObject, context: Context): Fact | undefined {
  const ref = clusterOf(worker);
  if (!ref) return undefined;
  const cluster = valueOf(context.after.get(ref));
  if (cluster && get(cluster, "spec.topology.version")) return { object: cluster, path: "spec.topology.version" };
  const named = referenceAt(cluster, "spec.controlPlaneRef");
  const plane = named
    ? valueOf(context.after.get(named))
    : Object.keys(CONTROL_PLANES)
        .flatMap((kind) =>
          kind === CLUSTER ? [] : servingCluster(context.after.list(kind, ref.namespace).items, ref.name),
        )
        .at(0);
  return plane && { object: plane, path: "spec.version" };
}

/** A topology keeps its own workers in step, and a MachineDeployment its sets. */
function setsOwnVersion(worker: KubeObject): boolean {
  return (
    label(worker, "topology.cluster.x-k8s.io/owned") === undefined && controllerOf(worker)?.kind !== MACHINE_DEPLOYMENT
  );
}

export function checkWorker(change: Change, context: Context): void {
  const worker = context.all || change.touches(VERSION) ? change.after : undefined;
  if (!worker || get(worker, VERSION) === undefined || !setsOwnVersion(worker)) return;
  const plane = controlPlaneOf(worker, context);
  const [own, limit] = [parseVersion(get(worker, VERSION)), plane && parseVersion(get(plane.object, plane.path))];
  if (!plane || !own || !limit) {
    context.skip("the version of a worker or of its control plane is unknown");
    return;
  }
  const [ours, theirs, name] = [formatVersion(own), formatVersion(limit), describe(plane.object)];
  const place = { path: VERSION, evidence: [plane] };
  if (own[1] > limit[1]) {
    context.report({
      ...place,
      severity: "error",
      message: `No node will come up at ${ours}, because workers cannot be newer than their control plane at ${theirs}`,
      remedy: `upgrade ${name} to v${own[0]}.${own[1]} first, then ${describe(worker)}`,
    });
    return;
  }
  if (limit[1] - own[1] > MAX_LAG) {
    context.report({
      ...place,
      severity: "warning",
      message: `Workers at ${ours} will trail their control plane at ${theirs} by more than ${MAX_LAG} minor versions, which Kubernetes does not support`,
      remedy: `set the version of ${describe(worker)} to ${theirs}`,
    });
    return;
  }
  const running = parseVersion(get(context.changeOf(refOf(plane.object))?.before, plane.path));
  const [controller] = running && own[1] > running[1] ? installed(context, "Cluster API") : [];
  if (controller && predates(controller, [1, 9, 0])) {
    context.report({
      path: VERSION,
      severity: "warning",
      message: `Workers at ${ours} may start before the control plane is there, because Cluster API before v1.9 does not hold them back by default`,
      remedy: `upgrade ${name} first, and ${describe(worker)} in a second change`,
      evidence: [plane, versionFact(controller)],
    });
  }
}

/** The workers that trail a minor version too far, and that the change leaves at theirs. */
function workersBehind(minor: number, namespace: string | undefined, context: Context): KubeObject[] {
  return WORKER_KINDS.flatMap((kind) => context.after.list(kind, namespace).items).filter((worker) => {
    const own = parseVersion(get(worker, VERSION));
    return (
      own && minor - own[1] > MAX_LAG && setsOwnVersion(worker) && !context.changeOf(refOf(worker))?.touches(VERSION)
    );
  });
}

/** Reports workers that an upgrade of their control plane leaves too far behind. */
export function checkLeftBehind(change: Change, path: string, context: Context): void {
  const version = parseVersion(get(change.after, path));
  if (!version) return;
  const { namespace } = change.ref;
  const byPlane = context.memo(`behind ${version[1]} in ${namespace ?? ""}`, () =>
    groupBy(workersBehind(version[1], namespace, context), (worker) => {
      const plane = controlPlaneOf(worker, context);
      return plane && keyOf(plane.object);
    }),
  );
  const behind = byPlane.get(keyOf(change.object)) ?? [];
  if (behind.length === 0) return;
  const names = listOf(behind.map(describe));
  context.report({
    severity: "warning",
    message: `${names} will trail ${formatVersion(version)} by more than ${MAX_LAG} minor versions, which Kubernetes does not support`,
    remedy: `upgrade ${names} first`,
    path,
    evidence: behind.map((object) => ({ object, path: VERSION })),
  });
}
