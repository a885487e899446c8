import { findAll } from "../../base/find-all.js";
import { get, getObjects, getString, getStrings, type Json, type JsonObject } from "../../base/json.js";
import { holds } from "../labels/selector.js";
import type { KubeObject } from "../object.js";
import { parseQuantity, UNIT } from "../quantity.js";

/** What a quota counts of each pod. */
export type Measure = "pods" | { side: "requests" | "limits"; resource: string };

/** Undefined for what pods do not use, such as `requests.storage` or `count/secrets`. */
export function measureOf(name: string): Measure | undefined {
  if (name === "pods" || name === "count/pods") return "pods";
  const [, side = "requests", resource = ""] = /^(?:(requests|limits)\.)?(.*)$/.exec(name) ?? [];
  const isNative = /^(cpu|memory|ephemeral-storage|hugepages-.+)$/.test(resource);
  const isExtended = name.startsWith("requests.") && resource.includes("/");
  return isNative || isExtended ? { side: side === "limits" ? "limits" : "requests", resource } : undefined;
}

export interface Usage {
  amount: bigint;
  /** Some container names no amount, and no LimitRange in sight gives it one. */
  isPartial: boolean;
}

const larger = (a: bigint, b: bigint): bigint => (a > b ? a : b);

/** A request defaults to the container's own limit, and then either defaults to a LimitRange's. */
export function amountIn(
  container: JsonObject,
  measure: Exclude<Measure, "pods">,
  ranges: readonly KubeObject[],
): Json | undefined {
  const own = measure.side === "requests" ? ["requests", "limits"] : ["limits"];
  const defaults = measure.side === "requests" ? ["defaultRequest", "default", "max", "min"] : ["default", "max"];
  const limits = ranges.flatMap((range) => getObjects(range, "spec.limits")).filter(({ type }) => type === "Container");
  return [
    ...own.map((side) => get(container, ["resources", side, measure.resource])),
    ...limits.flatMap((limit) => defaults.map((field) => get(limit, [field, measure.resource]))),
  ].find((amount) => amount !== undefined);
}

/** What one pod is charged. Undefined where an amount cannot be read. */
export function usageOf(spec: Json | undefined, measure: Measure, ranges: readonly KubeObject[]): Usage | undefined {
  if (measure === "pods") return { amount: UNIT, isPartial: false };
  const [inits, mains] = [getObjects(spec, "initContainers"), getObjects(spec, "containers")];
  const written = [...inits, ...mains].map((container) => amountIn(container, measure, ranges));
  const wholePod = get(spec, ["resources", measure.side, measure.resource]);
  const overhead = parseQuantity(get(spec, ["overhead", measure.resource])) ?? 0n;
  const amounts = (wholePod === undefined ? written : [wholePod]).map((amount) => parseQuantity(amount ?? 0));
  let [running, peak] = [0n, 0n];
  for (const [index, amount] of amounts.entries()) {
    if (amount === undefined) return undefined;
    // An init container runs alone, beside the sidecars started before it.
    const init = wholePod === undefined ? inits[index] : undefined;
    if (init && init.restartPolicy !== "Always") peak = larger(peak, running + amount);
    else running += amount;
  }
  return { amount: larger(running, peak) + overhead, isPartial: wholePod === undefined && written.includes(undefined) };
}

function isBestEffort(spec: Json | undefined, ranges: readonly KubeObject[]): boolean {
  return ["cpu", "memory"].every((resource) => usageOf(spec, { side: "requests", resource }, ranges)?.amount === 0n);
}

/** Whether a quota's scopes take in a pod. A scope that is not modelled takes in none. */
export function isInScope(quota: KubeObject, spec: Json | undefined, ranges: readonly KubeObject[]): boolean {
  const expressions: JsonObject[] = [
    ...getStrings(quota, "spec.scopes").map((scopeName) => ({ scopeName, operator: "Exists" })),
    ...getObjects(quota, "spec.scopeSelector.matchExpressions"),
  ];
  return expressions.every((expression) => {
    const { scopeName } = expression;
    if (scopeName === "Terminating" || scopeName === "NotTerminating") {
      return (get(spec, "activeDeadlineSeconds") !== undefined) === (scopeName === "Terminating");
    }
    if (scopeName === "BestEffort" || scopeName === "NotBestEffort") {
      return isBestEffort(spec, ranges) === (scopeName === "BestEffort");
    }
    if (scopeName === "CrossNamespacePodAffinity") {
      return findAll(spec, "affinity.*.*.*.{podAffinityTerm.,}{namespaces.*,namespaceSelector}").length > 0;
    }
    if (scopeName !== "PriorityClass") return false;
    const priority = getString(spec, "priorityClassName");
    const requirement = {
      key: "priority",
      operator: getString(expression, "operator") ?? "",
      values: getStrings(expression, "values"),
    };
    return holds(requirement, priority ? { priority } : {});
  });
}

/** `1500m`, `3Gi`, `4`. */
export function formatAmount(amount: bigint, resource: string): string {
  if (amount % UNIT !== 0n) return `${String(amount / 1_000_000n)}m`;
  let [whole, suffix] = [amount / UNIT, ""];
  for (const next of /memory|storage|hugepages/.test(resource) ? ["Ki", "Mi", "Gi", "Ti"] : []) {
    if (whole === 0n || whole % 1024n !== 0n) break;
    [whole, suffix] = [whole / 1024n, next];
  }
  return `${String(whole)}${suffix}`;
}
