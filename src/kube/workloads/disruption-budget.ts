import { get, getNumber, getObject } from "../../base/json.js";
import { scaledValue } from "../int-or-percent.js";
import { parseSelector, type Selector } from "../labels/selector.js";
import type { KubeObject } from "../object.js";

export const DISRUPTION_BUDGET = "PodDisruptionBudget.policy";

/** Undefined where the budget covers no pod. An empty selector covers the whole namespace, except in policy/v1beta1. */
export function budgetSelector(budget: KubeObject): Selector | undefined {
  const written = getObject(budget, "spec.selector");
  const selector = written && parseSelector(written);
  return selector?.length === 0 && budget.apiVersion === "policy/v1beta1" ? undefined : selector;
}

/** The field that sets the budget's limit. */
export function budgetLimitPath(budget: KubeObject): string {
  return get(budget, "spec.maxUnavailable") === undefined ? "spec.minAvailable" : "spec.maxUnavailable";
}

/**
 * How many of `expected` pods may be evicted at once while `healthy` of them are ready. Both kinds of percentage round
 * up. Undefined where the limit is unset or cannot be read.
 */
export function allowedDisruptions(budget: KubeObject, expected: number, healthy = expected): number | undefined {
  const path = budgetLimitPath(budget);
  const limit = scaledValue(get(budget, path), expected, "up");
  if (limit === undefined) return undefined;
  const desired = path === "spec.minAvailable" ? limit : Math.max(expected - limit, 0);
  return Math.max(healthy - desired, 0);
}

/** The same from the pod counts in a live budget's status, which also holds for a budget whose limit is changing. */
export function allowedDisruptionsNow(budget: KubeObject): number | undefined {
  const expected = getNumber(budget, "status.expectedPods");
  const healthy = getNumber(budget, "status.currentHealthy");
  const computed = expected === undefined ? undefined : allowedDisruptions(budget, expected, healthy);
  return computed ?? getNumber(budget, "status.disruptionsAllowed");
}

/** Whether the budget allows no eviction however many pods it covers. */
export function forbidsAllDisruption(budget: KubeObject): boolean {
  const [minimum, maximum] = [get(budget, "spec.minAvailable"), get(budget, "spec.maxUnavailable")];
  return maximum === undefined ? minimum === "100%" : maximum === 0 || maximum === "0%";
}
