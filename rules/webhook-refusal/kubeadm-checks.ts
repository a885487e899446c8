import { KUBEADM_CONTROL_PLANE } from "../../src/rule-kit/index.js";
import { MACHINE_NAMING, METADATA, TAINTS, version } from "./machines-checks.js";
import { type Check, exclusive, isSet, matching, required, under, uniqueBy, valueOr, type Webhook } from "./webhook.js";

const IS_IGNITION = `${valueOr("format", "''")} == 'ignition'`;
const each = (list: string, test: string): string => `${valueOr(list, "[]")}.all(item, ${test})`;

const notWithIgnition = (field: string, holds: string): Check => ({
  at: "",
  field,
  holds: `!(${IS_IGNITION}) || ${holds}`,
  says: "has a setting that Ignition does not support",
  fix: "remove the setting, or use the cloud-config format",
});

const CONFIG: Check[] = [
  exclusive("files.*", "content", "contentFrom"),
  exclusive("users.*", "passwd", "passwdFrom"),
  ...["name", "key"].map((field) => required("{files.*.contentFrom,users.*.passwdFrom}.secret", field)),
  uniqueBy("files", "path"),
  {
    at: "",
    field: "ignition",
    holds: `!has(self.ignition) || ${IS_IGNITION}`,
    says: "is set while format is not ignition",
    fix: "set format: ignition",
  },
  notWithIgnition("users", each("users", `!${isSet("inactive", "item")}`)),
  notWithIgnition("files", each("files", `!${valueOr("encoding", "''", "item")}.startsWith('gzip')`)),
  notWithIgnition("bootCommands", "!has(self.bootCommands)"),
  notWithIgnition(
    "diskSetup.partitions",
    each("diskSetup.partitions", `${valueOr("tableType", "'gpt'", "item")} == 'gpt'`),
  ),
  notWithIgnition(
    "diskSetup.filesystems",
    each("diskSetup.filesystems", `!${isSet("replaceFS", "item")} && !${isSet("partition", "item")}`),
  ),
  {
    at: "diskSetup.partitions.*.diskLayout",
    holds: "self.map(part, part.percentage).sum() <= 100",
    says: "adds up to more than 100%",
    fix: "lower the percentages",
  },
  {
    at: "joinConfiguration.discovery.file.kubeConfig.user",
    holds: "has(self.authProvider) != has(self.exec)",
    says: "needs exactly one of authProvider and exec",
    fix: "set either authProvider or exec",
  },
];

const CLUSTER_CONFIGURATION = "kubeadmConfigSpec.clusterConfiguration";
const HAS_EXTERNAL_ETCD = (root: string): string => isSet(`${CLUSTER_CONFIGURATION}.etcd.external`, root);
const SURGE = "{rollout.strategy,rolloutStrategy}.rollingUpdate.maxSurge";
const CERTIFICATE_DAYS = valueOr(`${CLUSTER_CONFIGURATION}.certificateValidityPeriodDays`, "0");
const healthTimeout = (phase: string): string =>
  valueOr(`${phase}Configuration.timeouts.controlPlaneComponentHealthCheckSeconds`, "-1");

const PLANE_AND_TEMPLATE: Check[] = [
  ...under("kubeadmConfigSpec", CONFIG),
  ...under("machineTemplate", METADATA),
  ...under("machineTemplate.spec", TAINTS),
  ...MACHINE_NAMING,
  { at: SURGE, holds: "type(self) == string || self in [0, 1]", says: "must be 0 or 1", fix: "write 1" },
  exclusive(`${CLUSTER_CONFIGURATION}.etcd`, "local", "external"),
  matching(
    `${CLUSTER_CONFIGURATION}.{dns,etcd.local}.imageTag`,
    /^[-\w.]*$/,
    "a valid image tag",
    "use only letters, digits, dots, - and _",
  ),
  matching(
    `${CLUSTER_CONFIGURATION}.dns.imageTag`,
    /^(v?\d|$)/,
    "a version of CoreDNS",
    "write a version, such as v1.12.1",
  ),
  {
    at: "kubeadmConfigSpec",
    holds: `${healthTimeout("init")} == ${healthTimeout("join")}`,
    says: "gives controlPlaneComponentHealthCheckSeconds different values for init and join",
    fix: "set it alike in initConfiguration and joinConfiguration",
  },
  {
    at: "",
    field: `${CLUSTER_CONFIGURATION}.certificateValidityPeriodDays`,
    holds: `${CERTIFICATE_DAYS} <= ${valueOr(`${CLUSTER_CONFIGURATION}.caCertificateValidityPeriodDays`, "3650")}`,
    says: "is longer than the life of the certificate authority",
    fix: "shorten it",
  },
  {
    at: "",
    field: "rollout.before.certificatesExpiryDays",
    holds: `${CERTIFICATE_DAYS} == 0 || ${valueOr("rollout.before.certificatesExpiryDays", "0")} < ${CERTIFICATE_DAYS}`,
    says: "must be less than certificateValidityPeriodDays",
    fix: "lower it",
  },
];

const CORE_DNS = (root: string): string => `semver(${root}.find('[0-9]+[.][0-9]+[.][0-9]+'))`;

const PLANE: Check[] = [
  ...PLANE_AND_TEMPLATE,
  version("version"),
  { at: "replicas", holds: "self > 0", says: "must be 1 or more", fix: "keep at least one replica" },
  {
    at: "replicas",
    holds: `self <= 0 || self % 2 == 1 || ${HAS_EXTERNAL_ETCD("object.spec")}`,
    says: "is even, while etcd runs on these Machines",
    fix: "use 1, 3 or 5 replicas",
  },
  {
    at: SURGE,
    holds: `self != 0 || ${valueOr("spec.replicas", "1", "object")} >= 3`,
    says: "needs at least 3 replicas",
    fix: "set maxSurge to 1, or replicas to 3",
  },
  {
    at: "",
    field: `${CLUSTER_CONFIGURATION}.etcd`,
    holds: `${HAS_EXTERNAL_ETCD("self")} == ${HAS_EXTERNAL_ETCD("oldSelf")}`,
    says: "cannot change between local and external",
    fix: "keep etcd where it is, or build a new cluster",
  },
  {
    at: `${CLUSTER_CONFIGURATION}.dns.imageTag`,
    holds: `!${CORE_DNS("self")}.isLessThan(${CORE_DNS("oldSelf")}) || 'controlplane.cluster.x-k8s.io/skip-coredns' in ${valueOr("metadata.annotations", "{}", "object")}`,
    says: "takes CoreDNS back, and its configuration migrates only forwards",
    fix: "keep the newer version",
  },
];

export const KUBEADM: Webhook[] = [
  { kind: KUBEADM_CONTROL_PLANE, checks: under("spec", PLANE) },
  {
    kind: "KubeadmControlPlaneTemplate.controlplane.cluster.x-k8s.io",
    checks: under("spec.template.spec", PLANE_AND_TEMPLATE),
  },
  { kind: "KubeadmConfig.bootstrap.cluster.x-k8s.io", checks: under("spec", CONFIG) },
  {
    kind: "KubeadmConfigTemplate.bootstrap.cluster.x-k8s.io",
    checks: under("spec.template", [...METADATA, ...under("spec", CONFIG)]),
  },
].map((webhook) => ({ operator: "Cluster API", ...webhook }));
