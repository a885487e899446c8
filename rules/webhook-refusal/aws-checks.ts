import { AWS_MACHINE_POOL, AWS_MANAGED_CONTROL_PLANE, AWS_MANAGED_MACHINE_POOL } from "../../src/rule-kit/index.js";
import {
  atCreation,
  cidr,
  exclusive,
  forbidden,
  isSet,
  matching,
  needs,
  required,
  staysSet,
  under,
  valueOr,
  type Check,
  type Webhook,
} from "./webhook.js";

const is = (field: string, text: string): string => `${valueOr(field, "''")} == '${text}'`;
const TAG_TEXT = String.raw`matches('^[-a-zA-Z0-9\\s_.:=+@/]*$')`;

const TAGS: Check[] = [
  {
    at: "additionalTags.*",
    holds: `key.size() <= 128 && self.size() <= 256 && !key.startsWith('aws:') && key.${TAG_TEXT} && self.${TAG_TEXT}`,
    says: "is not a valid AWS tag",
    fix: "use letters, digits, spaces and _.:=+-@/, at most 128 in the key and 256 in the value, and no aws: prefix",
  },
  { at: "additionalTags", holds: "self.size() <= 50", says: "has more than 50 tags", fix: "remove some" },
];

const VOLUMES: Check[] = [
  {
    at: "{rootVolume,nonRootVolumes.*}",
    holds: `!(self.type in ['io1', 'io2']) || ${isSet("iops")}`,
    says: "has a provisioned type without iops",
    fix: "set iops",
  },
  {
    at: "{rootVolume,nonRootVolumes.*}",
    field: "throughput",
    holds: `!has(self.throughput) || ${is("type", "gp3")}`,
    says: "is for gp3 volumes alone",
    fix: "set type: gp3, or remove throughput",
  },
  required("nonRootVolumes.*", "deviceName"),
];

const SECURITY_GROUPS = exclusive("additionalSecurityGroups.*", "id", "filters");

const LIFECYCLE_HOOKS = under("lifecycleHooks.*", [
  required("", "name"),
  needs("", "notificationTargetARN", "roleARN"),
  needs("", "roleARN", "notificationTargetARN"),
  {
    at: "heartbeatTimeout",
    holds: "duration(self) >= duration('30s') && duration(self) <= duration('48h')",
    says: "must be from 30s to 48h",
    fix: "choose a timeout in that range",
  },
]);

const needsHost = (field: string, test = isSet(field)): Check => ({
  at: "",
  field,
  holds: `!(${test}) || ${is("tenancy", "host")}`,
  says: "needs tenancy: host",
  fix: "set tenancy: host",
});

const MACHINE_TEMPLATE: Check[] = [
  ...TAGS,
  ...VOLUMES,
  SECURITY_GROUPS,
  forbidden("{providerID,cloudInit.secretPrefix,cloudInit.secretCount}", "in a template"),
  exclusive("cloudInit", "insecureSkipSecretsManager", "secureSecretsBackend"),
  exclusive("", "ignition", "cloudInit.secureSecretsBackend"),
  exclusive("", "ignition", "cloudInit.insecureSkipSecretsManager"),
  matching("sshKeyName", /^([!-~]([ -~]*[!-~])?)?$/, "a valid name of a key", "use ASCII, with no space at either end"),
  exclusive("", "hostID", "dynamicHostAllocation"),
  needsHost("hostID"),
  needsHost("dynamicHostAllocation"),
  needsHost("hostAffinity", is("hostAffinity", "host")),
  {
    at: "",
    field: "hostAffinity",
    holds: `${is("hostAffinity", "host")} ? ${isSet("hostID")} || has(self.dynamicHostAllocation) : !has(self.dynamicHostAllocation)`,
    says: "must be host with dynamicHostAllocation, and host needs that or a hostID",
    fix: "set hostAffinity: host together with hostID or dynamicHostAllocation",
  },
];

