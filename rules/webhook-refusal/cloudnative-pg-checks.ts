import { type Check, matching, staysSet, under, valueOr, type Webhook } from "./webhook.js";

const sizeIn = (root: string): string =>
  `quantity(string(has(${root}.size) ? ${root}.size : ${root}.pvcTemplate.resources.requests.storage))`;
const shrinks = (now: string, old: string): string => `${sizeIn(now)}.isLessThan(${sizeIn(old)})`;

/** An image's tag starts with the major version. */
const majorIn = (root: string): string =>
  `(has(${root}.imageCatalogRef) ? ${root}.imageCatalogRef.major : int(${root}.imageName.split('@')[0].find(':[0-9]+[^/:]*$').find('[0-9]+')))`;

const unchanged = (field: string, fallback: string, unless = "false"): Check => ({
  at: "",
  field,
  holds: `${unless} || ${valueOr(field, fallback)} == ${valueOr(field, fallback, "oldSelf")}`,
  says: "cannot change",
  fix: "keep the value, or restore into a new Cluster",
});

const PARAMETERS = "postgresql.parameters";
const SLOTS = "replicationSlots.highAvailability";

const CHECKS: Check[] = [
  {
    at: "{storage,walStorage}",
    holds: `!${shrinks("self", "oldSelf")}`,
    says: "cannot shrink",
    fix: "keep the size, or restore into a smaller new Cluster",
  },
  staysSet("", "walStorage"),
  {
    at: "",
    field: "tablespaces",
    holds: `${valueOr("tablespaces", "[]", "oldSelf")}.all(old, ${valueOr("tablespaces", "[]")}.exists(now, now.name == old.name && !${shrinks("now.storage", "old.storage")}))`,
    says: "cannot lose a tablespace, or shrink one",
    fix: "keep each tablespace at its size",
  },
  unchanged("postgresUID", "26"),
  unchanged("postgresGID", "26"),
  unchanged(`${SLOTS}.slotPrefix`, "'_cnpg_'", `!${valueOr(`${SLOTS}.enabled`, "true", "oldSelf")}`),
  {
    at: "",
    field: "imageName",
    holds: `${majorIn("self")} >= ${valueOr("status.pgDataImageInfo.majorVersion", majorIn("oldSelf"), "oldObject")}`,
    says: "goes back a major version",
    fix: "stay on the major version that wrote the data",
  },
  {
    at: "",
    field: "imageName",
    holds: `self.imageName == oldSelf.imageName || ${valueOr("primaryUpdateMethod", "''")} != 'switchover' || ${valueOr(PARAMETERS, "{}")}.all(name, value, !(name in ${valueOr(PARAMETERS, "{}", "oldSelf")}) || oldSelf.postgresql.parameters[name] == value)`,
    says: "changes together with parameters, which a switchover does not allow",
    fix: "change the parameters in a pull request of their own",
  },
  {
    at: "",
    field: `${PARAMETERS}.wal_level`,
    holds: `${valueOr(`${PARAMETERS}.wal_level`, "''")} != 'minimal' || ${valueOr(`${PARAMETERS}.wal_level`, "''", "oldSelf")} == 'minimal'`,
    says: "cannot become minimal",
    fix: "keep replica or logical",
  },
  {
    at: "maxSyncReplicas",
    holds: `self < ${valueOr("spec.instances", "1", "object")}`,
    says: "must be less than instances",
    fix: "lower it, or add an instance",
  },
  {
    at: "minSyncReplicas",
    holds: `self <= ${valueOr("spec.maxSyncReplicas", "0", "object")}`,
    says: "is over maxSyncReplicas",
    fix: "raise maxSyncReplicas",
  },
  {
    at: "bootstrap",
    holds: "self.size() <= 1",
    says: "has more than one method",
    fix: "keep one of initdb, recovery and pg_basebackup",
  },
];

const NAME = matching(
  "metadata.name",
  /^[a-z]([-a-z0-9]{0,48}[a-z0-9])?$/,
  "a DNS label of at most 50 characters",
  "shorten the name",
);

export const CLOUDNATIVE_PG: Webhook[] = [
  { operator: "CloudNativePG", kind: "Cluster.postgresql.cnpg.io", checks: [NAME, ...under("spec", CHECKS)] },
];
