import {
  budgetSelector,
  CLUSTER_NAME_LABEL,
  DISRUPTION_BUDGET,
  getObject,
  getString,
  MACHINE_HEALTH_CHECK,
  MACHINES,
  parseSelector,
  PODS,
  selectorFromLabels,
  type Family,
  type GroupKind,
  type KubeObject,
  type Path,
  type Selector,
} from "../../src/rule-kit/index.js";

export const NETWORK_POLICY = "NetworkPolicy.networking.k8s.io";

/** A kind that picks pods or Machines by label. */
export interface Selecting {
  kind: GroupKind;
  family: Family;
  path: Path;
  /** Undefined where the object selects nothing by design. */
  selectorOf(object: KubeObject): Selector | undefined;
  /** Completes "… will select no pods, so …". */
  effect: string;
}

export const SELECTING: readonly Selecting[] = [
  {
    kind: "Service",
    family: PODS,
    path: ["spec", "selector"],
    selectorOf(service) {
      const selector = selectorFromLabels(getObject(service, "spec.selector"));
      return selector.length === 0 || getString(service, "spec.type") === "ExternalName" ? undefined : selector;
    },
    effect: "connections to it fail",
  },
  {
    kind: DISRUPTION_BUDGET,
    family: PODS,
    path: ["spec", "selector"],
    selectorOf: budgetSelector,
    effect: "a drain may evict them all at once",
  },
  {
    kind: NETWORK_POLICY,
    family: PODS,
    path: ["spec", "podSelector"],
    selectorOf: (policy) => parseSelector(getObject(policy, "spec.podSelector")),
    effect: "its rules stop applying to them",
  },
  {
    kind: MACHINE_HEALTH_CHECK,
    family: MACHINES,
    path: ["spec", "selector"],
    selectorOf: (check) => parseSelector(getObject(check, "spec.selector")),
    effect: "unhealthy Machines are no longer replaced",
  },
];

/** A health check looks only within its cluster. A control plane's template does not say which cluster it is in. */
export function isInReach(selecting: KubeObject, labels: Readonly<Record<string, unknown>>): boolean {
  const cluster = selecting.kind === "MachineHealthCheck" ? getString(selecting, "spec.clusterName") : undefined;
  return cluster === undefined || (labels[CLUSTER_NAME_LABEL] ?? cluster) === cluster;
}
