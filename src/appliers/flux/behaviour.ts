import type { Applier, Behaviour } from "../../kube/apply/applier.js";
import { annotation, label, type KubeObject } from "../../kube/object.js";

const PREFIX = "kustomize.toolkit.fluxcd.io/";
const MANAGER = "kustomize-controller";

function fluxSettings(object: KubeObject): Partial<Applier> {
  const is = (name: string, wanted: string): boolean => {
    const key = PREFIX + name;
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

export const FLUX_BEHAVIOUR: Behaviour = {
  isKnown: true,
  managers: [MANAGER],
  isSetting: (key) => key.startsWith(PREFIX),
  overridesOn: fluxSettings,
  ownManagersOf(live) {
    // Flux takes over what kubectl wrote, unless it is told to merge.
    const adopts = annotation(live, `${PREFIX}ssa`)?.toLowerCase() !== "merge";
    return (name) => name === MANAGER || (adopts && /^(kubectl|before-first-apply)/.test(name));
  },
  // The mark on the stored object counts too, so the change that removes it is still forced.
  recreates: ({ force }, stored) => force === true || fluxSettings(stored).force === true,
  mode: "server-side",
  needsNamespace: true,
  triesAllFirst: true,
  quotesAnnotations: true,
  foldsStringData: true,
  dropsEmptyParameters: true,
  advice: { keep: `the annotation ${PREFIX}prune: disabled` },
};
