import { get, getString, getStrings, isObject, type Json, type JsonObject } from "../../base/json.js";
import { annotation, groupOf, kindOf, label, type KubeObject } from "../object.js";

export const FLUX_KUSTOMIZATION = "Kustomization.kustomize.toolkit.fluxcd.io";
export const HELM_RELEASE = "HelmRelease.helm.toolkit.fluxcd.io";
export const APPLICATION = "Application.argoproj.io";
export const APPLICATION_SET = "ApplicationSet.argoproj.io";

/** A field that the applier leaves as it is on an object that already exists. */
export interface IgnoredFields {
  /** JSON pointers, such as `/spec/replicas`. */
  pointers: readonly string[];
  /** Every field that one of these managers owns. */
  managers: readonly string[];
  /** False where the field is only left out of drift detection, so that the next sync still writes it. */
  onApply: boolean;
  /** The `group`, `kind`, `name` and `namespace` that it is for, where it is not for every object. */
  only?: JsonObject | undefined;
}

/** What applies an object to its cluster, and how. An undefined setting is unknown. */
export interface Applier {
  tool: "flux" | "argocd" | "helm" | "unknown";
  /** The Kustomization, HelmRelease, Application or ApplicationSet that holds the settings. */
  owner?: KubeObject;
  /** Whether an object that leaves Git is deleted. `confirm` waits for a person. */
  prune?: boolean | "confirm";
  /** Whether the object is deleted when `owner` is. */
  deletesWithOwner?: boolean;
  serverSide?: boolean;
  /** On a refused update, the object is deleted and created again. */
  force?: boolean;
  /** Updates are sent whole, as `kubectl replace` does. */
  replace?: boolean;
  /** Whether live edits to declared fields are reverted between syncs. */
  selfHeal?: boolean;
  /** `create`: only when absent. `never`: not at all. `hook`: created anew on each sync. */
  applies: "always" | "create" | "never" | "hook";
  ignored: readonly IgnoredFields[];
}

export const UNKNOWN_APPLIER: Applier = { tool: "unknown", applies: "always", ignored: [] };

/** Argo CD's `Name=value` sync options, as settings. */
export function argoSyncSettings(options: readonly string[]): Partial<Applier> {
  const has = (option: string): boolean => options.some((given) => given.trim() === option);
  return {
    ...(has("Prune=false") && { prune: false }),
    ...(has("Prune=confirm") && { prune: "confirm" as const }),
    ...(has("Delete=false") && { deletesWithOwner: false }),
    ...(has("ServerSideApply=true") && { serverSide: true }),
    ...(has("ServerSideApply=false") && { serverSide: false }),
    ...(has("Replace=true") && { replace: true }),
    ...(has("Force=true") && { force: true }),
  };
}

function fluxSettings(object: KubeObject): Partial<Applier> {
  const is = (name: string, wanted: string): boolean => {
    const key = `kustomize.toolkit.fluxcd.io/${name}`;
    return [annotation(object, key), label(object, key)].some((value) => value?.toLowerCase() === wanted);
  };
  const kept = { prune: false, deletesWithOwner: false };
  return {
    ...(is("prune", "disabled") && kept),
    ...(is("force", "enabled") && { force: true }),
    ...(is("ssa", "ifnotpresent") && { applies: "create" as const }),
    ...((is("ssa", "ignore") || is("reconcile", "disabled")) && { ...kept, applies: "never" as const }),
  };
}

function hookSettings(object: KubeObject, hookKey: string, recreatingPolicies: RegExp): Partial<Applier> {
  const hook = annotation(object, hookKey);
  if (hook === undefined) return {};
  if (hook === "Skip") return { applies: "never" };
  // With no policy, both tools delete the old hook before they create the new one.
  const policy = annotation(object, `${hookKey}-delete-policy`);
  return policy === undefined || recreatingPolicies.test(policy) ? { applies: "hook" } : {};
}

function helmSettings(object: KubeObject): Partial<Applier> {
  return {
    ...(annotation(object, "helm.sh/resource-policy") === "keep" && { prune: false, deletesWithOwner: false }),
    ...hookSettings(object, "helm.sh/hook", /before-hook-creation|hook-succeeded/),
  };
}

function argoSettings(object: KubeObject): Partial<Applier> {
  return {
    ...argoSyncSettings(annotation(object, "argocd.argoproj.io/sync-options")?.split(",") ?? []),
    ...hookSettings(object, "argocd.argoproj.io/hook", /BeforeHookCreation|HookSucceeded/),
  };
}

/** Both tools allow patterns here. One that is more than a list of names is taken to match, which keeps rules quiet. */
function isFor({ apiVersion, kind, metadata }: KubeObject, only: JsonObject): boolean {
  return Object.entries({ group: groupOf(apiVersion), kind, name: metadata.name, namespace: metadata.namespace }).every(
    ([key, actual]) => {
      const wanted = getString(only, key)?.replace(/^\(|\)$/g, "");
      return !wanted || /[*+?[]/.test(wanted) || wanted.split("|").includes(actual ?? "");
    },
  );
}

/** The labels and annotations that steer an applier, and mean nothing to the cluster. */
export const APPLIER_SETTING = /^(argocd\.argoproj\.io|kustomize\.toolkit\.fluxcd\.io|helm\.sh)\//;

const steers = (map: Json | undefined): boolean =>
  isObject(map) && Object.keys(map).some((key) => APPLIER_SETTING.test(key));

/** An applier's settings with the object's own overrides. Where the tool is unknown, every tool's annotations count. */
export function applierFor(object: KubeObject, applier: Applier): Applier {
  const { tool, ignored } = applier;
  if (ignored.length === 0 && !steers(object.metadata.annotations) && !steers(object.metadata.labels)) return applier;
  return {
    ...applier,
    ignored: ignored.filter(({ only }) => isFor(object, only ?? {})),
    ...(tool !== "flux" && helmSettings(object)),
    ...((tool === "argocd" || tool === "unknown") && argoSettings(object)),
    ...((tool === "flux" || tool === "unknown") && fluxSettings(object)),
  };
}

/** Whether deleting a Kustomization, HelmRelease, Application or ApplicationSet deletes what it applied. */
export function deletesWhatItManages(owner: KubeObject): boolean {
  const spec = (owner.spec ?? {}) as JsonObject;
  const hasFinalizer = (path: string): boolean =>
    getStrings(owner, path).some((name) => name.startsWith("resources-finalizer.argocd.argoproj.io"));
  switch (kindOf(owner)) {
    case FLUX_KUSTOMIZATION:
      if (spec.suspend === true) return false;
      return (spec.deletionPolicy ?? "MirrorPrune") === "MirrorPrune"
        ? spec.prune === true
        : spec.deletionPolicy !== "Orphan";
    case HELM_RELEASE:
      return spec.suspend !== true;
    case APPLICATION:
      return hasFinalizer("metadata.finalizers");
    case APPLICATION_SET:
      return (
        hasFinalizer("spec.template.metadata.finalizers") ||
        get(owner, "spec.syncPolicy.preserveResourcesOnDeletion") !== true
      );
    default:
      return false;
  }
}

/** Whether an ApplicationSet leaves in place the Applications that it stops generating. */
export function keepsApplications(set: KubeObject): boolean {
  return /^create-(only|update)$/.test(getString(set, "spec.syncPolicy.applicationsSync") ?? "");
}
