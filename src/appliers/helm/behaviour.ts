import type { Applier, Behaviour } from "../../kube/apply/applier.js";
import { annotation, type KubeObject } from "../../kube/object.js";

export function hookSettings(object: KubeObject, hookKey: string, recreatingPolicies: RegExp): Partial<Applier> {
  const hook = annotation(object, hookKey);
  if (hook === undefined) return {};
  if (hook === "Skip") return { applies: "never" };
  // With no policy, both tools delete the old hook before they create the new one.
  const policy = annotation(object, `${hookKey}-delete-policy`);
  const isRecreated = policy === undefined || recreatingPolicies.test(policy);
  // Neither deletes a hook that leaves Git.
  return { isHook: true, prune: false, deletesWithOwner: false, ...(isRecreated && { applies: "hook" }) };
}

export const HELM_ACTIONS = ["install", "upgrade"] as const;
const HELM_HOOK = "helm.sh/hook";
export const isKeptByHelm = (object: KubeObject): boolean => annotation(object, "helm.sh/resource-policy") === "keep";
export const helmHookSettings = (object: KubeObject): Partial<Applier> =>
  hookSettings(object, HELM_HOOK, /before-hook-creation|hook-succeeded/);

function helmSettings(object: KubeObject, applier?: Applier): Partial<Applier> {
  const events = annotation(object, HELM_HOOK);
  const isNotRunOn = HELM_ACTIONS.filter(
    (action) => events !== undefined && (!events.includes(action) || applier?.skipsHooksOn?.includes(action)),
  );
  return {
    ...(isKeptByHelm(object) && { prune: false, deletesWithOwner: false }),
    ...helmHookSettings(object),
    isNotRunOn,
    ...(isNotRunOn.includes("upgrade") && { applies: "create" }),
  };
}

const MANAGERS = ["helm-controller", "helm"];

export const HELM_BEHAVIOUR: Behaviour = {
  isKnown: true,
  managers: MANAGERS,
  isSetting: (key) => key.startsWith("helm.sh/"),
  overridesOn: helmSettings,
  ownManagersOf: () => (name) => MANAGERS.includes(name),
  recreates: ({ force }) => force === true,
  keepsOwnRecord: true,
  advice: { keep: "the annotation helm.sh/resource-policy: keep" },
};
