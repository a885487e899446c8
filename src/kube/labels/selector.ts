import { getList, getObject, getObjects, getString, isObject, type Json, type JsonObject } from "../../base/json.js";

export interface Requirement {
  key: string;
  /** In, NotIn, Exists or DoesNotExist. The server refuses any other, and it matches nothing here. */
  operator: string;
  values: string[];
}

/** Every requirement must hold, so an empty selector matches everything. */
export type Selector = readonly Requirement[];

/** A label's value as selectors compare it. */
export const labelText = (value: Json | undefined): string => (typeof value === "object" ? "" : String(value ?? ""));

/** From a plain map of labels, as a Service has. */
export function selectorFromLabels(labels: Json | undefined): Selector {
  if (!isObject(labels)) return [];
  return Object.entries(labels).map(([key, value]) => ({ key, operator: "In", values: [labelText(value)] }));
}

/** From a LabelSelector, with `matchLabels` and `matchExpressions`. */
export function parseSelector(selector: Json | undefined): Selector {
  return [
    ...selectorFromLabels(getObject(selector, "matchLabels")),
    ...getObjects(selector, "matchExpressions").map((expression) => ({
      key: getString(expression, "key") ?? "",
      operator: getString(expression, "operator") ?? "",
      values: getList(expression, "values").map(labelText),
    })),
  ];
}

export function holds({ key, operator, values }: Requirement, labels: JsonObject): boolean {
  const present = Object.hasOwn(labels, key);
  switch (operator) {
    case "In":
      return present && values.includes(labelText(labels[key]));
    case "NotIn":
      return !present || !values.includes(labelText(labels[key]));
    case "Exists":
      return present;
    case "DoesNotExist":
      return !present;
    default:
      return false;
  }
}

export function matches(selector: Selector, labels: JsonObject): boolean {
  return selector.every((requirement) => holds(requirement, labels));
}

/** As `kubectl --selector` takes it. */
export function formatSelector(selector: Selector): string {
  return selector
    .map(({ key, operator, values }) => {
      if (operator === "Exists") return key;
      if (operator === "DoesNotExist") return `!${key}`;
      if (operator === "In" && values.length === 1) return `${key}=${values.join("")}`;
      return `${key} ${operator.toLowerCase()} (${values.join(",")})`;
    })
    .join(",");
}
