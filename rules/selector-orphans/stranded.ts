import {
  type Change,
  type Context,
  controlledBy,
  type Controller,
  controllerOf,
  describe,
  type Fact,
  formatSelector,
  get,
  groupBy,
  installed,
  type KubeObject,
  listOf,
  MACHINE,
  MACHINE_DEPLOYMENT,
  MACHINE_SET,
  machineLabelsOf,
  machinesOf,
  nameLabelOf,
  predates,
  rollingEdits,
  type Selector,
  unique,
  versionFact,
  type Violation,
} from "../../src/rule-kit/index.js";
import { admitted, admittedLabels, missedBy, SELECTOR, TEMPLATE_LABELS } from "./admitted.js";

/** A live Machine that the selector misses or, where Machines cannot be seen, the template that they came from. */
interface Loss {
  object: KubeObject;
  missed: Selector;
}

const isMachine = ({ object }: Loss): boolean => object.kind === "Machine";

/** Owners whose Machines are out of sight, so that their templates must speak for them. */
function standIns(owner: KubeObject, machines: KubeObject[], context: Context): KubeObject[] {
  if (!context.live.list(MACHINE, owner.metadata.namespace).incomplete) return [];
  const sets = owner.kind === "MachineDeployment" ? controlledBy(owner, MACHINE_SET, context) : [];
  const unseen =
    sets.length > 0
      ? sets.filter((set) => controlledBy(set, MACHINE, context).length === 0)
      : machines.length === 0
        ? [owner]
        : [];
  return unseen.filter((one) => (get(one, "status.replicas") ?? get(one, "spec.replicas")) !== 0);
}

/** Machines that the old selector missed already are not the change's doing. */
function lossesOf(before: KubeObject, selector: Selector, context: Context): Loss[] {
  const machines = machinesOf(before, context);
  const old = context.all ? [] : admitted(before).selector;
  return [
    ...machines.map((object) => ({ object, labels: admittedLabels(object) })),
    ...standIns(before, machines, context).map((object) => ({
      object,
      labels: { ...nameLabelOf(before), ...machineLabelsOf(object) },
    })),
  ]
    .map(({ object, labels }) => ({
      object,
      missed: missedBy(old, labels).length > 0 ? [] : missedBy(selector, labels),
    }))
    .filter(({ missed }) => missed.length > 0);
}

function nameLosses(losses: Loss[]): string {
  const bySet = groupBy(losses.filter(isMachine), ({ object }) => controllerOf(object)?.name);
  return listOf([
    ...[...bySet].map(([set, machines]) => {
      const names = listOf(machines.map(({ object }) => object.metadata.name));
      return `${machines.length === 1 ? "Machine" : "Machines"} ${names}${set === undefined ? "" : ` of MachineSet ${set}`}`;
    }),
    ...losses.filter((loss) => !isMachine(loss)).map(({ object }) => `the running Machines of ${describe(object)}`),
  ]);
}

type Effect = Pick<Violation, "severity"> & { result: string };

const STRANDED: Effect = {
  severity: "error",
  result: "they will keep running, unmanaged, while replacements are built",
};
const DRAINED: Effect = {
  severity: "error",
  result: "they will all be drained at once when the rollout deletes their MachineSet, whatever the strategy",
};
const ROLLED: Effect = { severity: "info", result: "this version of Cluster API replaces them in an ordinary rollout" };

function effectUnder(controller: Controller | undefined, change: Change): Effect {
  if (predates(controller, [0, 2, 2])) return { severity: "error", result: "their MachineSet will never scale down" };
  if (predates(controller, [1, 4, 0])) return ROLLED;
  if (change.ref.kind !== MACHINE_DEPLOYMENT || rollingEdits(change.base, change.head).length === 0) return STRANDED;
  return predates(controller, [1, 12, 0]) ? ROLLED : DRAINED;
}

function migration(before: KubeObject, missed: Selector): string {
  const old = admitted(before).selector;
  const changed = missed.filter(({ key }) => old.some((requirement) => requirement.key === key)).map(({ key }) => key);
  const labels = formatSelector(missed);
  const first = changed.length > 0 ? `drop ${listOf(changed)} from the selector` : "leave the selector as it was";
  return `${first} until every Machine has ${labels} from the template`;
}

/** Reports the Machines that an owner's new selector no longer finds. */
export function checkStranded(change: Change, owner: KubeObject, context: Context): void {
  const { before } = change;
  const losses = before ? lossesOf(before, admitted(owner).selector, context) : [];
  if (!before || losses.length === 0) return;
  const [controller] = change.ref.kind === MACHINE_DEPLOYMENT ? installed(context, "Cluster API") : [];
  const { severity, result } = effectUnder(controller, change);
  const missed = unique(losses.flatMap((loss) => loss.missed));
  const evidence = losses.map((loss): Fact => ({
    object: loss.object,
    path: isMachine(loss) ? "metadata.labels" : TEMPLATE_LABELS,
  }));
  context.report({
    severity,
    message: `The selector's ${formatSelector(missed)} misses ${nameLosses(losses)}, so ${result}`,
    remedy: severity === "info" ? "expect every Machine to be replaced" : migration(before, missed),
    path: SELECTOR,
    evidence: [...evidence, ...(controller ? [versionFact(controller)] : [])],
  });
}
