import { getObject, getObjects, getStrings, type JsonObject } from "../../base/json.js";
import {
  argoSyncSettings,
  deletesWhatItManages,
  keepsApplications,
  type Applier,
  type IgnoredFields,
} from "../../kube/apply/applier.js";
import type { KubeObject } from "../../kube/object.js";

/** A jq path as a JSON pointer, with `*` for every item of a list. A filter counts as every item. */
function pointerOf(jq: string): string {
  const steps = jq
    .replace(/\|\s*select\(.*\)\s*\|?\s*/, "")
    .matchAll(/\["([^"]+)"\]|\."([^"]+)"|\.([\w-]+)|\[(\d*)\]/g);
  return [...steps]
    .map(
      (step) => `/${(step[1] ?? step[2] ?? step[3] ?? (step[4] || "*")).replaceAll("~", "~0").replaceAll("/", "~1")}`,
    )
    .join("");
}

/** `owner` is the Application itself, or the ApplicationSet that generates it. */
export function applierOf(application: JsonObject, owner: KubeObject): Applier {
  const options = getStrings(application, "spec.syncPolicy.syncOptions");
  const automated = getObject(application, "spec.syncPolicy.automated");
  const isOn = (setting: string): boolean => automated?.[setting] === true && automated.enabled !== false;
  const ignored = getObjects(application, "spec.ignoreDifferences").map((rule): IgnoredFields => ({
    pointers: [...getStrings(rule, "jsonPointers"), ...getStrings(rule, "jqPathExpressions").map(pointerOf)],
    managers: getStrings(rule, "managedFieldsManagers"),
    onApply: options.includes("RespectIgnoreDifferences=true"),
    only: rule,
  }));
  return {
    tool: "argocd",
    owner,
    prune: isOn("prune"),
    deletesWithOwner: deletesWhatItManages(owner) && !keepsApplications(owner),
    serverSide: false,
    selfHeal: isOn("selfHeal"),
    applies: "always",
    ignored,
    ...argoSyncSettings(options),
  };
}
