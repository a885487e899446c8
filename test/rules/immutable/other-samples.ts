import { smallCrd } from "../../support/crds.js";
import { SELECTOR } from "./parts.js";

const ruled = (schema, rule, rest = {}) => ({ ...schema, "x-kubernetes-validations": [{ rule, ...rest }] });
const TEXT = { type: "string", maxLength: 20 };
const FIXED_TEXT = ruled(TEXT, "self == oldSelf", { message: "is immutable" });
const GADGET_SPEC = {
  type: "object",
  properties: {
    zone: FIXED_TEXT,
    tier: { ...FIXED_TEXT, default: "gold" },
    note: TEXT,
    size: ruled({ type: "integer" }, "self >= oldSelf"),
    owner: ruled(TEXT, "oldSelf.hasValue() || self != 'added'", { optionalOldSelf: true }),
    tags: ruled({ type: "array", maxItems: 5, items: TEXT, "x-kubernetes-list-type": "set" }, "self == oldSelf"),
    disks: {
      type: "array",
      maxItems: 5,
      "x-kubernetes-list-type": "map",
      "x-kubernetes-list-map-keys": ["name"],
      items: { type: "object", required: ["name"], properties: { name: TEXT, type: FIXED_TEXT } },
    },
  },
};

/** A CRD with each common sort of transition rule. */
export const GADGET_CRD = smallCrd("example.com/v1", "Gadget", {
  schema: { type: "object", properties: { spec: ruled(GADGET_SPEC, "!has(oldSelf.zone) || has(self.zone)") } },
});

export function configuration(sample) {
  const moved = { data: { key: null }, stringData: { key: "abc" } };
  const binding = { roleRef: { kind: "ClusterRole", name: "view" }, subjects: [{ kind: "User", name: "a" }] };
  const rbac = (kind) => `rbac.authorization.k8s.io/v1 ${kind}`;
  return [
    sample("v1 ConfigMap", "plain", { data: { a: "1" } }, { edits: [{ immutable: true, data: { a: "2" } }] }),
    sample("v1 ConfigMap", "sealed", { immutable: true, data: { a: "1", b: "" }, binaryData: { c: "YWJj" } }),
    sample("v1 Secret", "plain", { data: { key: "YWJj" } }, { edits: [{ data: { key: "YWJk" } }] }),
    sample(
      "v1 Secret",
      "sealed",
      { immutable: true, type: "example.com/a", data: { key: "YWJj" } },
      { edits: [moved, { data: { key: "YWJk" } }] },
    ),
    sample("v1 Secret", "text", { immutable: true, type: "Opaque", stringData: { key: "abc", other: "d" } }),
    sample(rbac("RoleBinding"), "plain", binding, { edits: [{ roleRef: { kind: "Role" } }] }),
    sample(rbac("ClusterRoleBinding"), "plain", binding),
    sample(rbac("Role"), "plain", { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }] }),
    sample("v1 ResourceQuota", "plain", { spec: { hard: { services: "2" }, scopeSelector: { matchExpressions: [] } } }),
    sample("v1 ResourceQuota", "scoped", { spec: { scopes: ["BestEffort", "Terminating"] } }),
    sample("v1 ServiceAccount", "plain", { secrets: [{ name: "a" }] }, { skip: /^secrets\[/ }),
    sample("v1 Namespace", "plain", { spec: { finalizers: ["kubernetes"] } }),
  ];
}

export function others(sample, n) {
  const network = (kind) => `networking.k8s.io/v1 ${kind}`;
  const devices = { devices: { requests: [{ name: "gpu", exactly: { deviceClassName: "gpu" } }] } };
  const target = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
  const event = {
    eventTime: "2026-01-01T00:00:00.000000Z",
    action: "a",
    reason: "b",
    type: "Normal",
    reportingController: "example.com/c",
    reportingInstance: "d",
    regarding: { namespace: `mode-${n}` },
  };
  return [
    {
      title: "CustomResourceDefinition",
      object: smallCrd(`mode${n}.example.com/v1`, "Widget"),
      skip: /^spec\.versions/,
      edits: [{ spec: { scope: "Cluster" } }],
    },
    sample("example.com/v1 Gadget", "plain", {
      spec: { zone: "a", size: 2, tags: ["a", "b"], disks: [{ name: "a", type: "ssd" }] },
    }),
    sample("scheduling.k8s.io/v1 PriorityClass", "plain", { value: 10 }),
    sample("node.k8s.io/v1 RuntimeClass", "plain", { handler: "runc", overhead: { podFixed: { cpu: "1" } } }),
    sample(network("IngressClass"), "plain", { spec: { controller: "example.com/a" } }),
    sample(network("Ingress"), "plain", {
      spec: { ingressClassName: "a", defaultBackend: { service: { name: "a", port: { number: 80 } } } },
    }),
    sample(network("NetworkPolicy"), "plain", { spec: { podSelector: SELECTOR } }),
    sample(
      network("ServiceCIDR"),
      "plain",
      { spec: { cidrs: [`10.${200 + n}.0.0/24`] } },
      { edits: [["10.9.0.0/24"], [`10.${200 + n}.0.0/24`, "fd01::/112"]].map((cidrs) => ({ spec: { cidrs } })) },
    ),
    sample(network("IPAddress"), "plain", {
      metadata: { name: `10.9.9.${n + 1}` },
      spec: { parentRef: { group: "example.com", resource: "a", name: "b" } },
    }),
    sample("discovery.k8s.io/v1 EndpointSlice", "plain", { addressType: "IPv4", endpoints: [] }),
    sample("policy/v1 PodDisruptionBudget", "plain", { spec: { selector: SELECTOR, minAvailable: 1 } }),
    sample("autoscaling/v2 HorizontalPodAutoscaler", "plain", { spec: { scaleTargetRef: target, maxReplicas: 3 } }),
    sample("coordination.k8s.io/v1 Lease", "plain", { spec: { holderIdentity: "a" } }),
    sample("events.k8s.io/v1 Event", "plain", event),
    sample("v1 Node", "new", { spec: { unschedulable: true } }, { edits: [{ spec: { podCIDR: "10.1.0.0/24" } }] }),
    sample(
      "v1 Node",
      "joined",
      { spec: { providerID: "a", podCIDRs: ["10.1.0.0/24"] } },
      { edits: [{ spec: { podCIDRs: ["10.2.0.0/24"] } }] },
    ),
    sample("resource.k8s.io/v1 ResourceClaim", "plain", { spec: devices }),
    sample("resource.k8s.io/v1 ResourceClaimTemplate", "plain", { spec: { spec: devices } }, { grows: false }),
    sample("resource.k8s.io/v1 ResourceSlice", "plain", {
      spec: { driver: "example.com", nodeName: "a", pool: { name: "b", generation: 1, resourceSliceCount: 1 } },
    }),
    sample("resource.k8s.io/v1 DeviceClass", "plain", { spec: { selectors: [{ cel: { expression: "true" } }] } }),
  ];
}
