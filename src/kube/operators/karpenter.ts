export const NODE_POOL = "NodePool.karpenter.sh";
export const NODE_CLAIM = "NodeClaim.karpenter.sh";
export const CAPACITY_BUFFER = "CapacityBuffer.autoscaling.x-k8s.io";

/** On each Node and NodeClaim: the NodePool that it came from. */
export const NODE_POOL_LABEL = "karpenter.sh/nodepool";
