import {
  CLUSTER_NAME_LABEL,
  getObject,
  getString,
  holds,
  isUnresolved,
  labelsOf,
  nameLabelOf,
  parseSelector,
  type JsonObject,
  type KubeObject,
  type Selector,
} from "../../src/rule-kit/index.js";

export const SELECTOR = "spec.selector";
export const TEMPLATE_LABELS = "spec.template.metadata.labels";

function forcedClusterLabel(object: KubeObject): JsonObject {
  const name = getString(object, "spec.clusterName");
  return name === undefined ? {} : { [CLUSTER_NAME_LABEL]: name };
}

/** The selector and template labels of a MachineDeployment or MachineSet, as the defaulting webhook leaves them. */
export function admitted(owner: KubeObject): { selector: Selector; labels: JsonObject } {
  const written = getObject(owner, SELECTOR);
  const added = { ...(parseSelector(written).length === 0 && nameLabelOf(owner)), ...forcedClusterLabel(owner) };
  return {
    selector: parseSelector({ ...written, matchLabels: { ...getObject(written, "matchLabels"), ...added } }),
    labels: { ...getObject(owner, TEMPLATE_LABELS), ...added },
  };
}

/** The labels of a MachineSet or Machine itself, as the webhook leaves them. */
export function admittedLabels(object: KubeObject): JsonObject {
  return { ...labelsOf(object), ...forcedClusterLabel(object) };
}

/** The requirements that labels are sure to miss. One that an unresolved value could still meet is not among them. */
export function missedBy(selector: Selector, labels: JsonObject): Selector {
  if (Object.keys(labels).some(isUnresolved)) return [];
  return selector.filter((requirement) => {
    const { key, values } = requirement;
    const isOpen = isUnresolved(key) || (key in labels && [labels[key], ...values].some(isUnresolved));
    return !isOpen && !holds(requirement, labels);
  });
}
