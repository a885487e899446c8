// What Cluster API's webhooks ask of a Cluster and its ClusterClass together.
import {
  type Change,
  classEntry,
  classOf,
  comparable,
  type Context,
  describe,
  findAll,
  get,
  getObjects,
  getString,
  getStrings,
  holdsUnresolved,
  isObject,
  isWorker,
  type Json,
  type KubeObject,
  partsOf,
  type Path,
  refKey,
  type Role,
  slotsOf,
  valueOf,
  WORKER_LISTS,
} from "../../src/rule-kit/index.js";

/** Something that a Cluster asks for and a class lacks. */
export interface Misfit {
  /** Follows "has no". */
  lacks: string;
  inCluster: Path;
  inClass: Path;
}

const HEALTH_CHECK = "{healthCheck,machineHealthCheck}";

export function misfitsOf(cluster: KubeObject, clusterClass: KubeObject): Misfit[] {
  const version = comparable(get(cluster, "spec.topology.version"), undefined);
  const listed = getStrings(clusterClass, "spec.kubernetesVersions");
  const isListed =
    typeof version !== "string" ||
    listed.length === 0 ||
    listed.includes(version) ||
    holdsUnresolved([version, listed]);
  const ofParts = partsOf(cluster).flatMap(({ role, name, item, path }): Misfit[] => {
    const entry = classEntry(clusterClass, role, item.class);
    if (!entry) {
      const isKnown =
        isWorker(role) &&
        !holdsUnresolved([
          item.class ?? "",
          ...findAll(clusterClass, "spec.workers.*.*.class").map(({ value }) => value),
        ]);
      return isKnown
        ? [
            {
              lacks: `worker class ${getString(item, "class") ?? ""}`,
              inCluster: [...path, "class"],
              inClass: ["spec", "workers", role],
            },
          ]
        : [];
    }
    const [own] = findAll(item, HEALTH_CHECK);
    if (!own || !isObject(own.value)) return [];
    const place = { inCluster: [...path, ...own.path], inClass: entry.path };
    const { enabled, enable, ...definition } = own.value;
    if (Object.keys(definition).length > 0) {
      return role === "controlPlane" && !entry.item.machineInfrastructure
        ? [{ lacks: "machineInfrastructure, so its control plane can have no health check", ...place }]
        : [];
    }
    return (enabled ?? enable) === true && findAll(entry.item, HEALTH_CHECK).length === 0
      ? [{ lacks: `health check for ${name}`, ...place }]
      : [];
  });
  return isListed
    ? ofParts
    : [
        {
          lacks: `${version} in kubernetesVersions`,
          inCluster: ["spec", "topology", "version"],
          inClass: ["spec", "kubernetesVersions"],
        },
        ...ofParts,
      ];
}

/** The infrastructure and control plane that a class gives cannot change their kind. */
export function kindChanges(was: KubeObject, is: KubeObject): { path: Path; says: string }[] {
  const roles: [Role, Json | undefined][] = [
    ["infrastructure", undefined],
    ["controlPlane", undefined],
    ...WORKER_LISTS.flatMap((role) =>
      getObjects(is, ["spec", "workers", role]).map((item): [Role, Json | undefined] => [role, item.class]),
    ),
  ];
  return roles.flatMap(([role, name]) => {
    const [old, next] = [classEntry(was, role, name), classEntry(is, role, name)];
    if (!old || !next) return [];
    const [oldSlots, slots] = [slotsOf(was, role, old), slotsOf(is, role, next)];
    return (["controlPlane", "infrastructure"] as const).flatMap((slot) => {
      const [from, to] = [oldSlots, slots].map((some) => some.find((one) => one.name === slot));
      if (from?.ref.kind === to?.ref.kind || holdsUnresolved([old.item, next.item])) return [];
      return {
        path: to?.path ?? next.path,
        says: `${from?.ref.kind ?? "no template"} cannot become ${to?.ref.kind ?? "no template"}`,
      };
    });
  });
}

/** Appliers send classes before the Clusters that use them, so a Cluster meets the class as the change leaves it. */
export function checkClusterAgainstClass(change: Change, context: Context): void {
  const ref = classOf(change.head);
  const { after: cluster, before } = ref && (context.all || change.touches("spec.topology")) ? change : {};
  if (!ref || !cluster) return;
  const clusterClass = valueOf(context.after.get(ref));
  if (!clusterClass) {
    context.skip("a Cluster's ClusterClass is unknown");
    return;
  }
  const oldRef = classOf(before);
  const isRebased = oldRef !== undefined && refKey(oldRef) !== refKey(ref);
  const standing =
    before && !isRebased && !context.all ? misfitsOf(before, clusterClass).map(({ lacks }) => lacks) : [];
  for (const { lacks, inCluster } of misfitsOf(cluster, clusterClass)) {
    // A step to a version that is not listed is for version-skew.
    if (standing.includes(lacks) || (inCluster.at(-1) === "version" && before && change.touches(inCluster))) continue;
    context.report({
      severity: "error",
      message: `Cluster API will refuse this Cluster: ${describe(clusterClass)} has no ${lacks}`,
      remedy: "use what the class has",
      path: inCluster,
      key: lacks,
    });
  }
  const oldClass = isRebased ? valueOf(context.before.get(oldRef)) : undefined;
  for (const { says } of oldClass ? kindChanges(oldClass, clusterClass) : []) {
    context.report({
      severity: "error",
      message: `Cluster API will refuse the move to ${describe(clusterClass)}: ${says}`,
      remedy: "move to a class with the same kinds of templates",
      path: "spec.topology",
      key: says,
    });
  }
}
