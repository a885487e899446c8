import {
  get,
  getList,
  isObject,
  type Json,
  kubectlName,
  type KubeObject,
  withValue,
} from "../../src/rule-kit/index.js";
import { fillAt, orDefaults } from "./defaults.js";
import type { Guard } from "./guard.js";
import { allFixed, type Check, firstChange, fixed, refusalAt } from "./update.js";

function fillStrategy(object: KubeObject, field: string, rollingUpdate: Json, evenIfTyped: boolean): KubeObject {
  const type = get(object, `${field}.type`);
  const rolls = type === undefined || (evenIfTyped && type === "RollingUpdate");
  return rolls ? fillAt(object, field, { type: "RollingUpdate", rollingUpdate }) : object;
}

/** The server defaults `rollingUpdate`. An apply that does not clear it then fails on another type of strategy. */
function leavesRollingUpdate(field: string, type: string, isClearedClientSide: boolean): Check {
  return ({ old, next, mode }) => {
    const isLeft = get(next, `${field}.rollingUpdate`) !== undefined && get(old, `${field}.type`) === "RollingUpdate";
    if (get(next, `${field}.type`) !== type || !isLeft) return undefined;
    const patch = JSON.stringify(withValue({}, field, { type, rollingUpdate: null }));
    return refusalAt(`${field}.type`, `${field}.rollingUpdate stays on the object, and type ${type} forbids it`, {
      unless: isClearedClientSide && mode === undefined ? "it is applied client-side" : undefined,
      remedy: `first run kubectl patch ${kubectlName(next)} -p '${patch}'`,
    });
  };
}

const newSelectorRemedy = (): string => "restore the selector, and add new labels to the pod template only";

export const SELECTOR_ONLY: Guard = {
  watches: ["spec.selector"],
  checks: [fixed("spec.selector")],
  remedy: newSelectorRemedy,
};

export const DEPLOYMENT: Guard = {
  watches: ["spec.selector", "spec.strategy"],
  fill: (object) => fillStrategy(object, "spec.strategy", { maxSurge: "25%", maxUnavailable: "25%" }, true),
  checks: [fixed("spec.selector"), leavesRollingUpdate("spec.strategy", "Recreate", true)],
  remedy: newSelectorRemedy,
};

function fillClaimTemplate(template: Json): Json {
  if (!isObject(template) || !isObject(template.spec)) return template;
  return {
    ...template,
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    spec: orDefaults(template.spec, { volumeMode: "Filesystem" }),
    status: template.status ?? { phase: "Pending" },
  };
}

const recreateKeepingPods = (object: KubeObject): string =>
  `run kubectl delete ${kubectlName(object)} --cascade=orphan as you merge, which keeps its pods and claims`;

const claimTemplates: Check = (update) => {
  const path = firstChange(update, "spec.volumeClaimTemplates");
  const { next } = update;
  const template = get(next, ["spec", "volumeClaimTemplates", path?.[2] ?? 0, "metadata", "name"]);
  const claims = `${typeof template === "string" ? template : "<template>"}-${next.metadata.name}-<ordinal>`;
  return refusalAt(path, "spec.volumeClaimTemplates cannot change", {
    remedy: path?.at(-1) === "storage" ? `restore the size, and grow the claims ${claims} themselves` : undefined,
  });
};

export const STATEFUL_SET: Guard = {
  watches: ["selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates", "updateStrategy"].map(
    (field) => `spec.${field}`,
  ),
  fill(object) {
    const templates = getList(object, "spec.volumeClaimTemplates").map(fillClaimTemplate);
    const filled = withValue(object, "spec.volumeClaimTemplates", templates);
    return fillAt(fillStrategy(filled, "spec.updateStrategy", { partition: 0 }, false), "spec", {
      podManagementPolicy: "OrderedReady",
    });
  },
  checks: [
    ...allFixed("spec", "selector serviceName podManagementPolicy"),
    claimTemplates,
    leavesRollingUpdate("spec.updateStrategy", "OnDelete", false),
  ],
  remedy: recreateKeepingPods,
};
