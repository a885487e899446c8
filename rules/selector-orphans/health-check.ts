import {
  type Change,
  CLUSTER_NAME_LABEL,
  clusterNameOf,
  type Context,
  controllerOf,
  describe,
  finderBy,
  get,
  getString,
  holdsUnresolved,
  isUnresolved,
  type JsonObject,
  keyOf,
  KUBEADM_CONTROL_PLANE,
  type KubeObject,
  LabelIndex,
  labelsOf,
  listOf,
  MACHINE,
  MACHINE_DEPLOYMENT,
  MACHINE_HEALTH_CHECK,
  MACHINE_SET,
  machineLabelsOf,
  machinesOf,
  oncePer,
  parseSelector,
  refOf,
  type Selector,
  SelectorIndex,
  templateLabelsPath,
} from "../../src/rule-kit/index.js";
import { missedBy, SELECTOR } from "./admitted.js";

/** A live Machine, or an owner in place of Machines that cannot be seen. */
interface Member {
  object: KubeObject;
  owner: KubeObject | undefined;
  before: JsonObject;
  after: JsonObject;
}

function membersOf(owner: KubeObject, context: Context): Member[] {
  const change = context.changeOf(refOf(owner));
  if (change && !change.after) return [];
  const [before, after] = [machineLabelsOf(owner), machineLabelsOf(change?.after ?? owner)];
  const machines = machinesOf(owner, context);
  if (machines.length === 0) {
    return context.live.list(MACHINE, owner.metadata.namespace).incomplete
      ? [{ object: owner, owner, before, after }]
      : [];
  }
  // The controllers carry an edit of the template's labels over to running Machines.
  const isEdited = (key: string): boolean => before[key] !== after[key];
  return machines.map((object) => {
    const kept = Object.entries(labelsOf(object)).filter(([key]) => !isEdited(key));
    const edited = Object.entries(after).filter(([key]) => isEdited(key));
    return { object, owner, before: labelsOf(object), after: Object.fromEntries([...kept, ...edited]) };
  });
}

function membersIn(namespace: string | undefined, context: Context): Member[] {
  return context.memo(`members in ${namespace ?? ""}`, () => {
    const owned = [MACHINE_DEPLOYMENT, MACHINE_SET, KUBEADM_CONTROL_PLANE]
      .flatMap((kind) => context.before.list(kind, namespace).items)
      .filter((owner) => controllerOf(owner)?.kind !== MACHINE_DEPLOYMENT)
      .flatMap((owner) => membersOf(owner, context));
    const seen = new Set(owned.map(({ object }) => object));
    const others = context.live.list(MACHINE, namespace).items.filter((machine) => !seen.has(machine));
    return [
      ...owned,
      ...others.map((object) => ({ object, owner: undefined, before: labelsOf(object), after: labelsOf(object) })),
    ];
  });
}

const selectorOf = (check: KubeObject): Selector => parseSelector(get(check, SELECTOR));
const inCluster = finderBy(({ object }: Member) => clusterNameOf(object));
const byOwner = finderBy(({ owner }: Member) => owner && keyOf(owner));
const memberIndex = oncePer((members: readonly Member[]) => new LabelIndex(members, ({ after }) => after));
const checkIndex = oncePer((checks: readonly KubeObject[]) => new SelectorIndex(checks, selectorOf));

/** Those of the members that a health check newly covers. */
function gainedBy(was: KubeObject, is: KubeObject, members: readonly Member[]): Member[] {
  const old = selectorOf(was);
  if (old.length === 0 || holdsUnresolved(get(is, SELECTOR))) return [];
  return memberIndex(inCluster(members, clusterNameOf(is)))
    .select(selectorOf(is))
    .filter(({ before }) => missedBy(old, before).length > 0);
}

function reportGain(check: KubeObject, gained: Member[], path: string, context: Context): void {
  if (gained.length === 0) return;
  const names = gained.map(({ object, owner }) =>
    object === owner ? `the Machines of ${describe(object)}` : `Machine ${object.metadata.name}`,
  );
  context.report({
    severity: "warning",
    message: `${describe(check)} will newly cover ${listOf(names)}, and replace any that fails its checks`,
    remedy: "narrow the selector, unless those Machines may be remediated",
    path,
    key: keyOf(check),
    evidence: [{ object: check, path: SELECTOR }],
  });
}

function refusalOf(check: KubeObject): string | undefined {
  if (isUnresolved(get(check, SELECTOR)) || isUnresolved(get(check, `${SELECTOR}.matchLabels`))) return undefined;
  if (selectorOf(check).length === 0) return "its selector is empty";
  const named = getString(check, ["spec", "selector", "matchLabels", CLUSTER_NAME_LABEL]);
  const own = getString(check, "spec.clusterName");
  if (named === undefined || own === undefined || named === own || [named, own].some(isUnresolved)) return undefined;
  return `its selector names cluster ${named} while it belongs to ${own}`;
}

export function checkHealthCheck(change: Change, context: Context): void {
  if (!context.all && !change.touches(SELECTOR, "spec.clusterName")) return;
  const { before, after } = change;
  const refusal = change.head && refusalOf(change.head);
  if (refusal) {
    context.report({
      severity: "error",
      message: `Cluster API will refuse this MachineHealthCheck, because ${refusal}`,
      remedy: `select Machines of its own cluster, such as by cluster.x-k8s.io/deployment-name`,
      path: SELECTOR,
    });
  } else if (before && after && change.touches(SELECTOR)) {
    reportGain(after, gainedBy(before, after, membersIn(change.ref.namespace, context)), SELECTOR, context);
  }
}

/** Reports health checks that gain an owner's Machines because the change relabels them. */
export function checkRelabelling(change: Change, context: Context): void {
  const path = templateLabelsPath(change.object);
  if (change.type !== "modified" || !change.touches(path)) return;
  const { items: checks } = context.after.list(MACHINE_HEALTH_CHECK, change.ref.namespace);
  if (checks.length === 0) return;
  const members = byOwner(membersIn(change.ref.namespace, context), keyOf(change.object));
  for (const check of checkIndex(checks).matching(members.map(({ after }) => after))) {
    if (context.changeOf(refOf(check))?.touches(SELECTOR)) continue;
    reportGain(check, gainedBy(check, check, members), path, context);
  }
}
