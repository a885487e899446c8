import { type Applier, applyMode, kubectlName, type KubeObject } from "../../src/rule-kit/index.js";

/** What has to come before replicas can leave Git without the count falling to 1. */
export function handover(object: KubeObject, applier: Applier, live: KubeObject | undefined): string {
  const mode = applyMode(applier, live);
  const leave = (first: string): string => `leave replicas out of Git, after you ${first}`;
  if (applier.replace) return leave("take Replace=true out of its sync options");
  if (mode === "server-side")
    return leave("apply the current count with kubectl apply --server-side --field-manager=handover");
  if (applier.behaviour.keepsOwnRecord) return "leave replicas out of Git at a time when one replica can bear the load";
  return leave(
    mode === "client-side"
      ? `delete it in kubectl apply edit-last-applied ${kubectlName(object)}`
      : "hand the field over as lint-manifests explain replicas-ownership shows",
  );
}
