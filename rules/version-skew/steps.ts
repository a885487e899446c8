import {
  annotation,
  AWS_MANAGED_CONTROL_PLANE,
  type Change,
  classOf,
  CLUSTER,
  type Context,
  describe,
  describeRef,
  type Fact,
  findAll,
  formatVersion,
  get,
  getString,
  getStrings,
  type GroupKind,
  installed,
  isOlder,
  KUBEADM_CONTROL_PLANE,
  type KubeObject,
  machinesOf,
  parseVersion,
  partsOf,
  predates,
  runningAs,
  valueOf,
  type Version,
  versionFact,
  type Violation,
} from "../../src/rule-kit/index.js";

interface ControlPlane {
  path: string;
  /** Whether it gets to a version several minors ahead by itself. A topology does if its class says how. */
  chains: boolean | "by class";
  /** The smallest step back that is refused. Any other minor step back is admitted, and unsupported. */
  refusesBack?: "patch" | "minor";
}

export const CONTROL_PLANES: Readonly<Record<GroupKind, ControlPlane>> = {
  [KUBEADM_CONTROL_PLANE]: { path: "spec.version", chains: false },
  [AWS_MANAGED_CONTROL_PLANE]: { path: "spec.version", chains: true, refusesBack: "minor" },
  [CLUSTER]: { path: "spec.topology.version", chains: "by class", refusesBack: "patch" },
};

const UNCHECKED = "unsafe.topology.cluster.x-k8s.io/disable-update-version-check";

interface Step {
  object: KubeObject;
  from: Version;
  to: Version;
}

type Verdict = Pick<Violation, "severity" | "message" | "remedy" | "evidence">;

const minorAfter = ([major, minor]: Version): string => `v${major}.${minor + 1}`;

function stepBack({ object, from, to }: Step, { refusesBack }: ControlPlane): Verdict | undefined {
  const isUnchecked = annotation(object, UNCHECKED) !== undefined;
  if (to[1] === from[1] && (refusesBack !== "patch" || isUnchecked)) return undefined;
  const step = `from ${formatVersion(from)} back to ${formatVersion(to)}`;
  return {
    severity: isUnchecked ? "warning" : "error",
    message:
      refusesBack && !isUnchecked
        ? `The webhook will refuse to take ${describe(object)} ${step}`
        : `The control plane will be rolled ${step}, which Kubernetes does not support once the newer version has run`,
    remedy: `stay at ${formatVersion(from)}`,
  };
}

function skip({ from, to }: Step, unless = "", evidence: Fact[] = []): Verdict {
  return {
    severity: unless ? "warning" : "error",
    message: `Cluster API will refuse to take the control plane from ${formatVersion(from)} to ${formatVersion(to)}, which skips a minor version${unless}`,
    remedy: `upgrade to ${minorAfter(from)} first, and wait for each step to finish`,
    evidence,
  };
}

/** From Cluster API v1.12, a ClusterClass can list the versions to go through, or name an extension that does. */
function stepByClass(step: Step, context: Context): Verdict | undefined {
  const { object, from, to } = step;
  const skips = to[1] - from[1] > 1;
  const ref = classOf(object);
  const [controller] = skips ? installed(context, "Cluster API") : [];
  if (controller && predates(controller, [1, 12, 0])) return skip(step, "", [versionFact(controller)]);
  const lookup = ref && context.after.get(ref);
  if (ref && lookup?.status === "unknown") {
    return skips ? skip(step, `, unless ${describeRef(ref)}, which is unknown, sets up chained upgrades`) : undefined;
  }
  const clusterClass = lookup?.status === "found" ? lookup.value : undefined;
  const listed = getStrings(clusterClass, "spec.kubernetesVersions");
  if (!clusterClass || listed.length === 0) {
    return skips && !get(clusterClass, "spec.upgrade.external.generateUpgradePlanExtension") ? skip(step) : undefined;
  }
  if (listed.some((text) => formatVersion(parseVersion(text) ?? to) === formatVersion(to))) return undefined;
  return {
    severity: "error",
    message: `Cluster API will refuse ${formatVersion(to)}, because ${describe(clusterClass)} does not list it`,
    remedy: `add ${formatVersion(to)} to spec.kubernetesVersions of ${describe(clusterClass)}`,
    evidence: [{ object: clusterClass, path: "spec.kubernetesVersions" }],
  };
}

/** The webhook takes a new version only once everything runs the last one. */
function unfinishedUpgrade({ object, from, to }: Step, context: Context): Verdict | undefined {
  if (!context.hasLive || !isOlder(from, to) || annotation(object, UNCHECKED) !== undefined) return undefined;
  const running = partsOf(object).flatMap((part) => {
    const ref = part.role === "infrastructure" ? undefined : runningAs(object, part, context);
    const owner = ref && valueOf(context.live.get(ref));
    return owner ? [owner, ...machinesOf(owner, context)] : [];
  });
  const behind = running.flatMap((one) =>
    findAll(one, "{spec.version,status.version,spec.template.spec.version}")
      // A managed control plane gives no patch number.
      .filter(({ value }) =>
        isOlder(
          parseVersion(value) ?? from,
          typeof value === "string" && /^v?\d+\.\d+$/.test(value) ? [from[0], from[1], 0] : from,
        ),
      )
      .map(({ path }) => ({ object: one, path })),
  );
  if (behind.length === 0) return undefined;
  return {
    severity: "error",
    message: `Cluster API will refuse a new version while the upgrade to ${formatVersion(from)} is unfinished`,
    remedy: `merge once the control plane and all workers run ${formatVersion(from)}`,
    evidence: behind.slice(0, 3),
  };
}

/** An upgrade that is still under way leaves members at an older version than the spec has. */
function outrunsMembers({ to }: Step, before: KubeObject): Verdict | undefined {
  const oldest = parseVersion(getString(before, "status.version"));
  if (!oldest || to[1] - oldest[1] < 2) return undefined;
  return {
    severity: "warning",
    message: `Members that still run ${formatVersion(oldest)} will skip a minor version if this lands before their upgrade ends`,
    remedy: `merge once status.version has reached ${minorAfter(oldest)}`,
    evidence: [{ object: before, path: "status.version" }],
  };
}

function verdictOn(step: Step, before: KubeObject, plane: ControlPlane, context: Context): Verdict | undefined {
  if (isOlder(step.to, step.from)) return stepBack(step, plane);
  if (plane.chains === "by class") return stepByClass(step, context) ?? unfinishedUpgrade(step, context);
  if (plane.chains) return undefined;
  return step.to[1] - step.from[1] > 1 ? skip(step) : outrunsMembers(step, before);
}

/** Reports a step that the control plane cannot take, and says whether there was one. */
export function checkStep(change: Change, plane: ControlPlane, context: Context): boolean {
  const { path } = plane;
  const { before, after } = change;
  if (!before || !after || get(before, path) === undefined || get(after, path) === undefined) return false;
  const [from, to] = [before, after].map((side) => parseVersion(get(side, path)));
  if (!from || !to) {
    context.skip("a Kubernetes version cannot be read");
    return false;
  }
  const verdict = verdictOn({ object: after, from, to }, before, plane, context);
  if (verdict) context.report({ ...verdict, path, evidence: [{ object: before, path }, ...(verdict.evidence ?? [])] });
  return verdict !== undefined;
}