const LAUNCH_TEMPLATE: Check[] = [
  ...VOLUMES,
  {
    at: "rootVolume.throughput",
    holds: "self >= 125 && self <= 2000",
    says: "must be from 125 to 2000",
    fix: "choose a throughput in that range",
  },
  {
    at: "",
    field: "marketType",
    holds: `!has(self.spotMarketOptions) || ${valueOr("marketType", "''")} in ['', 'Spot']`,
    says: "must be Spot with spotMarketOptions",
    fix: "remove marketType or spotMarketOptions",
  },
  {
    at: "",
    field: "marketType",
    holds: `has(self.capacityReservationId) ? !(${is("marketType", "Spot")}) : !(${is("marketType", "CapacityBlock")})`,
    says: "does not go with capacityReservationId, which CapacityBlock needs and Spot forbids",
    fix: "change marketType or capacityReservationId",
  },
  exclusive("", "capacityReservationId", "spotMarketOptions"),
  {
    at: "",
    field: "capacityReservationPreference",
    holds: `!has(self.capacityReservationId) || ${valueOr("capacityReservationPreference", "''")} in ['', 'CapacityReservationsOnly']`,
    says: "must be CapacityReservationsOnly with a capacityReservationId",
    fix: "remove it",
  },
];

const SELF_MANAGED_POOL: Check[] = [
  ...TAGS,
  ...LIFECYCLE_HOOKS,
  ...under("awsLaunchTemplate", [SECURITY_GROUPS, ...atCreation(LAUNCH_TEMPLATE)]),
  { at: "defaultCoolDown", holds: "!self.startsWith('-')", says: "is negative", fix: "write a duration such as 5m" },
  exclusive("subnets.*", "id", "filters"),
  exclusive("", "awsLaunchTemplate.spotMarketOptions", "mixedInstancesPolicy"),
  {
    at: "refreshPreferences",
    holds:
      "!has(self.maxHealthyPercentage) || has(self.minHealthyPercentage) && self.maxHealthyPercentage - self.minHealthyPercentage <= 100",
    says: "needs a minHealthyPercentage within 100 of maxHealthyPercentage",
    fix: "set minHealthyPercentage",
  },
];

const MANAGED_POOL: Check[] = [
  ...TAGS,
  ...LIFECYCLE_HOOKS,
  {
    at: "updateConfig",
    holds: "has(self.maxUnavailable) != has(self.maxUnavailablePercentage)",
    says: "needs exactly one of maxUnavailable and maxUnavailablePercentage",
    fix: "set one of them",
  },
  { ...exclusive("remoteAccess", "public", "sourceSecurityGroups"), onCreate: true },
  exclusive("", "awsLaunchTemplate", "instanceType"),
  exclusive("", "awsLaunchTemplate", "diskSize"),
  forbidden("awsLaunchTemplate.iamInstanceProfile", "in a managed node group"),
];

const mode = (root: string): string => valueOr("accessConfig.authenticationMode", "'config_map'", root);
const MODES = "['config_map', 'api_and_config_map', 'api']";

const withoutAddon = (field: string, addon: string): Check => ({
  at: "",
  field,
  holds: `!${isSet(field)} || !self.addons.exists(addon, addon.name == '${addon}')`,
  says: `is set while the ${addon} add-on is listed`,
  fix: `remove the ${addon} add-on`,
});

