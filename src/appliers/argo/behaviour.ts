import type { Applier, Behaviour } from "../../kube/apply/applier.js";
import { annotation, CRD, kindOf, type KubeObject } from "../../kube/object.js";
import { HELM_BEHAVIOUR, helmHookSettings, hookSettings, isKeptByHelm } from "../helm/behaviour.js";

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
    ...(has("Delete=confirm") && { confirmsDeletion: true }),
    ...(has("ClientSideApplyMigration=false") && { migratesClientSide: false }),
  };
}

function argoSettings(object: KubeObject): Partial<Applier> {
  const options = annotation(object, "argocd.argoproj.io/sync-options")?.split(",") ?? [];
  return {
    ...(isKeptByHelm(object) && { deletesWithOwner: false }),
    ...helmHookSettings(object),
    ...argoSyncSettings(options),
    // On the Application, this option does nothing.
    ...(options.some((option) => option.trim() === "Force=true") && { force: true }),
    ...hookSettings(object, "argocd.argoproj.io/hook", /BeforeHookCreation|HookSucceeded/),
  };
}

const MANAGERS = ["argocd-controller", "argocd-application-controller"];

export const ARGO_BEHAVIOUR: Behaviour = {
  isKnown: true,
  managers: MANAGERS,
  // Argo CD honours Helm's annotations too.
  isSetting: (key) => key.startsWith("argocd.argoproj.io/") || HELM_BEHAVIOUR.isSetting(key),
  overridesOn: argoSettings,
  ownManagersOf(_, settings) {
    const migrates = settings?.serverSide === true && settings.migratesClientSide !== false;
    return (name) => MANAGERS.includes(name) || (migrates && name === "kubectl-client-side-apply");
  },
  // It replaces a CRD by a plain update, and its server-side apply has no way to force.
  recreates: ({ force, replace, serverSide }, stored) =>
    (force ?? argoSettings(stored).force) === true && (replace === true ? kindOf(stored) !== CRD : serverSide !== true),
  mode: "client-side",
  takesParts: true,
  sparesCrds: true,
  advice: {
    keep: "the annotation argocd.argoproj.io/sync-options: Prune=false,Delete=false",
    ignore: (pointer) => `list ${pointer} under ignoreDifferences and set RespectIgnoreDifferences=true`,
    respectIgnored: () =>
      "add RespectIgnoreDifferences=true to its sync options, since ignoreDifferences alone only hides the difference",
  },
};
