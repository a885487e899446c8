import type { Change, Context, View } from "../api/rule.js";
import { oncePer, unique } from "../base/collections.js";
import { findAll } from "../base/find-all.js";
import { equal, formatPath, get, type PathLike } from "../base/json.js";
import { demandAll, Memo } from "../base/pending.js";
import { withValue } from "../base/with-value.js";
import type { Applier } from "../kube/apply/applier.js";
import { applyChange } from "../kube/apply/apply.js";
import { ABSENT, unknown, valueOf } from "../kube/lookup.js";
import { keyOf, type KubeObject, label, type Ref, refOf } from "../kube/object.js";
import {
  CLASS_TEMPLATES,
  classOf,
  CLUSTER,
  CLUSTER_CLASS,
  inCluster,
  INFRASTRUCTURE_REF,
  MACHINE_DEPLOYMENT,
  MACHINE_POOL,
  ofClass,
  referenceAt,
  referenceIn,
} from "../kube/operators/cluster-api.js";
import { type Fleet, generate, type Generated, type Input } from "../kube/operators/topology/generate.js";
import { type FieldAt, isWorker, type Part, partsOf } from "../kube/operators/topology/parts.js";

/** What the change does to one object that Cluster API generates from a topology. */
export interface GeneratedChange extends Change, Pick<Generated, "part" | "isWhole" | "doubt"> {
  cluster: KubeObject;
  /** It is the MachineDeployment, MachinePool or control plane of its part, and not a provider's object. */
  isOwner: boolean;
  /** A patch that newly fails. */
  failure: Generated["failure"];
  /** The edit in Git that is behind a field. */
  causeOf(path: PathLike | undefined): FieldAt;
}

const MANAGER = "capi-topology";

const CONTROLLER: Applier = {
  ...{ tool: "unknown", applies: "always", ignored: [], prune: true, serverSide: true, selfHeal: true },
  behaviour: {
    ...{ isKnown: true, managers: [MANAGER], advice: { keep: "its entry in the topology" } },
    isSetting: () => false,
    overridesOn: () => ({}),
    ownManagersOf: () => (name) => name === MANAGER,
    recreates: () => false,
  },
};

const WORKERS = {
  machineDeployments: [MACHINE_DEPLOYMENT, "topology.cluster.x-k8s.io/deployment-name"],
  machinePools: [MACHINE_POOL, "topology.cluster.x-k8s.io/pool-name"],
} as const;

const TEMPLATE_REFERENCES =
  "spec.{template.spec,machineTemplate,machineTemplate.spec}.{infrastructureRef,bootstrap.configRef}";

/** The live object that a part stands for. */
export function runningAs(cluster: KubeObject, { role, name }: Part, context: Context): Ref | undefined {
  if (!isWorker(role)) return referenceAt(valueOf(context.live.get(refOf(cluster))), `spec.${role}Ref`);
  const [kind, nameLabel] = WORKERS[role];
  const found = inCluster(context.live.list(kind, cluster.metadata.namespace).items, cluster.metadata.name).find(
    (one) => label(one, nameLabel) === name,
  );
  return found && refOf(found);
}

function generatedOn(
  view: View,
  cluster: KubeObject | undefined,
  context: Context,
  formerClass?: KubeObject,
): Map<string, Generated> {
  const all = new Map<string, Generated>();
  if (!cluster) return all;
  const fleet: Fleet = {
    formerClass,
    get: (ref) => valueOf(view.get(ref)),
    fill: (texts, data) => context.fillTemplates(texts, data),
    nameOf(part, slot) {
      const owner = runningAs(cluster, part, context);
      const field = slot?.name === "bootstrap" ? "spec.template.spec.bootstrap.configRef" : INFRASTRUCTURE_REF;
      const own =
        slot && owner && part.role === "machinePools" ? referenceAt(valueOf(context.live.get(owner)), field) : owner;
      return own?.name ?? [cluster.metadata.name, ...(isWorker(part.role) ? [part.name] : [])].join("-");
    },
  };
  demandAll(partsOf(cluster), (part) => generate(cluster, part, fleet).forEach((one) => all.set(one.id, one)));
  return all;
}

