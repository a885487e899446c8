// Checks that several of Cluster API's webhooks share.
import { LABEL_VALUE } from "../../src/rule-kit/index.js";
import { hasFormat, matching, valueOr, type Check } from "./webhook.js";

export const version = (at: string): Check =>
  matching(
    at,
    /^(v?(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)[-\w.+]*)?$/,
    "a valid semantic version",
    "write the version with its patch number, such as v1.33.1",
  );

export const intOrPercent = (at: string): Check => ({
  at,
  holds: "type(self) != string || self.matches('^[-+]?[0-9]+%$')",
  says: "is neither a number nor a percentage",
  fix: "write a number without quotes, or a percentage such as 25%",
});

export const NAME_IS_LABEL: Check = {
  at: "metadata.name",
  holds: hasFormat("labelValue", "self"),
  says: "does not fit in a label",
  fix: "use a name of at most 63 characters",
};

const KEY = {
  says: "has a key that is not valid",
  fix: "use at most 63 letters, digits, -, _ or ., after an optional DNS name and /",
};

export const METADATA: Check[] = [
  { at: "metadata.labels.*", holds: hasFormat("qualifiedName", "key"), ...KEY },
  { at: "metadata.annotations.*", holds: hasFormat("qualifiedName", "key.lowerAscii()"), ...KEY },
  {
    at: "metadata.labels.*",
    holds: hasFormat("labelValue", "self"),
    says: "is not a valid label value",
    fix: `use ${LABEL_VALUE.description}`,
  },
];

export const TAINTS: Check[] = [
  {
    at: "taints.*.key",
    holds: `self == 'node.kubernetes.io/out-of-service' || !self.matches('^(node([.]cloudprovider)?[.]kubernetes[.]io/.*|node-role[.]kubernetes[.]io/master|node[.]cluster[.]x-k8s[.]io/(uninitialized|outdated-revision))$')`,
    says: "is reserved",
    fix: "use a key under your own domain",
  },
  { at: "taints.*.key", holds: hasFormat("qualifiedName", "self"), ...KEY, says: "is not a valid key" },
];

const ROLLING_UPDATE = "{rollout.strategy,strategy}.rollingUpdate";

export const ROLLOUT: Check[] = [
  intOrPercent(`${ROLLING_UPDATE}.{maxSurge,maxUnavailable}`),
  {
    at: ROLLING_UPDATE,
    holds: `${valueOr("maxSurge", "1")} != 0 || ${valueOr("maxUnavailable", "0")} != 0`,
    says: "has maxUnavailable and maxSurge both at 0",
    fix: "set maxUnavailable or maxSurge to 1 or more",
  },
  intOrPercent("{strategy.,healthCheck.,}remediation.maxInFlight"),
];

const TOO_SHORT = {
  says: "must be at least 30 seconds",
  fix: "allow 30 seconds or more, or write 0 to switch the check off",
};

export const HEALTH_CHECK: Check[] = [
  { at: "checks.nodeStartupTimeoutSeconds", holds: "self == 0 || self >= 30", ...TOO_SHORT },
  {
    at: "nodeStartupTimeout",
    holds: "duration(self) == duration('0s') || duration(self) >= duration('30s')",
    ...TOO_SHORT,
  },
  intOrPercent("{remediation.triggerIf.unhealthyLessThanOrEqualTo,maxUnhealthy}"),
];

export const naming = (at: string): Check => ({
  at,
  isTemplate: true,
  holds: "self.matches('^([-a-z0-9.]|<[^>]*>)*$') && !self.matches('^[-.]|[-.]$')",
  says: "gives names that are not valid",
  fix: "use only lower-case letters, digits, - and . around the {{ }} parts",
});

export const MACHINE_NAMING: Check[] = [
  naming("{machineNaming,machineNamingStrategy}.template"),
  {
    at: "{machineNaming,machineNamingStrategy}.template",
    isTemplate: true,
    holds: "self == '' || self.contains('< .random >')",
    says: "lacks {{ .random }}",
    fix: "add {{ .random }}, spaced exactly so",
  },
];
