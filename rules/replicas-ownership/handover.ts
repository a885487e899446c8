import { applyMode, describe, kubectlName, type Applier, type KubeObject } from "../../src/rule-kit/index.js";

function precaution(object: KubeObject, applier: Applier, live: KubeObject | undefined): string {
  const mode = applyMode(applier, live);
  const share = `apply a manifest with only its name and current replicas by kubectl apply --server-side --field-manager=handover`;
  const forget = `delete replicas in kubectl apply edit-last-applied ${kubectlName(object)}`;
  if (applier.replace) return "take Replace=true out of its sync options";
  if (mode === "server-side") return share;
  if (applier.behaviour.keepsOwnRecord)
    return "wait until one replica can bear the load, as client-side Helm has no handover";
  return mode === "client-side" ? forget : `${share} (server-side apply), or ${forget} (client-side)`;
}

/** How to stop declaring replicas without the count falling to 1. */
export function handover(object: KubeObject, applier: Applier, live: KubeObject | undefined): string {
  const ignore = applier.behaviour.advice.ignore?.("/spec/replicas");
  return `leave replicas out of ${describe(object)}, but first ${precaution(object, applier, live)}${ignore ? `; or keep the field, ${ignore}` : ""}`;
}
