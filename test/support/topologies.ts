// A ClusterClass on AWS with its templates, and a Cluster made from it.
import { capi, INFRASTRUCTURE, patched, resource, topology } from "./fleet.js";

const template = (group, kind, name, spec) => resource(`${group}/v1beta2`, kind, name, { template: { spec } });
const naming = ({ apiVersion, kind, metadata: { name } }) => ({ templateRef: { apiVersion, kind, name } });

export const machineTemplate = (name = "worker", spec = {}) =>
  template(INFRASTRUCTURE, "AWSMachineTemplate", name, { instanceType: "m6i.large", ...spec });
export const bootstrapTemplate = (spec = {}, name = "worker") =>
  template("bootstrap.cluster.x-k8s.io", "KubeadmConfigTemplate", name, spec);
const clusterTemplate = template(INFRASTRUCTURE, "AWSClusterTemplate", "standard", {});
const planeTemplate = template("controlplane.cluster.x-k8s.io", "KubeadmControlPlaneTemplate", "standard", {
  kubeadmConfigSpec: {},
});

export const OTHER_TEMPLATES = [clusterTemplate, planeTemplate, machineTemplate("plane")];
export const TEMPLATES = [...OTHER_TEMPLATES, machineTemplate(), bootstrapTemplate()];

export function classPatch(field, from, more = {}, kind = "AWSMachineTemplate") {
  const matchResources =
    kind === "AWSMachineTemplate" ? { machineDeploymentClass: { names: ["*"] } } : { infrastructureCluster: true };
  const selector = { apiVersion: `${INFRASTRUCTURE}/v1beta2`, kind, matchResources };
  return {
    name: field,
    definitions: [{ selector, jsonPatches: [{ op: "add", path: `/spec/template/spec/${field}`, ...from }] }],
    ...more,
  };
}

export const classVariable = (name, schema = {}, required = false) => ({
  name,
  required,
  schema: { openAPIV3Schema: { type: "string", ...schema } },
});

export const workerClass = (name = "general", machines = "worker") => ({
  class: name,
  bootstrap: naming(bootstrapTemplate()),
  infrastructure: naming(machineTemplate(machines)),
});

export const clusterClass = (fields = {}) =>
  patched(
    capi("ClusterClass", "standard", {
      infrastructure: naming(clusterTemplate),
      controlPlane: { ...naming(planeTemplate), machineInfrastructure: naming(machineTemplate("plane")) },
      workers: { machineDeployments: [workerClass()] },
      variables: [
        classVariable("size", { default: "m6i.large" }),
        classVariable("owner"),
        classVariable("region", { default: "north" }),
      ],
      patches: [
        classPatch("instanceType", { valueFrom: { variable: "size" } }),
        classPatch("region", { valueFrom: { variable: "region" } }, {}, "AWSClusterTemplate"),
      ],
    }),
    fields,
  );

export const cluster = (variables = {}, worker = {}, rest = {}) =>
  topology({
    controlPlane: { replicas: 3 },
    variables: Object.entries(variables).map(([name, value]) => ({ name, value })),
    workers: { machineDeployments: [{ name: "md", class: "general", replicas: 2, ...worker }] },
    ...rest,
  });
