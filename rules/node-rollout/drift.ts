import {
  compareText,
  equal,
  get,
  getObject,
  holdsUnresolved,
  isObject,
  meets,
  parseSelector,
  REQUIREMENTS,
  type Json,
  type JsonObject,
  type KubeObject,
  type Requirement,
} from "../../src/rule-kit/index.js";

const SECONDS: Record<string, number> = { h: 3600, m: 60, s: 1 };

/** A value as Karpenter hashes it: lists are sets, an empty value is no value, and a duration is its length. */
function hashed(value: Json | undefined): Json | undefined {
  if (typeof value === "string" && /^(\d+[hms])+$/.test(value)) {
    return [...value.matchAll(/(\d+)(.)/g)].reduce(
      (sum, [, n, unit = ""]) => sum + Number(n) * (SECONDS[unit] ?? 0),
      0,
    );
  }
  if (typeof value !== "object" || value === null) return value === "" || value === null ? undefined : value;
  const parts = isObject(value)
    ? Object.entries(value).flatMap(([key, item]) =>
        hashed(item) === undefined ? [] : JSON.stringify([key, hashed(item)]),
      )
    : value.map((item) => JSON.stringify(hashed(item) ?? null));
  return parts.length > 0 ? parts.sort(compareText) : undefined;
}

/** The keys of a map whose values hash differently on two objects. */
export function driftedKeys(
  was: KubeObject | undefined,
  is: KubeObject | undefined,
  path: string,
  defaults: JsonObject = {},
): string[] {
  const [a, b] = [was, is].map((object) => ({ ...defaults, ...getObject(object, path) }));
  return Object.keys({ ...b, ...a }).filter((key) => !equal(hashed(a?.[key]), hashed(b?.[key])));
}

/** A field of a NodePool's template whose edit drifts every node. */
export function templateEdit(was: KubeObject | undefined, is: KubeObject | undefined): string | undefined {
  const isConverted = was?.apiVersion !== is?.apiVersion;
  const [inMetadata] = driftedKeys(was, is, "spec.template.metadata");
  const inSpec = driftedKeys(was, is, "spec.template.spec", { expireAfter: "720h" }).find((key) =>
    isConverted ? key.toLowerCase().endsWith("taints") : key !== "requirements",
  );
  return inSpec ? `spec.template.spec.${inSpec}` : inMetadata && `spec.template.metadata.${inMetadata}`;
}

/** Whether every node that met `old` meets `next`. */
function implies(old: Requirement, next: Requirement): boolean {
  if (old.key !== next.key) return false;
  if (old.operator === "In") return old.values.every((value) => meets(next, { [next.key]: value }));
  if (old.operator !== next.operator) return false;
  if (old.operator === "NotIn") return next.values.every((value) => old.values.includes(value));
  return equal(old.values, next.values) || meets(next, { [next.key]: old.values[0] });
}

/** The requirements that a node made under the old ones could miss. */
export function narrowed(was: KubeObject | undefined, is: KubeObject | undefined): Requirement[] {
  const [old = [], next = []] = [was, is].map((pool) => parseSelector({ matchExpressions: get(pool, REQUIREMENTS) }));
  return next.filter((one) => !holdsUnresolved([one.key, ...one.values]) && !old.some((other) => implies(other, one)));
}
