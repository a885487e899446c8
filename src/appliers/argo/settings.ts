import { get, getObject, getObjects, getString, getStrings, type JsonObject } from "../../base/json.js";
import type { Applier, IgnoredFields } from "../../kube/apply/applier.js";
import { APPLICATION } from "../../kube/gitops/kinds.js";
import { kindOf, type KubeObject } from "../../kube/object.js";
import { ARGO_BEHAVIOUR, argoSyncSettings } from "./behaviour.js";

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

/** Undefined for the cluster that Argo CD itself runs in. */
export function argoDestinationOf(application: JsonObject): string | undefined {
  const [name, server] = ["name", "server"].map((key) => get(application, ["spec", "destination", key]));
  if (typeof name === "string" && name !== "") return name === "in-cluster" ? undefined : name;
  if (typeof server !== "string" || /^https:\/\/kubernetes\.default(\.svc|$)/.test(server)) return undefined;
  return server.replace(/^https?:\/\/|\/$/g, "") || undefined;
}

/** Whether an ApplicationSet leaves in place the Applications that it stops generating. */
export function keepsApplications(set: KubeObject): boolean {
  return /^create-(only|update)$/.test(getString(set, "spec.syncPolicy.applicationsSync") ?? "");
}

/** Whether deleting an Application, or an ApplicationSet, deletes what it applied. */
export function deletesWhatItManages(owner: KubeObject): boolean {
  const hasFinalizer = (path: string): boolean =>
    getStrings(owner, path).some((name) => name.startsWith("resources-finalizer.argocd.argoproj.io"));
  if (kindOf(owner) === APPLICATION) return hasFinalizer("metadata.finalizers");
  return (
    hasFinalizer("spec.template.metadata.finalizers") ||
    get(owner, "spec.syncPolicy.preserveResourcesOnDeletion") !== true
  );
}

/** `owner` is the Application itself, or the ApplicationSet that generates it. */
export function applierOf(application: JsonObject, owner: KubeObject): Applier {
  const options = getStrings(application, "spec.syncPolicy.syncOptions");
  const automated = getObject(application, "spec.syncPolicy.automated");
  const isOn = (name: string): boolean => automated?.[name] === true && automated.enabled !== false;
  const ignored = getObjects(application, "spec.ignoreDifferences").map((rule): IgnoredFields => ({
    pointers: [...getStrings(rule, "jsonPointers"), ...getStrings(rule, "jqPathExpressions").map(pointerOf)],
    managers: getStrings(rule, "managedFieldsManagers"),
    onApply: options.includes("RespectIgnoreDifferences=true"),
    only: rule,
  }));
  return {
    tool: "argocd",
    behaviour: ARGO_BEHAVIOUR,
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
