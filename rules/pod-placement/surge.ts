// Rollouts that wait for a new pod, which waits for something that an old pod holds.
import {
  type Change,
  CLAIM,
  type Context,
  describe,
  findAll,
  getNumber,
  getObjects,
  getString,
  getStrings,
  type Json,
  type KubeObject,
  label,
  labelsOf,
  matches,
  paceOf,
  parseSelector,
  podSpecOf,
  podTemplateOf,
  REPLICAS,
  STORAGE_CLASS,
  unique,
  valueOf,
  type Violation,
} from "../../src/rule-kit/index.js";

const HOSTNAME = "kubernetes.io/hostname";
const ANTI_AFFINITY = "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution";

const replicasOf = (workload: KubeObject): number => getNumber(workload, REPLICAS) ?? 1;

/** Not Recreate, which the server refuses while the default rollingUpdate stays on the object. */
function stopFirst({ kind }: KubeObject): Pick<Violation, "remedy" | "fix"> {
  const at = ["spec", kind === "DaemonSet" ? "updateStrategy" : "strategy", "rollingUpdate"];
  const edits = Object.entries({ maxSurge: 0, maxUnavailable: 1 }).map(([field, set]) => ({
    path: [...at, field],
    set,
  }));
  return { remedy: "set maxSurge to 0 and maxUnavailable to 1", fix: { safe: false, edits } };
}

function waitsForSurge(workload: KubeObject): boolean {
  const pace = paceOf(workload, replicasOf(workload));
  return pace !== undefined && pace.surge > 0n && (pace.unavailable === 0n || workload.kind === "DaemonSet");
}

/** The topology keys in whose domains no two of a workload's pods may run. */
function exclusions(workload: KubeObject): { key: string; why: string; isAcrossRevisions: boolean }[] {
  const spec = podSpecOf(workload);
  const ports = findAll(
    spec,
    `containers.*.ports.*.{hostPort${spec?.hostNetwork === true ? ",containerPort" : ""}}`,
  ).filter(({ value }) => value);
  const terms = getObjects(spec, ANTI_AFFINITY).filter(
    (term) =>
      term.labelSelector &&
      !term.namespaces &&
      !term.namespaceSelector &&
      matches(parseSelector(term.labelSelector), labelsOf(podTemplateOf(workload))),
  );
  return [
    ...ports
      .slice(0, 1)
      .map(({ value }) => ({ key: HOSTNAME, why: `host port ${JSON.stringify(value)}`, isAcrossRevisions: true })),
    ...terms.map((term) => ({
      key: getString(term, "topologyKey") ?? "",
      why: "its anti-affinity",
      isAcrossRevisions: !term.matchLabelKeys,
    })),
  ];
}

/** `fitting` gives the hosts that its pods fit. */
export function crowding(
  workload: KubeObject,
  fitting: () => readonly KubeObject[],
  rolls: boolean,
): Violation | undefined {
  const surges = rolls && waitsForSurge(workload);
  for (const { key, why, isAcrossRevisions } of exclusions(workload)) {
    const stuck: Violation = {
      severity: "warning",
      message: `The rollout of ${describe(workload)} will not finish, because ${why} leaves the extra pod no place beside the old ones`,
      ...stopFirst(workload),
      path: "spec",
      key: "surge",
    };
    if (workload.kind === "DaemonSet") return surges && isAcrossRevisions ? stuck : undefined;
    const hosts = fitting();
    if (
      hosts.length === 0 ||
      hosts.some((host) => host.kind !== "Node" || (key !== HOSTNAME && label(host, key) === undefined))
    )
      continue;
    const places = unique(hosts.map((host) => label(host, key) ?? host.metadata.name)).length;
    if (replicasOf(workload) > places) {
      const message = `Only ${places} of the ${replicasOf(workload)} pods of ${describe(workload)} will be placed, because ${why} allows one for each ${key}`;
      return {
        severity: "warning",
        message,
        remedy: `lower replicas to ${places}`,
        path: "spec",
        key: `${replicasOf(workload)} replicas`,
      };
    }
    if (surges && isAcrossRevisions && replicasOf(workload) === places) return stuck;
  }
  return undefined;
}

/** Provisioners whose volumes need no attaching, or tie their pods to one node. */
const NEVER_ATTACHED = /local|hostpath|nfs|efs|smb|cephfs|file|topolvm|lvm|zfs|no-provisioner/i;

function isAttached(claim: KubeObject, context: Context): boolean {
  const name = getString(claim, "spec.storageClassName");
  const storageClass = name ? valueOf(context.after.get({ kind: STORAGE_CLASS, name })) : undefined;
  return !NEVER_ATTACHED.test(getString(storageClass, "provisioner") ?? name ?? "");
}

/** A disk that the old pod holds. Without nodes in sight, that is said only where the change brings the strategy. */
export function heldDisk(
  change: Change,
  workload: KubeObject,
  fitting: () => readonly KubeObject[],
  context: Context,
): Violation | undefined {
  const { before } = change;
  const spec = podSpecOf(workload);
  if (!before || workload.kind !== "Deployment" || !waitsForSurge(workload) || replicasOf(workload) !== 1)
    return undefined;
  const claimsIn = (one: KubeObject): Json[] =>
    findAll(podSpecOf(one), "volumes.*.persistentVolumeClaim.claimName").map(({ value }) => value);
  const kept = claimsIn(workload).filter((one) => claimsIn(before).includes(one));
  if (kept.length === 0) return undefined;
  const hosts = fitting();
  const isPinned =
    hosts.length === 1
      ? hosts[0]?.kind === "Node"
      : findAll(spec, "{nodeName,affinity.podAffinity}").length > 0 ||
        JSON.stringify(spec?.nodeSelector ?? "").includes(HOSTNAME);
  const mayMove = !isPinned && (!waitsForSurge(before) || (context.hasLive && hosts.length > 0));
  for (const name of kept) {
    const claim =
      typeof name === "string"
        ? valueOf(context.after.get({ kind: CLAIM, namespace: change.ref.namespace, name }))
        : undefined;
    const mode = getStrings(claim, "spec.accessModes").join();
    if (!claim || !(mode === "ReadWriteOncePod" || (mode === "ReadWriteOnce" && mayMove && isAttached(claim, context))))
      continue;
    return {
      severity: "warning",
      message: `The rollout of ${describe(workload)} will hang${mode === "ReadWriteOnce" ? " if the new pod lands on another node" : ""}, because the old pod holds the ${mode} claim ${claim.metadata.name} until the new one is ready`,
      ...stopFirst(workload),
      path: "spec",
      key: "disk",
    };
  }
  return undefined;
}
