import type { GroupKind } from "../../src/rule-kit/index.js";

/** One test that a validating webhook makes. */
export interface Check {
  /** The values to test, as `findAll` takes them. It lists the places of all API versions. */
  at: string;
  /**
   * CEL that is true of what is admitted. It sees `self`, its `key` and the whole `object`. One that names `oldSelf` or
   * `oldObject` is for updates alone.
   */
  holds: string;
  /** `self` is a Go template. It comes with `<` and `>` for its double braces, which would make it unknown. */
  isTemplate?: true;
  /** The field of `self` to point at. */
  field?: string;
  /** Follows the field's path. */
  says: string;
  fix: string;
  /** The webhook tests it only when the object is created. */
  onCreate?: true;
}

export interface Webhook {
  /** Who refuses. */
  operator: string;
  kind: GroupKind;
  /** Default: all. */
  versions?: readonly string[];
  checks: readonly Check[];
}

/** The same checks, further down. */
export const under = (prefix: string, checks: readonly Check[]): Check[] =>
  checks.map((check) => ({ ...check, at: `${prefix}.${check.at}` }));

export const atCreation = (checks: readonly Check[]): Check[] => checks.map((check) => ({ ...check, onCreate: true }));

/** CEL for a field of `self`, or a fallback where it or one of its parents is missing. */
export const valueOr = (field: string, fallback: string, root = "self"): string =>
  `dyn(${root}.?${field.replaceAll(".", ".?")}.orValue(dyn(${fallback})))`;

/** CEL: the field holds more than what Go takes for unset. */
export const isSet = (field: string, root = "self"): string => `!(${valueOr(field, "''", root)} in ['', 0, false, []])`;

export const exclusive = (at: string, first: string, second: string): Check => ({
  at,
  holds: `!(${isSet(first)} && ${isSet(second)})`,
  says: `has both ${first} and ${second}`,
  fix: `remove ${first} or ${second}`,
});

export const needs = (at: string, first: string, second: string): Check => ({
  at,
  holds: `!${isSet(first)} || ${isSet(second)}`,
  says: `has ${first} without ${second}`,
  fix: `set ${second}`,
});

export const required = (at: string, field: string): Check => ({
  at,
  field,
  holds: isSet(field),
  says: "is required",
  fix: `set ${field}`,
});

export const forbidden = (at: string, why: string): Check => ({
  at,
  holds: "self in ['', 0, false, []]",
  says: `cannot be set ${why}`,
  fix: "remove it",
});

export const staysSet = (at: string, field: string): Check => ({
  at,
  field,
  holds: `has(self.${field}) || !has(oldSelf.${field})`,
  says: "cannot be removed",
  fix: `put ${field} back`,
});

export const uniqueBy = (at: string, field: string): Check => ({
  at,
  holds: `self.map(item, item.${field}).distinct().size() == self.size()`,
  says: `has two items with the same ${field}`,
  fix: `give each item its own ${field}`,
});

export const matching = (at: string, pattern: RegExp, what: string, fix: string): Check => ({
  at,
  holds: `string(self).matches(${JSON.stringify(pattern.source)})`,
  says: `is not ${what}`,
  fix,
});

export const cidr = (at: string): Check => ({
  at,
  holds: "isCIDR(self)",
  says: "is not a valid CIDR",
  fix: "write an address and a prefix length, such as 10.128.0.0/12",
});

/** CEL: the text has one of Kubernetes' named formats. */
export const hasFormat = (format: string, text: string): string => `!format.${format}().validate(${text}).hasValue()`;
