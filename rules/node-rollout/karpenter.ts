import {
  describe,
  equal,
  finderBy,
  formatSelector,
  get,
  getList,
  getNumber,
  getString,
  label,
  labelsOf,
  listOf,
  meets,
  NODE_CLAIM,
  NODE_POOL,
  NODE_POOL_LABEL,
  refOf,
  REQUIREMENTS,
  total,
  unique,
  type Change,
  type Context,
  type KubeObject,
} from "../../src/rule-kit/index.js";
import { driftedKeys, narrowed, templateEdit } from "./drift.js";
import type { Rollout } from "./rollout.js";

const EC2_NODE_CLASS = "EC2NodeClass.karpenter.k8s.aws";
export const NODE_CLASSES = [EC2_NODE_CLASS, "AKSNodeClass.karpenter.azure.com", "NodeClass.eks.amazonaws.com"];

const METADATA_DEFAULTS = {
  httpEndpoint: "enabled",
  httpProtocolIPv6: "disabled",
  httpPutResponseHopLimit: 1,
  httpTokens: "required",
};
/** These drift a node only if they come to select other things than it has. */
const LOOKED_UP = ["subnetSelectorTerms", "securityGroupSelectorTerms", "capacityReservationSelectorTerms"];

const NODE_CLASS_REF = "spec.template.spec.nodeClassRef";

const byPool = finderBy((member: KubeObject) => label(member, NODE_POOL_LABEL));
const byClassName = finderBy((pool: KubeObject) => getString(pool, `${NODE_CLASS_REF}.name`));

/** A pool's NodeClaims or, failing those, its Nodes. Undefined where they are unknown. */
function membersOf(pool: KubeObject, context: Context): readonly KubeObject[] | undefined {
  for (const kind of [NODE_CLAIM, "Node"]) {
    const { items, incomplete } = context.live.list(kind);
    const members = byPool(items, pool.metadata.name);
    if (members.length > 0 || (kind === "Node" && !incomplete)) return members;
  }
  return undefined;
}

const nameOf = (member: KubeObject): string[] =>
  member.kind === "Node" ? [member.metadata.name] : [getString(member, "status.nodeName") ?? []].flat();

function wholePools(pools: KubeObject[], path: string, context: Context): Rollout {
  const members = pools.map((pool) => membersOf(pool, context));
  const grace = "spec.template.spec.terminationGracePeriod";
  // A NodeClaim keeps the grace period that it was made with.
  const made = pools.map((pool) => context.changeOf(refOf(pool))?.before ?? pool);
  return {
    path,
    subject: listOf(pools.map(describe)),
    members: members.flatMap((some) => some ?? []),
    count: total(pools.map((pool, index) => members[index]?.length ?? getNumber(pool, "status.nodes"))),
    nodes: members.flatMap((some) => some?.flatMap(nameOf) ?? []),
    nodePools: pools,
    deadline: made[0] && made.every((pool) => get(pool, grace)) ? { object: made[0], path: grace } : undefined,
  };
}

export function nodePoolRollouts(change: Change, context: Context): Rollout[] {
  const { before, after } = change.touches("spec.template") ? change : {};
  if (!before || !after) return [];
  const path = templateEdit(change.base, change.head);
  if (path && templateEdit(before, after)) return [wholePools([after], path, context)];
  const requirements = narrowed(change.base, change.head);
  if (requirements.length === 0) return [];
  const edit = `the requirement on ${listOf(unique(requirements.map(({ key }) => key)))}`;
  const rollout = { ...wholePools([after], REQUIREMENTS, context), edit };
  const members = membersOf(after, context);
  if (!members) return [{ ...rollout, condition: `they miss ${formatSelector(requirements)}` }];
  const drifted = members.filter((member) => !requirements.every((one) => meets(one, labelsOf(member))));
  return [{ ...rollout, count: drifted.length, nodes: drifted.flatMap(nameOf) }];
}

function classEdit(
  { ref }: Change,
  was: KubeObject | undefined,
  is: KubeObject | undefined,
): Pick<Rollout, "condition"> & { key: string | undefined } {
  if (ref.kind !== EC2_NODE_CLASS)
    return { key: driftedKeys(was, is, "spec")[0], condition: "the provider counts this field as drift" };
  const subnets = (object: KubeObject | undefined): ReturnType<typeof getList> =>
    getList(object, "spec.subnetSelectorTerms");
  const keepsSubnets = subnets(was).every((term) => subnets(is).some((other) => equal(term, other)));
  const keys = driftedKeys(was, is, "spec").filter((key) =>
    key === "metadataOptions"
      ? driftedKeys(was, is, "spec.metadataOptions", METADATA_DEFAULTS).length > 0
      : key !== "ipPrefixCount" && !(key === "subnetSelectorTerms" && keepsSubnets),
  );
  const sure = keys.find((key) => !LOOKED_UP.includes(key));
  return sure ? { key: sure } : { key: keys[0], condition: "the new terms select other resources than they use" };
}

export function nodeClassRollouts(change: Change, context: Context): Rollout[] {
  const { key, condition } = classEdit(change, change.base, change.head);
  if (key === undefined || !change.before || classEdit(change, change.before, change.after).key === undefined)
    return [];
  const { kind, metadata } = change.object;
  const { items, incomplete } = context.after.list(NODE_POOL);
  const users = byClassName(items, metadata.name).filter(
    (pool) => (get(pool, `${NODE_CLASS_REF}.kind`) ?? kind) === kind,
  );
  const path = `spec.${key}`;
  if (users.length === 0 && incomplete) {
    return [
      { path, subject: `the NodePools that use ${describe(change.object)}`, count: undefined, nodes: [], condition },
    ];
  }
  // A pool that is new has no nodes, and one that drifts by its own edit has its own finding.
  const pools = users.filter((pool) => {
    const own = context.changeOf(refOf(pool));
    return !own || (own.before && !templateEdit(own.base, own.head));
  });
  return [{ ...wholePools(pools, path, context), condition }];
}
