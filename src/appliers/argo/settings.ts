import { get, getList, getObject, getObjects, getString, getStrings, type JsonObject } from "../../base/json.js";
import { fitsWildcards } from "../../base/wildcards.js";
import type { Applier, IgnoredFields } from "../../kube/apply/applier.js";
import { APPLICATION } from "../../kube/gitops/kinds.js";
import { groupOf, kindOf, type KubeObject } from "../../kube/object.js";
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

export function deletesWhatItManages(owner: KubeObject): boolean {
  const cascades = (path: string): boolean =>
    getStrings(owner, path).some((name) => name.startsWith("resources-finalizer.argocd.argoproj.io"));
  if (kindOf(owner) === APPLICATION) return cascades("metadata.finalizers");
  // Only its finalizer lets a set that never deletes release its Applications before it goes.
  if (keepsApplications(owner) && cascades("metadata.finalizers")) return false;
  const own = "spec.template.metadata.finalizers";
  return getList(owner, own).length > 0
    ? cascades(own)
    : get(owner, "spec.syncPolicy.preserveResourcesOnDeletion") !== true;
}

/** Group and kind are patterns, no group is the core group, and a name is exact. */
function isIgnoredBy(rule: JsonObject, { apiVersion, kind, metadata }: KubeObject): boolean {
  const isSame = (key: string, actual: string | undefined): boolean => !getString(rule, key) || rule[key] === actual;
  return (
    fitsWildcards(getString(rule, "group") ?? "", groupOf(apiVersion)) &&
    fitsWildcards(getString(rule, "kind") ?? "", kind) &&
    isSame("name", metadata.name) &&
    isSame("namespace", metadata.namespace)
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
    isFor: (object) => isIgnoredBy(rule, object),
  }));
  return {
    tool: "argocd",
    behaviour: ARGO_BEHAVIOUR,
    owner,
    prune: isOn("prune"),
    prunesFirst: !options.includes("PruneLast=true"),
    createsNamespace: options.includes("CreateNamespace=true"),
    deletesWithOwner: deletesWhatItManages(owner),
    outlivesGenerator: keepsApplications(owner),
    refusesEmpty: isOn("prune") && !isOn("allowEmpty"),
    project: getString(application, "spec.project"),
    ...(application !== owner && { generated: getString(application, "metadata.name") ?? "" }),
    serverSide: false,
    selfHeal: isOn("selfHeal"),
    applies: "always",
    ignored,
    ...argoSyncSettings(options),
  };
}
