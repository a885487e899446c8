import {
  CAPACITY_BUFFER,
  CLUSTER,
  CRD,
  DEPLOYMENT,
  groupKind,
  isBuiltInGroup,
  MACHINE,
  splitKind,
  type GroupKind,
} from "../../src/rule-kit/index.js";

const ROUTES = ["HTTP", "GRPC", "TCP", "TLS", "UDP"].map((protocol) => `${protocol}Route.gateway.networking.k8s.io`);

/** Kinds whose status has several writers by design. */
export const SHARED_KINDS = new Set<GroupKind>([
  MACHINE,
  CLUSTER,
  CRD,
  CAPACITY_BUFFER,
  "Node",
  "Pod",
  DEPLOYMENT,
  ...ROUTES,
]);

/** The same, as RBAC names them: `machines.cluster.x-k8s.io`. */
export const SHARED_RESOURCES = new Set(
  [...SHARED_KINDS].map(splitKind).map(({ group, kind }) => groupKind(group, `${kind.toLowerCase()}s`)),
);

/** Kubernetes' own APIs, Gateway API among them, which any number of controllers implement side by side. */
export function isSharedGroup(group: string): boolean {
  return isBuiltInGroup(group) || group.endsWith(".k8s.io");
}

/** Cluster API, its providers and Karpenter, where every kind has a status subresource and one controller. */
export function isNodeLifecycleGroup(group: string): boolean {
  return /(^|\.)(cluster|autoscaling)\.x-k8s\.io$|^karpenter\./.test(group);
}
