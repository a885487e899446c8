import { findAll } from "../../base/find-all.js";
import type { Path } from "../../base/json.js";
import type { KubeObject } from "../object.js";
import { parseQuantity } from "../quantity.js";

export const NODE_POOL = "NodePool.karpenter.sh";
export const NODE_CLAIM = "NodeClaim.karpenter.sh";
export const CAPACITY_BUFFER = "CapacityBuffer.autoscaling.x-k8s.io";

/** On each Node and NodeClaim: the NodePool that it came from. */
export const NODE_POOL_LABEL = "karpenter.sh/nodepool";

export function limitsOf(pool: KubeObject | undefined): { resource: string; limit: bigint; path: Path }[] {
  return findAll(pool, "spec.limits.*").flatMap(({ value, path }) => {
    const limit = parseQuantity(value);
    return limit === undefined ? [] : { resource: String(path.at(-1)), limit, path };
  });
}
