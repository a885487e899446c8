import { type Check, isSet, under, uniqueBy, valueOr, type Webhook } from "./webhook.js";

const CREATION = valueOr("creationPolicy", "'Owner'");

const CHECKS: Check[] = [
  {
    at: "",
    holds: `${isSet("data")} || ${isSet("dataFrom")}`,
    says: "has neither data nor dataFrom",
    fix: "list what to fetch",
  },
  {
    at: "target",
    field: "deletionPolicy",
    holds: `self.deletionPolicy == 'Delete' ? ${CREATION} in ['Owner', 'Orphan'] : self.deletionPolicy != 'Merge' || ${CREATION} != 'None'`,
    says: "does not go with the creationPolicy",
    fix: "set deletionPolicy to Retain",
  },
  {
    at: "dataFrom.*",
    holds: `[has(self.find), has(self.extract), ${isSet("sourceRef.generatorRef")}].filter(given, given).size() <= 1 && (has(self.find) || has(self.extract) || has(self.sourceRef))`,
    says: "needs exactly one of extract, find and a generator",
    fix: "give each its own item",
  },
  {
    ...uniqueBy("data", "secretKey"),
    holds: `${valueOr("spec.target.deletionPolicy", "'Retain'", "object")} != 'Retain' || ${uniqueBy("data", "secretKey").holds}`,
  },
];

export const EXTERNAL_SECRETS: Webhook[] = [
  {
    operator: "External Secrets",
    kind: "ExternalSecret.external-secrets.io",
    versions: ["v1", "v1beta1"],
    checks: under("spec", CHECKS),
  },
];
