// Cluster API and Karpenter objects, all in the namespace `fleet` and the cluster `prod`.
import { withValue } from "../../src/base/with-value.js";

export const INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io";

export const resource = (apiVersion, kind, name, spec, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "fleet", ...metadata },
  spec,
});

export const clusterScoped = (apiVersion, kind, name, spec, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  spec,
});

/** A copy with `{ "dotted.path": value }` set. */
export const patched = (object, fields) =>
  Object.entries(fields).reduce((result, [path, value]) => withValue(result, path, value), object);

export const capi = (kind, name, spec, metadata = {}, version = "v1beta2") =>
  resource(`cluster.x-k8s.io/${version}`, kind, name, spec, metadata);

export const reference = (kind, name, version = "v1beta2", group = INFRASTRUCTURE) =>
  version === "v1beta2" ? { apiGroup: group, kind, name } : { apiVersion: `${group}/v1beta2`, kind, name };

const machineSpec = (kind = "AWSMachineTemplate", name = "nodes", version = "v1beta2") => ({
  clusterName: "prod",
  bootstrap: { dataSecretName: "boot" },
  infrastructureRef: reference(kind, name, version),
});

export const machinePool = (replicas, annotations = undefined, kind = "AWSManagedMachinePool", version = "v1beta2") =>
  capi(
    "MachinePool",
    "workers",
    { clusterName: "prod", replicas, template: { spec: machineSpec(kind, "pool", version) } },
    { annotations },
    version,
  );

export const providerPool = (kind, spec) => resource(`${INFRASTRUCTURE}/v1beta2`, kind, "pool", spec);

export const machineOwner = (kind, name, matchLabels = { set: "node" }, labels = matchLabels) =>
  capi(kind, name, {
    clusterName: "prod",
    replicas: 2,
    selector: { matchLabels },
    template: { metadata: { labels }, spec: machineSpec() },
  });

export const machineDeployment = (matchLabels = undefined, labels = undefined) =>
  machineOwner("MachineDeployment", "nodes", matchLabels, labels);

export const ownedBy = (object, { apiVersion, kind, metadata: { name, uid } }) =>
  patched(object, { "metadata.ownerReferences": [{ apiVersion, kind, name, uid, controller: true }] });

/** A Machine whose node is `node-<name>`. */
export const machine = (name, labels = {}) => ({
  ...capi("Machine", name, machineSpec("AWSMachine", name), {
    labels: { "cluster.x-k8s.io/cluster-name": "prod", ...labels },
  }),
  status: { nodeRef: { name: `node-${name}` } },
});

/** A MachineDeployment with its set `nodes-1`, and a Machine `a`, `b`, … for each map of labels. */
export function family(deployment, ...labels) {
  const own = deployment.spec.template.metadata.labels;
  const set = ownedBy(patched(machineOwner("MachineSet", "nodes-1", own), { "metadata.labels": own }), deployment);
  return [deployment, set, ...labels.map((each, index) => ownedBy(machine("abc"[index], each), set))];
}

export const controlPlane = (version, spec = {}) =>
  resource("controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlane", "plane", { version, replicas: 3, ...spec });

export const topology = (fields = {}) =>
  capi("Cluster", "prod", { topology: { classRef: { name: "standard" }, version: "v1.31.2", ...fields } });

export function workload(name, container = {}, spec = {}, namespace = "fleet") {
  const template = {
    metadata: { labels: { app: name } },
    spec: { containers: [{ name: "manager", image: "app", ...container }] },
  };
  return resource(
    "apps/v1",
    "Deployment",
    name,
    { selector: { matchLabels: { app: name } }, template, ...spec },
    { namespace },
  );
}

export const clusterApiAt = (version) =>
  workload("capi", {
    image: `registry.k8s.io/cluster-api/cluster-api-controller:${version}`,
    args: ["--leader-elect"],
  });

export const awsProvider = (version, args = ["--leader-elect"], spec = {}, namespace = "fleet", name = "capa") =>
  workload(
    name,
    { image: `registry.k8s.io/cluster-api-aws/cluster-api-aws-controller:${version}`, args },
    spec,
    namespace,
  );

export function karpenter(variables = {}, spec = {}, namespace = "kube-system") {
  const env = Object.entries(variables).map(([name, value]) => ({ name, value }));
  return workload("karpenter", { image: "public.ecr.aws/karpenter/controller:1.14.1@sha256:00", env }, spec, namespace);
}

export const nodePool = (fields = {}) =>
  patched(
    clusterScoped("karpenter.sh/v1", "NodePool", "general", {
      template: {
        spec: { nodeClassRef: { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: "default" }, requirements: [] },
      },
    }),
    fields,
  );

export const node = (name, labels = {}) =>
  clusterScoped("v1", "Node", name, {}, { labels: { "karpenter.sh/nodepool": "general", ...labels } });

export const pod = (name, nodeName, metadata = {}) =>
  resource("v1", "Pod", name, { nodeName, containers: [{ name: "app", image: "app" }] }, metadata);

export const podTemplate = (name = "headroom") => ({
  apiVersion: "v1",
  kind: "PodTemplate",
  metadata: { name, namespace: "fleet" },
  template: { spec: { containers: [{ name: "pause", image: "pause" }] } },
});

export const capacityBuffer = (spec = {}, name = "warm") =>
  resource("autoscaling.x-k8s.io/v1beta1", "CapacityBuffer", name, {
    podTemplateRef: { name: "headroom" },
    replicas: 3,
    ...spec,
  });
