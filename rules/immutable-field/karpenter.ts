import { get, type KubeObject } from "../../src/rule-kit/index.js";
import type { Guard } from "./guard.js";
import { allFixed, type Check, firstChange, refusalAt } from "./update.js";

const provisioningMode: Check = (update) => {
  const [was, is] = [update.old, update.next].map((pool) => get(pool, "spec.replicas") === undefined);
  const because = "a NodePool cannot gain or lose spec.replicas";
  return was === is ? undefined : refusalAt(firstChange(update, "spec.replicas"), because);
};

const NODE_POOL: Guard = {
  watches: ["spec.replicas", "spec.template.spec.nodeClassRef"],
  checks: [...allFixed("spec.template.spec.nodeClassRef", "group kind"), provisioningMode],
  remedy: () => "add a NodePool with a new name, and remove this one once its nodes have drained",
};

/** Karpenter's CRD usually comes from a remote chart. These are its transition rules, for runs that cannot see it. */
export function karpenterGuardOf({ apiVersion, kind }: KubeObject): Guard | undefined {
  return apiVersion === "karpenter.sh/v1" && kind === "NodePool" ? NODE_POOL : undefined;
}
