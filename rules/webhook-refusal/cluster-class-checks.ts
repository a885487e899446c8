import { CLASS_TEMPLATES, CLUSTER_CLASS } from "../../src/rule-kit/index.js";
import { HEALTH_CHECK, METADATA, naming, ROLLOUT, TAINTS } from "./machines-checks.js";
import { matching, needs, under, uniqueBy, valueOr, type Check, type Webhook } from "./webhook.js";

const PART = ["name", "version", "replicas", "metadata.labels", "metadata.annotations"];
const WORKER = [...PART, "class", "topologyName", "bootstrap.configRef.name", "infrastructureRef.name"];

const BUILTINS = Object.entries({
  cluster: [
    ...["name", "namespace", "uid", "metadata.labels", "metadata.annotations"],
    ...["", ".version", ".class", ".classNamespace", ".classRef.name", ".classRef.namespace"].map(
      (field) => `topology${field}`,
    ),
    ...["", ".serviceDomain", ".services", ".pods", ".ipFamily"].map((field) => `network${field}`),
  ],
  controlPlane: [...PART, "machineTemplate.infrastructureRef.name"],
  machineDeployment: WORKER,
  machinePool: WORKER,
}).flatMap(([part, fields]) => [`builtin.${part}`, ...fields.map((field) => `builtin.${part}.${field}`)]);

const oneOf = (at: string, first: string, second: string, unless = "false"): Check => ({
  at,
  holds: `${unless} || has(self.${first}) != has(self.${second})`,
  says: `needs exactly one of ${first} and ${second}`,
  fix: `set either ${first} or ${second}`,
});

const JSON_PATCH: Check[] = [
  matching("op", /^(add|replace|remove)$/, "add, replace or remove", "use one of those"),
  matching("path", /^\/spec/, "under /spec", "patch only the template's spec"),
  {
    at: "",
    field: "path",
    holds: "!self.path.matches(self.op == 'add' ? '/[0-9]*[1-9][0-9]*(/|$)' : '/[0-9]+(/|$)')",
    says: "reaches into a list, where a patch can only add at 0 or at -",
    fix: "replace the whole list",
  },
  oneOf("", "value", "valueFrom", "self.op == 'remove'"),
  oneOf("valueFrom", "template", "variable"),
  {
    at: "valueFrom.variable",
    holds: `self.startsWith('builtin.') ? self in ${JSON.stringify(BUILTINS)} : self == 'builtin' || ${valueOr("spec.variables", "[]", "object")}.exists(one, one.name == self.find('^[^.[]+'))`,
    says: "reads a variable that is not defined",
    fix: "define the variable in spec.variables, or correct its name",
  },
];

const TEMPLATE_KINDS = matching(
  `${CLASS_TEMPLATES}.kind`,
  /.Template$/,
  "the kind of a template",
  "name a kind that ends in Template",
);

const CHECKS: Check[] = [
  uniqueBy("workers.*", "class"),
  uniqueBy("{patches,variables}", "name"),
  ...under("{controlPlane,workers.*.*,workers.*.*.template}", [
    ...METADATA,
    ...TAINTS,
    ...under("{healthCheck,machineHealthCheck}", HEALTH_CHECK),
  ]),
  ...under("workers.machineDeployments.*", ROLLOUT),
  naming("{infrastructure,controlPlane,workers.*.*}.{naming,namingStrategy}.template"),
  ...["healthCheck", "machineHealthCheck"].map((field) => needs("controlPlane", field, "machineInfrastructure")),
  {
    at: "variables.*.name",
    holds: "self != 'builtin' && !self.contains('.')",
    says: "is reserved, or has a dot",
    fix: "rename the variable",
  },
  { at: "patches.*.name", holds: "self != 'inline'", says: "is reserved", fix: "rename the patch" },
  oneOf("patches.*", "definitions", "external"),
  ...under("patches.*.definitions.*.jsonPatches.*", JSON_PATCH),
  {
    at: "kubernetesVersions",
    holds:
      "self.all(i, text, i == 0 || [[semver(self[i - 1], true), semver(text, true)]].all(pair, pair[1].compareTo(pair[0]) >= 0 && text != self[i - 1] && pair[1].minor() - pair[0].minor() <= 1))",
    says: "must rise, and leave out no minor version",
    fix: "list the versions oldest first, with at least one of each minor",
  },
];

export const CLUSTER_CLASSES: Webhook[] = [
  { operator: "Cluster API", kind: CLUSTER_CLASS, checks: [TEMPLATE_KINDS, ...under("spec", CHECKS)] },
];