function causeIn(
  was: Generated | undefined,
  is: Generated | undefined,
  cluster: KubeObject,
  path: PathLike | undefined,
  context: Context,
): FieldAt {
  const edited = (side: Generated | undefined, other: Generated | undefined): Input[] =>
    side?.inputs.filter(({ id, value }) => !equal(value, other?.inputs.find((one) => one.id === id)?.value)) ?? [];
  const inputs = was && is ? [...edited(is, was), ...edited(was, is)] : [];
  const field = formatPath(path ?? []);
  const input = inputs.find(({ feeds }) => feeds && field.startsWith(feeds)) ?? inputs[0];
  // Live state may order a list in another way than Git does, or hold defaults that Git has not.
  const { object, path: at } = input?.place ?? { object: cluster, path: (is ?? was)?.part.path ?? [] };
  return { object: context.changeOf(refOf(object))?.object ?? object, path: at };
}

function changeBetween(
  was: Generated | undefined,
  is: Generated | undefined,
  cluster: KubeObject,
  context: Context,
): GeneratedChange[] {
  const generated = is ?? was;
  if (!generated) return [];
  const { object, part, isRotated } = generated;
  const [base, head] = [was?.object, is?.object];
  const isOwner = generated.id === `${part.role}/${part.name}`;
  const found = isRotated ? ABSENT : context.live.get(refOf(object));
  // The made-up names of templates stand in for the live ones, so that only an edit makes them differ.
  const live = findAll(base, TEMPLATE_REFERENCES).reduce(
    (one, { path, value }) => one && withValue(one, path, value),
    valueOf(found),
  );
  const before = isRotated ? undefined : (live ?? base);
  return [
    {
      ...{ ref: refOf(object), object, base, head, before, part, cluster, isOwner, applier: CONTROLLER, deletes: !is },
      ...{ removedWith: undefined, former: undefined, isHeldBack: false, hasOwnNamespace: true, isDeclaredOnce: true },
      type: !is ? "removed" : !was ? "created" : equal(base, head) ? "unchanged" : "modified",
      live: live
        ? { status: "found", value: live }
        : base && !isRotated
          ? unknown("it was not found in live state")
          : found,
      after: head && live?.apiVersion === head.apiVersion ? applyChange(base, head, live, CONTROLLER) : head,
      isWhole: generated.isWhole && was?.isWhole !== false,
      doubt: is?.doubt ?? was?.doubt,
      failure: context.all || was?.failure?.why !== is?.failure?.why ? is?.failure : undefined,
      touches: (...paths) => paths.some((path) => !equal(get(base, path), get(head, path))),
      causeOf: (path) => causeIn(was, is, cluster, path, context),
    },
  ];
}

/** The Clusters with a topology that the change edits, or whose class or templates it edits. */
export function clustersReached(context: Context): KubeObject[] {
  const changes = context.changes.filter(({ ref }) => ref.kind.endsWith(".cluster.x-k8s.io"));
  if (context.all) return context.head.list(CLUSTER).items.filter(classOf);
  const own = changes.flatMap((change) =>
    change.ref.kind === CLUSTER && change.head && classOf(change.head) ? (change.after ?? []) : [],
  );
  if (!changes.some(({ object }) => /^ClusterClass$|Template$/.test(object.kind))) return own;
  const isEdited = (ref: Ref | undefined): boolean => ref !== undefined && context.changeOf(ref) !== undefined;
  const classes = context.after
    .list(CLUSTER_CLASS)
    .items.filter(
      (one) =>
        isEdited(refOf(one)) ||
        findAll(one, CLASS_TEMPLATES).some(({ value }) => isEdited(referenceIn(value, one.metadata.namespace))),
    );
  const users = classes.flatMap((one) => ofClass(context.after.list(CLUSTER).items, keyOf(one)));
  return [...new Map([...users, ...own].map((cluster) => [keyOf(cluster), cluster])).values()];
}

const computed = oncePer<View, Memo<GeneratedChange[]>>(() => new Memo());

/** Every object that a Cluster generates before or after the change. All rules share the answer. */
export function topologyChanges(cluster: KubeObject, context: Context): GeneratedChange[] {
  return computed(context.after).get(keyOf(cluster), () => {
    const old = valueOf(context.before.get(refOf(cluster)));
    const oldClass = classOf(old);
    const sides: Map<string, Generated>[] = [];
    demandAll([0, 1], (side) => {
      sides[side] =
        side === 0
          ? generatedOn(context.before, old, context)
          : generatedOn(context.after, cluster, context, oldClass && valueOf(context.before.get(oldClass)));
    });
    const [was, is] = sides;
    return unique(sides.flatMap((side) => [...side.keys()])).flatMap((id) =>
      changeBetween(was?.get(id), is?.get(id), cluster, context),
    );
  });
}
