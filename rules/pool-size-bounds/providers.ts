import {
  AWS_MACHINE_POOL,
  AWS_MANAGED_MACHINE_POOL,
  get,
  toPath,
  type GroupKind,
  type KubeObject,
  type Path,
  type Version,
} from "../../src/rule-kit/index.js";

export const ROSA_POOL = "ROSAMachinePool.infrastructure.cluster.x-k8s.io";
export const GKE_POOL = "GCPManagedMachinePool.infrastructure.cluster.x-k8s.io";

/** `pinned`: Git sets the size. `autoscaled`: the cloud does. A new pool has no size in the cloud yet. */
export type Situation = "newPinned" | "newAutoscaled" | "pinned" | "autoscaled";

/** What the cloud does with a size outside the bounds. `doubtful`: probably refused. `clamped`: moved into range. */
export type Outcome = "refused" | "doubtful" | "clamped" | "harmless";

export interface Provider {
  cloud: string;
  /** The map that holds the bounds, and their keys in it. */
  scaling: string;
  min: string;
  max: string;
  /** What an omitted bound becomes. */
  fallback?: number;
  needsBoth?: boolean;
  outside: Record<Situation, Outcome | { min: Outcome; max: Outcome }>;
  /** Edits that go out in one request with the bounds, and so fail with them. */
  stalls?: string[];
  /** The AWS provider's first releases that read `replicas-managed-by`, and that leave such a pool's size out. */
  since?: { annotation: Version; clamping?: Version };
  /** For a node group that holds its own size. Without this, the size is its MachinePool's. */
  size?: {
    key: string;
    /** Where live state shows the size in the cloud. */
    observed: string;
    /** Hands the size to an autoscaler. With no such annotation, leaving the size out does. */
    annotation?: readonly [key: string, value: string];
    /** The scaling map that applies only at creation. */
    seed?: string;
  };
}

const always = (outcome: Outcome): Provider["outside"] => ({
  newPinned: outcome,
  newAutoscaled: outcome,
  pinned: outcome,
  autoscaled: outcome,
});

const EKS = { cloud: "EKS", min: "minSize", max: "maxSize", outside: always("refused") };
const CROSSPLANE = { ...EKS, scaling: "spec.forProvider.scalingConfig" };
const CROSSPLANE_SIZE = { key: "desiredSize", observed: "status.atProvider.scalingConfig" };
const UPBOUND: Provider = {
  ...CROSSPLANE,
  outside: { ...always("refused"), autoscaled: "doubtful" },
  size: { ...CROSSPLANE_SIZE, seed: "spec.initProvider.scalingConfig" },
};
const ONLY_ABOVE = { min: "harmless", max: "doubtful" } as const;

export const PROVIDERS: Readonly<Record<GroupKind, Provider>> = {
  [AWS_MANAGED_MACHINE_POOL]: {
    ...EKS,
    scaling: "spec.scaling",
    needsBoth: true,
    stalls: ["spec.labels", "spec.taints", "spec.additionalTags", "spec.updateConfig"],
    since: { annotation: [2, 1, 0] },
  },
  [AWS_MACHINE_POOL]: {
    ...EKS,
    cloud: "AWS",
    scaling: "spec",
    fallback: 1,
    outside: { ...always("refused"), newAutoscaled: "harmless", autoscaled: "clamped" },
    since: { annotation: [0, 0, 0], clamping: [2, 4, 0] },
  },
  [ROSA_POOL]: {
    cloud: "ROSA",
    scaling: "spec.autoscaling",
    min: "minReplicas",
    max: "maxReplicas",
    outside: always("harmless"),
  },
  "AzureManagedMachinePool.infrastructure.cluster.x-k8s.io": {
    cloud: "AKS",
    scaling: "spec.scaling",
    min: "minSize",
    max: "maxSize",
    outside: { ...always("doubtful"), pinned: ONLY_ABOVE, autoscaled: ONLY_ABOVE },
  },
  [GKE_POOL]: { cloud: "GKE", scaling: "spec.scaling", min: "minCount", max: "maxCount", outside: always("harmless") },
  "Nodegroup.eks.services.k8s.aws": {
    ...EKS,
    scaling: "spec.scalingConfig",
    size: {
      key: "desiredSize",
      observed: "status",
      annotation: ["eks.services.k8s.aws/desired-size-managed-by", "external-autoscaler"],
    },
  },
  "NodeGroup.eks.aws.upbound.io": UPBOUND,
  "NodeGroup.eks.aws.m.upbound.io": UPBOUND,
  "NodeGroup.eks.aws.crossplane.io": {
    ...CROSSPLANE,
    outside: { ...always("refused"), newAutoscaled: "harmless", autoscaled: "harmless" },
    size: CROSSPLANE_SIZE,
  },
};

/** The path of a key in a scaling map, which Upbound's v1beta1 wraps in a list of one. */
export function fieldPath(pool: KubeObject | undefined, map: string, key: string): Path {
  return [...toPath(map), ...(Array.isArray(get(pool, map)) ? [0] : []), key];
}
