import {
  type Change,
  type Context,
  controllerOf,
  controlPlaneVersionOf,
  describe,
  formatVersion,
  get,
  groupBy,
  installed,
  keyOf,
  type KubeObject,
  label,
  listOf,
  MACHINE_DEPLOYMENT,
  parseVersion,
  predates,
  refOf,
  versionFact,
  WORKER_KINDS,
  WORKER_VERSION,
} from "../../src/rule-kit/index.js";

/** How many minor versions a kubelet may trail the API server. */
const MAX_LAG = 3;

/** A topology keeps its own workers in step, and a MachineDeployment its sets. */
function setsOwnVersion(worker: KubeObject): boolean {
  return (
    label(worker, "topology.cluster.x-k8s.io/owned") === undefined && controllerOf(worker)?.kind !== MACHINE_DEPLOYMENT
  );
}

export function checkWorker(change: Change, context: Context): void {
  const worker = context.all || change.touches(WORKER_VERSION) ? change.after : undefined;
  if (!worker || get(worker, WORKER_VERSION) === undefined || !setsOwnVersion(worker)) return;
  const plane = controlPlaneVersionOf(worker, context);
  const [own, limit] = [
    parseVersion(get(worker, WORKER_VERSION)),
    plane && parseVersion(get(plane.object, plane.path)),
  ];
  if (!plane || !own || !limit) {
    context.skip("the version of a worker or of its control plane is unknown");
    return;
  }
  const [ours, theirs, name] = [formatVersion(own), formatVersion(limit), describe(plane.object)];
  const place = { path: WORKER_VERSION, evidence: [plane] };
  if (own[1] > limit[1]) {
    context.report({
      ...place,
      severity: "error",
      message: `No node will come up at ${ours}, because workers cannot be newer than their control plane at ${theirs}`,
      remedy: `upgrade ${name} to v${own[0]}.${own[1]} first`,
    });
    return;
  }
  if (limit[1] - own[1] > MAX_LAG) {
    context.report({
      ...place,
      severity: "warning",
      message: `Workers at ${ours} will trail their control plane at ${theirs} by more than ${MAX_LAG} minor versions, which Kubernetes does not support`,
      remedy: `set the workers' version to ${theirs}`,
    });
    return;
  }
  const running = parseVersion(get(context.changeOf(refOf(plane.object))?.before, plane.path));
  const [controller] = running && own[1] > running[1] ? installed(context, "Cluster API") : [];
  if (controller && predates(controller, [1, 9, 0])) {
    context.report({
      path: WORKER_VERSION,
      severity: "warning",
      message: `Workers at ${ours} may start before the control plane is there, because Cluster API before v1.9 does not hold them back by default`,
      remedy: `upgrade ${name} first, and the workers in a second change`,
      evidence: [plane, versionFact(controller)],
    });
  }
}

/** The workers that trail a minor version too far, and that the change leaves at theirs. */
function workersBehind(minor: number, namespace: string | undefined, context: Context): KubeObject[] {
  return WORKER_KINDS.flatMap((kind) => context.after.list(kind, namespace).items).filter((worker) => {
    const own = parseVersion(get(worker, WORKER_VERSION));
    return (
      own &&
      minor - own[1] > MAX_LAG &&
      setsOwnVersion(worker) &&
      !context.changeOf(refOf(worker))?.touches(WORKER_VERSION)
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
      const plane = controlPlaneVersionOf(worker, context);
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
    evidence: behind.map((object) => ({ object, path: WORKER_VERSION })),
  });
}
