import { ownersOf, type KubeObject } from "../object.js";
import { isSpent } from "./family.js";

/** Whether a pod must move before its node can go. A DaemonSet's pods and static pods go with the node. */
export function needsEviction(pod: KubeObject): boolean {
  return !isSpent(pod) && !ownersOf(pod).some(({ kind }) => kind === "DaemonSet.apps" || kind === "Node");
}
