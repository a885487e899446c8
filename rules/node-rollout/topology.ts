import {
  describe,
  formatPath,
  get,
  groupBy,
  isPaused,
  keyOf,
  listOf,
  topologyChanges,
  total,
  unique,
  withGenerated,
  type Context,
  type GeneratedChange,
  type KubeObject,
} from "../../src/rule-kit/index.js";
import { controlPlaneRollouts, providerPoolRollouts, workerRollouts } from "./cluster-api.js";
import type { Rollout } from "./rollout.js";

function rolloutsOf(change: GeneratedChange, context: Context): Rollout[] {
  if (change.type !== "modified" || !change.before || change.failure) return [];
  if (!change.isOwner) return providerPoolRollouts(change, context);
  if (change.part.role !== "controlPlane") return workerRollouts(change, context);
  const hasMachines =
    get(change.before, "spec.replicas") !== undefined || get(change.before, "spec.machineTemplate") !== undefined;
  const isAssumed = change.doubt !== undefined && get(change.before, "spec.replicas") === undefined;
  return hasMachines && !isAssumed ? controlPlaneRollouts(change, context) : [];
}

/** One rollout for each edit, over all the parts of a Cluster that it reaches. */
export function topologyRollouts(cluster: KubeObject, context: Context): Rollout[] {
  const changes = topologyChanges(cluster, context);
  const inner = withGenerated(context, changes);
  const all = changes.flatMap((change) =>
    rolloutsOf(change, inner).map((rollout) => {
      const isByTemplate = /Ref$|kubeadmConfigSpec$/.test(formatPath(rollout.path));
      const unsure = isByTemplate && change.doubt ? `the edit alters their templates (${change.doubt})` : undefined;
      return {
        ...rollout,
        ...change.causeOf(rollout.path),
        part: change.part.name,
        condition: isPaused(cluster) ? "it is unpaused" : (rollout.condition ?? unsure),
      };
    }),
  );
  const byEdit = groupBy(
    all.filter(({ count }) => count !== 0),
    ({ object, path, condition = "" }) => `${keyOf(object)} ${formatPath(path)} ${condition}`,
  );
  return [...byEdit.values()].flatMap((same) => {
    const [first] = same;
    const parts = listOf(unique(same.map(({ part }) => part)));
    return first
      ? {
          ...first,
          subject: `${parts} in ${describe(cluster)}`,
          count: total(same.map(({ count }) => count)),
          nodes: same.flatMap(({ nodes }) => nodes),
          deadline: same.every(({ deadline }) => deadline) ? first.deadline : undefined,
          cluster,
          key: `${keyOf(cluster)} ${parts}`,
        }
      : [];
  });
}
