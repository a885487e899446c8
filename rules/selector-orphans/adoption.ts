import {
  type Change,
  type Context,
  controllerOf,
  DEPLOYMENT_NAME_LABEL,
  describe,
  get,
  kindOf,
  type KubeObject,
  label,
  LabelIndex,
  listOf,
  MACHINE,
  MACHINE_DEPLOYMENT,
  MACHINE_SET,
  matches,
  oncePer,
  refOf,
  SelectorIndex,
  valueOf,
  type Violation,
} from "../../src/rule-kit/index.js";
import { admitted, admittedLabels, SELECTOR } from "./admitted.js";

const names = (objects: KubeObject[]): string =>
  listOf(objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`));

const labelIndex = oncePer((objects: readonly KubeObject[]) => new LabelIndex(objects, admittedLabels));
const ownerIndex = oncePer(
  (owners: readonly KubeObject[]) => new SelectorIndex(owners, (one) => admitted(one).selector),
);

function selects(owner: KubeObject | undefined, object: KubeObject | undefined): boolean {
  return owner !== undefined && object !== undefined && matches(admitted(owner).selector, admittedLabels(object));
}

/** A set that this very MachineDeployment once made is no stranger: taking it back is how a restore works. */
function isStranger(owner: KubeObject, object: KubeObject): boolean {
  const isOwnRevision =
    label(object, DEPLOYMENT_NAME_LABEL) === owner.metadata.name &&
    label(object, "machine-template-hash") !== undefined;
  return !controllerOf(object) && get(object, "metadata.deletionTimestamp") === undefined && !isOwnRevision;
}

function adoption(owner: KubeObject, strangers: KubeObject[]): Violation {
  const fate =
    kindOf(owner) === MACHINE_DEPLOYMENT
      ? "scale that away as an old revision"
      : "delete the Machines beyond its replicas";
  return {
    severity: "error",
    message: `${describe(owner)} will adopt ${names(strangers)}, which nothing controls, and ${fate}`,
    remedy: "add a label to the selector that those lack",
    key: "adoption",
    evidence: strangers.map((object) => ({ object, path: "metadata.labels" })),
  };
}

/** Reports what a MachineDeployment's or MachineSet's selector newly reaches. */
export function checkReach(change: Change, owner: KubeObject, context: Context): void {
  const kind = change.ref.kind === MACHINE_DEPLOYMENT ? MACHINE_SET : MACHINE;
  const { namespace, name } = change.ref;
  // What the old selector reached too is not this edit's doing.
  const reached = labelIndex(context.after.list(kind, namespace).items)
    .select(admitted(owner).selector)
    .filter((object) => change.type === "unchanged" || !selects(change.before, object));
  const strangers = reached.filter((object) => isStranger(owner, object));
  const foreign = reached.filter((object) => kind === MACHINE_SET && (controllerOf(object)?.name ?? name) !== name);
  if (strangers.length > 0) context.report({ ...adoption(owner, strangers), path: SELECTOR });
  else if (foreign.length > 0) {
    context.report({
      severity: "info",
      message: `The selector also matches ${names(foreign)} of another MachineDeployment; nothing is taken now, but a restore that drops owner references could hand it over`,
      remedy: "give it a selector label of its own",
      path: SELECTOR,
      key: "overlap",
      evidence: foreign.map((object) => ({ object, path: "metadata.labels" })),
    });
  }
}

/** Reports a MachineSet or Machine whose new labels put it within reach of a selector that already stood. */
export function checkExposure(change: Change, object: KubeObject, context: Context): void {
  if (controllerOf(object) || !(change.type === "created" || change.touches("metadata.labels"))) return;
  const kind = change.ref.kind === MACHINE_SET ? MACHINE_DEPLOYMENT : MACHINE_SET;
  const owner = ownerIndex(context.after.list(kind, change.ref.namespace).items)
    .matching([admittedLabels(object)])
    .find((one) => !selects(one, change.before) && isStranger(one, object));
  if (owner && selects(valueOf(context.before.get(refOf(owner))), object)) {
    context.report({ ...adoption(owner, [object]), path: "metadata.labels" });
  }
}
