// Seeded workloads, and seeded namespaces that each admit some of them.
import fc from "fast-check";
import { clusterWide, object } from "./shop.js";

const sample = (arbitrary, count) => fc.sample(arbitrary, { seed: 20260101, numRuns: count, unbiased: true });
const pick = (...values) => fc.constantFrom(...values);
/** Mostly the first, so that a pod seldom has two faults to hide one behind the other. */
const mostly = (usual, ...others) =>
  fc.oneof({ weight: 6, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: pick(...others) });

const HARDENED = { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };
const CONFINED = { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } };
const amounts = (cpu, memory) => ({ cpu, memory });

const container = (name) =>
  fc.record({
    name: pick(name),
    image: mostly("app:1", "app:latest"),
    securityContext: mostly(
      HARDENED,
      undefined,
      { privileged: true },
      { ...HARDENED, runAsUser: 0 },
      { ...HARDENED, runAsNonRoot: false },
      { ...HARDENED, seccompProfile: { type: "Unconfined" } },
      { ...HARDENED, seLinuxOptions: { type: "container_engine_t" } },
      ...["NET_BIND_SERVICE", "CHOWN", "NET_ADMIN"].map((one) => ({
        ...HARDENED,
        capabilities: { drop: ["ALL"], add: [one] },
      })),
    ),
    resources: pick(
      undefined,
      { requests: amounts("100m", "64Mi") },
      { requests: amounts("600m", "600Mi") },
      { limits: amounts("500m", "256Mi") },
      { requests: amounts("50m", "128Mi"), limits: amounts("1", "128Mi") },
      { requests: amounts("250m", "256Mi"), limits: amounts("500m", "0.5Gi") },
      { requests: amounts("1500m", "1Gi"), limits: amounts("2", "2Gi") },
    ),
    readinessProbe: name === "main" ? mostly(undefined, { tcpSocket: { port: 80, host: "db" } }) : pick(undefined),
  });

const sysctl = (name) => ({ ...CONFINED, sysctls: [{ name, value: "1" }] });
const pod = fc.record({
  containers: fc.oneof(fc.tuple(container("main")), fc.tuple(container("main"), container("proxy"))),
  initContainers: fc.oneof(
    pick([]),
    pick([]),
    fc.tuple(container("setup"), pick(undefined, "Always")).map(([one, restartPolicy]) => [{ ...one, restartPolicy }]),
  ),
  securityContext: mostly(
    CONFINED,
    { runAsNonRoot: true },
    ...["net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_syncookies", "kernel.msgmax"].map(sysctl),
  ),
  hostPID: mostly(false, false, true),
  activeDeadlineSeconds: pick(undefined, 60),
  volumes: mostly(
    [{ name: "data", emptyDir: {} }],
    [{ name: "data", hostPath: { path: "/data" } }],
    [{ name: "data", nfs: { server: "files", path: "/" } }],
  ),
});

/** Each is a function from a namespace to `{ workload, pod }`. */
export const seededWorkloads = (count) =>
  sample(fc.tuple(pod, pick("Deployment", "Job", "CronJob"), mostly({ team: "shop" }, {})), count).map(
    ([given, kind, more], index) =>
      (namespace) => {
        const [name, isJob] = [`app-${index}`, kind !== "Deployment"];
        const labels = { app: name, ...more };
        const spec = isJob ? { ...given, restartPolicy: "Never" } : { ...given, activeDeadlineSeconds: undefined };
        const template = { metadata: { labels }, spec };
        const body = {
          Deployment: { selector: { matchLabels: { app: name } }, template },
          Job: { template },
          CronJob: { schedule: "0 * * * *", jobTemplate: { spec: { template } } },
        }[kind];
        return {
          workload: object(isJob ? "batch/v1" : "apps/v1", kind, name, { metadata: { namespace }, spec: body }),
          pod: object("v1", "Pod", name, { metadata: { namespace, labels }, spec }),
        };
      },
  );

const ROOMY = "1000";
const gates = fc.record({
  level: pick("privileged", "privileged", "baseline", "restricted"),
  version: pick("latest", "v1.18", "v1.22", "v1.28", "v1.31"),
  policy: pick("none", "none", "images", "teams", "containers"),
  limits: pick(
    undefined,
    undefined,
    [{ type: "Container", default: amounts("500m", "512Mi"), defaultRequest: amounts("100m", "64Mi") }],
    [{ type: "Container", max: amounts("1", "1Gi") }],
    [{ type: "Container", min: amounts("100m", "100Mi") }],
    [{ type: "Container", maxLimitRequestRatio: { cpu: "4" } }],
    [{ type: "Pod", max: amounts("2", "2Gi") }],
  ),
  quota: pick(
    undefined,
    undefined,
    { hard: { "requests.cpu": ROOMY } },
    { hard: { "limits.memory": `${ROOMY}Gi` } },
    { hard: { cpu: ROOMY }, scopes: ["NotBestEffort"] },
    { hard: { "requests.cpu": "500m", "limits.memory": "1Gi" }, scopes: ["Terminating"] },
  ),
});

/** Each is `[Namespace, ...what is in it]`. */
export const seededNamespaces = (count) =>
  sample(gates, count).map(({ level, version, policy, limits, quota }, index) => {
    const metadata = { namespace: `team-${index}` };
    const labels = {
      policy,
      "pod-security.kubernetes.io/enforce": level,
      "pod-security.kubernetes.io/enforce-version": version,
    };
    return [
      clusterWide("v1", "Namespace", metadata.namespace, { metadata: { labels } }),
      object("v1", "ConfigMap", "allowance", { metadata, data: { containers: String(1 + (index % 2)) } }),
      limits && object("v1", "LimitRange", "limits", { metadata, spec: { limits } }),
      quota && object("v1", "ResourceQuota", "compute", { metadata, spec: quota }),
    ].filter(Boolean);
  });

const GROUP = "admissionregistration.k8s.io/v1";
const policyOnPods = (name, spec, binding = {}) => [
  clusterWide(GROUP, "ValidatingAdmissionPolicy", name, {
    spec: {
      matchConstraints: {
        resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }],
      },
      ...spec,
    },
  }),
  clusterWide(GROUP, "ValidatingAdmissionPolicyBinding", name, {
    spec: {
      policyName: name,
      validationActions: ["Deny"],
      matchResources: { namespaceSelector: { matchLabels: { policy: name } } },
      ...binding,
    },
  }),
];

export const POLICIES = [
  ...policyOnPods("images", {
    variables: [{ name: "all", expression: "object.spec.containers + object.spec.?initContainers.orValue([])" }],
    validations: [{ expression: "variables.all.all(one, !one.image.endsWith(':latest'))" }],
  }),
  ...policyOnPods("teams", {
    matchConditions: [{ name: "services", expression: "object.spec.restartPolicy == 'Always'" }],
    validations: [{ expression: "'team' in object.metadata.labels", message: "name a team" }],
  }),
  ...policyOnPods(
    "containers",
    {
      paramKind: { apiVersion: "v1", kind: "ConfigMap" },
      validations: [{ expression: "size(object.spec.containers) <= int(params.data.containers)" }],
    },
    { paramRef: { name: "allowance", parameterNotFoundAction: "Deny" } },
  ),
];
