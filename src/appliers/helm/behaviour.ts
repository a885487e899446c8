import type { Applier, Behaviour } from "../../kube/apply/applier.js";
import { annotation, type KubeObject } from "../../kube/object.js";

export function hookSettings(object: KubeObject, hookKey: string, recreatingPolicies: RegExp): Partial<Applier> {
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