const CONTROL_PLANE: Check[] = [
  ...TAGS,
  exclusive("bastion", "disableIngressRules", "allowedCIDRBlocks"),
  cidr("{bastion.allowedCIDRBlocks.*,secondaryCidrBlock}"),
  {
    at: "secondaryCidrBlock",
    holds:
      "cidr(self).prefixLength() >= 16 && cidr(self).prefixLength() <= 28 && ['100.64.0.0/10', '198.19.0.0/16'].exists(range, cidr(range).containsCIDR(self))",
    says: "must be a /16 to a /28 within 100.64.0.0/10 or 198.19.0.0/16",
    fix: "choose a block in one of those ranges",
  },
  withoutAddon("vpcCni.disable", "vpc-cni"),
  withoutAddon("kubeProxy.disable", "kube-proxy"),
  {
    at: "",
    field: "addons",
    holds: `!has(self.version) || !${isSet("network.vpc.ipv6")} || ${isSet("addons")}`,
    says: "must be listed in an IPv6 cluster",
    fix: "add the vpc-cni add-on",
  },
  {
    at: "network.vpc",
    field: "privateDnsHostnameTypeOnLaunch",
    holds: "!has(self.ipv6) || self.privateDnsHostnameTypeOnLaunch == 'resource-name'",
    says: "must be resource-name with IPv6",
    fix: "write resource-name",
  },
  ...under("iamAuthenticatorConfig", [
    ...["username", "groups"].map((field) => required("{mapRoles,mapUsers}.*", field)),
    matching(
      "mapRoles.*.rolearn",
      /^arn:([^:]*:){4}.*role\//,
      "the ARN of a role",
      "write arn:aws:iam::ACCOUNT:role/NAME",
    ),
    matching(
      "mapUsers.*.userarn",
      /^arn:([^:]*:){4}.*user\//,
      "the ARN of a user",
      "write arn:aws:iam::ACCOUNT:user/NAME",
    ),
  ]),
  ...atCreation([
    {
      at: "",
      field: "secondaryCidrBlock",
      holds: "self.secondaryCidrBlock != self.network.vpc.cidrBlock",
      says: "is the VPC's primary block",
      fix: "choose another block",
    },
    {
      at: "network.vpc",
      field: "secondaryCidrBlocks",
      holds: "self.secondaryCidrBlocks.all(block, block.ipv4CidrBlock != self.cidrBlock)",
      says: "lists the VPC's primary block",
      fix: "remove that item",
    },
    {
      at: "",
      field: "secondaryCidrBlock",
      holds:
        "self.network.vpc.secondaryCidrBlocks == [] || !has(self.secondaryCidrBlock) || self.network.vpc.secondaryCidrBlocks.exists(block, block.ipv4CidrBlock == self.secondaryCidrBlock)",
      says: "is not among network.vpc.secondaryCidrBlocks",
      fix: "list it there too",
    },
    needs("network.vpc.ipv6", "cidrBlock", "poolId"),
    exclusive("network.vpc.ipv6", "poolId", "ipamPool"),
  ]),
  {
    at: "",
    field: "network.vpc.ipv6",
    holds: `${isSet("network.vpc.ipv6")} == ${isSet("network.vpc.ipv6", "oldSelf")}`,
    says: "cannot be added or removed",
    fix: "keep the address family, or build a new cluster",
  },
];

const ACCESS: Check[] = [
  staysSet("", "accessConfig"),
  {
    at: "",
    field: "accessConfig.authenticationMode",
    holds: `!has(self.accessConfig) || ${MODES}.indexOf(${mode("self")}) >= ${MODES}.indexOf(${mode("oldSelf")})`,
    says: "can move only towards api",
    fix: "keep the mode that the cluster has",
  },
  {
    at: "",
    field: "accessEntries",
    holds: `!${isSet("accessEntries")} || ${mode("self")} != 'config_map'`,
    says: "needs an authenticationMode that includes api",
    fix: "set accessConfig.authenticationMode: api_and_config_map",
  },
  {
    at: "",
    field: "accessConfig.bootstrapClusterCreatorAdminPermissions",
    holds: `self.accessConfig.bootstrapClusterCreatorAdminPermissions || ${mode("self")} != 'config_map'`,
    says: "must be true in the config_map mode",
    fix: "remove it",
    onCreate: true,
  },
  {
    at: "accessEntries.*",
    holds: `!(self.type in ['ec2_linux', 'ec2_windows']) || !${isSet("kubernetesGroups")} && !${isSet("accessPolicies")}`,
    says: "is for nodes, and can have no groups or policies",
    fix: "remove kubernetesGroups and accessPolicies",
  },
  {
    at: "accessEntries.*.accessPolicies.*.accessScope",
    holds: `self.type != 'namespace' || ${isSet("namespaces")}`,
    says: "lists no namespace",
    fix: "set namespaces",
  },
];

export const AWS: Webhook[] = [
  {
    kind: "AWSMachineTemplate.infrastructure.cluster.x-k8s.io",
    checks: atCreation(under("spec.template.spec", MACHINE_TEMPLATE)),
  },
  { kind: AWS_MACHINE_POOL, checks: under("spec", SELF_MANAGED_POOL) },
  { kind: AWS_MANAGED_MACHINE_POOL, checks: under("spec", MANAGED_POOL) },
  { kind: AWS_MANAGED_CONTROL_PLANE, checks: under("spec", [...CONTROL_PLANE, ...ACCESS]) },
  {
    kind: "AWSManagedControlPlaneTemplate.controlplane.cluster.x-k8s.io",
    checks: under("spec.template.spec", CONTROL_PLANE),
  },
].map((webhook) => ({ operator: "The AWS provider", versions: ["v1beta2"], ...webhook }));
