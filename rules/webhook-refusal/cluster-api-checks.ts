import {
  CLUSTER,
  MACHINE_DEPLOYMENT,
  MACHINE_HEALTH_CHECK,
  MACHINE_POOL,
  MACHINE_SET,
} from "../../src/rule-kit/index.js";
import { HEALTH_CHECK, MACHINE_NAMING, METADATA, NAME_IS_LABEL, ROLLOUT, TAINTS, version } from "./machines-checks.js";
import { cidr, forbidden, staysSet, under, uniqueBy, valueOr, type Check, type Webhook } from "./webhook.js";

const MACHINE_TEMPLATE: Check[] = [
  version("spec.template.spec.version"),
  ...under("spec.template", METADATA),
  {
    at: "spec",
    field: "template.spec.clusterName",
    holds: "self.clusterName == self.template.spec.clusterName",
    says: "differs from spec.clusterName",
    fix: "name the same cluster in both",
  },
  {
    at: "spec.template.spec.bootstrap",
    holds: "has(self.configRef) || has(self.dataSecretName)",
    says: "has neither configRef nor dataSecretName",
    fix: "set one of them",
  },
];

const MACHINE_OWNER: Check[] = [
  ...MACHINE_TEMPLATE,
  ...under("spec.template.spec", TAINTS),
  ...under("spec", MACHINE_NAMING),
  {
    at: "spec.template.spec.taints.*.key",
    holds: "self != 'node-role.kubernetes.io/control-plane'",
    says: "is for control planes alone",
    fix: "remove the taint",
  },
  {
    at: "metadata.annotations.*",
    holds: `key != 'machineset.cluster.x-k8s.io/skip-preflight-checks' || self == '' || self.split(',').all(name, name.trim() in ['All', 'KubeadmVersionSkew', 'KubernetesVersionSkew', 'ControlPlaneIsStable', 'ControlPlaneVersionSkew'])`,
    says: "names a preflight check that does not exist",
    fix: "list All, KubeadmVersionSkew, KubernetesVersionSkew, ControlPlaneIsStable or ControlPlaneVersionSkew",
  },
];

const TOPOLOGY: Check[] = [
  version("version"),
  ...under("{controlPlane,workers.*.*}", [
    ...METADATA,
    ...TAINTS,
    ...under("{healthCheck,machineHealthCheck}", HEALTH_CHECK),
  ]),
  ...under("workers.machineDeployments.*", ROLLOUT),
  uniqueBy("{workers.*,variables,workers.*.*.variables.overrides,controlPlane.variables.overrides}", "name"),
];

const CLUSTER_CHECKS: Check[] = [
  NAME_IS_LABEL,
  cidr("spec.clusterNetwork.{pods,services}.cidrBlocks.*"),
  staysSet("spec", "topology"),
  // A topology's controller writes the two references itself.
  ...["infrastructureRef", "controlPlaneRef"].map((field) => {
    const check = staysSet("spec", field);
    return { ...check, holds: `has(self.topology) || ${check.holds}` };
  }),
  {
    at: "spec",
    holds: "has(self.topology) || has(self.infrastructureRef) || has(self.controlPlaneRef)",
    says: "has no topology, infrastructureRef or controlPlaneRef",
    fix: "set one of them",
    onCreate: true,
  },
  {
    at: "spec",
    field: "topology",
    holds: `!has(self.topology) || has(oldSelf.topology) || 'unsafe.topology.cluster.x-k8s.io/disable-update-class-name-check' in ${valueOr("metadata.annotations", "{}", "object")}`,
    says: "cannot be added to a Cluster that exists",
    fix: "make a new Cluster from the class, and move the workloads to it",
  },
  {
    at: "metadata.annotations.*",
    holds:
      "key != 'topology.cluster.x-k8s.io/upgrade-concurrency' || !has(object.spec.topology) || self.matches('^[+]?0*[1-9][0-9]*$')",
    says: "is not a whole number of 1 or more",
    fix: 'write a number such as "2"',
  },
  ...under("spec.topology", TOPOLOGY),
];

export const CLUSTER_API: Webhook[] = [
  { kind: CLUSTER, checks: CLUSTER_CHECKS },
  { kind: MACHINE_DEPLOYMENT, checks: [NAME_IS_LABEL, ...MACHINE_OWNER, ...under("spec", ROLLOUT)] },
  { kind: MACHINE_SET, checks: MACHINE_OWNER },
  {
    kind: MACHINE_POOL,
    checks: [
      ...MACHINE_TEMPLATE,
      forbidden("spec.template.spec.taints", "on a MachinePool, where taints are not implemented"),
    ],
  },
  { kind: MACHINE_HEALTH_CHECK, checks: under("spec", HEALTH_CHECK) },
].map((webhook) => ({ operator: "Cluster API", ...webhook }));
