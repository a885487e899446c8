import {
  type Change,
  DEPLOYMENT_NAME_LABEL,
  formatSelector,
  getList,
  getString,
  isUnresolved,
  itemsAt,
  kindOf,
  type KubeObject,
  label,
  MACHINE_DEPLOYMENT,
  nameAsLabel,
  SET_NAME_LABEL,
  type Violation,
} from "../../src/rule-kit/index.js";
import { admitted, missedBy, SELECTOR, TEMPLATE_LABELS } from "./admitted.js";

export function missesOwnTemplate(owner: KubeObject, change: Change): Violation | undefined {
  const { selector, labels } = admitted(owner);
  const missed = formatSelector(missedBy(selector, labels));
  if (missed === "") return undefined;
  return {
    severity: "error",
    message: `Cluster API will refuse this ${owner.kind}, because its own template's labels miss ${missed}`,
    remedy: `make ${TEMPLATE_LABELS} meet ${missed}`,
    path: change.type === "modified" && !change.touches(SELECTOR) ? TEMPLATE_LABELS : SELECTOR,
    evidence: [SELECTOR, TEMPLATE_LABELS].map((path) => ({ object: owner, path })),
  };
}

/** The controllers turn the selector into a plain map of labels, which only a single-valued `In` survives. */
export function cannotBeAMap(owner: KubeObject): Violation | undefined {
  const found = itemsAt(owner, `${SELECTOR}.matchExpressions`).find(
    ({ item }) => !isUnresolved(item.operator) && (item.operator !== "In" || getList(item, "values").length !== 1),
  );
  if (!found) return undefined;
  const operator = getString(found.item, "operator") ?? "";
  return {
    severity: "error",
    message: `Every reconcile will fail${owner.kind === "MachineSet" ? " and still create Machines, without end" : ""}, because the controller cannot turn ${operator === "In" ? "In without exactly one value" : `the operator ${operator}`} into labels`,
    remedy: `select ${getString(found.item, "key") ?? "the label"} through matchLabels`,
    path: found.path,
    evidence: [{ object: owner, path: found.path }],
  };
}

/** What the controller writes into each reserved label. Null: a generated name, which no selector can foresee. */
function reservedLabels(owner: KubeObject): Record<string, string | null | undefined> {
  const { name } = owner.metadata;
  return kindOf(owner) === MACHINE_DEPLOYMENT
    ? { [DEPLOYMENT_NAME_LABEL]: name, [SET_NAME_LABEL]: null }
    : { [DEPLOYMENT_NAME_LABEL]: label(owner, DEPLOYMENT_NAME_LABEL), [SET_NAME_LABEL]: nameAsLabel(name) };
}

export function fightsReservedLabel(owner: KubeObject): Violation | undefined {
  const reserved = new Map(Object.entries(reservedLabels(owner)));
  for (const { key, values } of admitted(owner).selector) {
    const written = reserved.get(key);
    if (written === undefined || [owner.metadata.name, written, ...values].some(isUnresolved)) continue;
    if (written !== null && values.includes(written)) continue;
    return {
      severity: "error",
      message: `Machines will be created without end, because the controller sets their ${key} to ${written ?? "their set's name"} while the selector asks for ${values.join()}`,
      remedy: `${written === null ? `remove ${key}` : `set ${key} to ${written}`} in the selector and template`,
      path: SELECTOR,
      evidence: [{ object: owner, path: SELECTOR }],
    };
  }
  return undefined;
}
