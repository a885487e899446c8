import {
  annotation,
  controlPlaneVersionOf,
  formatVersion,
  get,
  getNumber,
  installed,
  parseVersion,
  predates,
  referenceAt,
  REPLICAS,
  rollingEdits,
  WORKER_VERSION,
  type Change,
  type Context,
} from "../../src/rule-kit/index.js";

const SKIPPED = "machineset.cluster.x-k8s.io/skip-preflight-checks";

/** A MachineSet builds no kubeadm Machine whose minor version is not that of its control plane. */
export function checkPreflight(change: Change, context: Context): void {
  if (!change.head || change.type === "unchanged") return;
  const { before, after } = change;
  if (
    !after ||
    referenceAt(after, "spec.template.spec.bootstrap.configRef")?.kind !==
      "KubeadmConfigTemplate.bootstrap.cluster.x-k8s.io"
  )
    return;
  const [was, is] = [before ? getNumber(before, REPLICAS) : 0, getNumber(after, REPLICAS) ?? (before ? undefined : 1)];
  const builds = is !== 0 && ((is ?? 0) > (was ?? Infinity) || rollingEdits(change.base, change.head).length > 0);
  if (!builds || /\b(All|KubeadmVersionSkew)\b/.test(annotation(after, SKIPPED) ?? "")) return;
  const plane = controlPlaneVersionOf(after, context);
  const [own, wanted] = [
    parseVersion(get(after, WORKER_VERSION)),
    plane && parseVersion(get(plane.object, plane.path)),
  ];
  // Workers that are ahead, or beyond what Kubernetes supports, are for version-skew.
  if (!plane || !own || !wanted || own[1] >= wanted[1] || (wanted[1] - own[1] > 3 && change.touches(WORKER_VERSION)))
    return;
  if (predates(installed(context, "Cluster API")[0], [1, 9, 0])) return;
  context.report({
    severity: "warning",
    message: `No Machine will be built at ${formatVersion(own)}, because the KubeadmVersionSkew preflight check wants the minor version of the control plane, ${formatVersion(wanted)}`,
    remedy: `set the version of these workers to ${formatVersion(wanted)}`,
    path: rollingEdits(change.base, change.head)[0] ?? REPLICAS,
    evidence: [plane],
  });
}
