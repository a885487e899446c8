import { expect, test } from "vitest";
import { formatSelector, matches, parseSelector } from "../../src/kube/labels/selector.js";
import { parseQuantity, UNIT } from "../../src/kube/quantity.js";

test.each([
  ["10Gi", 10n * 2n ** 30n * UNIT],
  ["10240Mi", 10n * 2n ** 30n * UNIT],
  ["500m", UNIT / 2n],
  [0.5, UNIT / 2n],
  ["1e3", 1000n * UNIT],
  ["1E", 10n ** 18n * UNIT],
  ["-.5k", -500n * UNIT],
  ["0.1n", 1n],
  ["10GB", undefined],
  ["Mi", undefined],
  ["", undefined],
])("the quantity %j", (written, billionths) => {
  expect(parseQuantity(written)).toBe(billionths);
});

test.each([
  ["In", ["a"], [true, false, false], "tier=a"],
  ["NotIn", ["a", "c"], [false, true, true], "tier notin (a,c)"],
  ["Exists", undefined, [true, true, false], "tier"],
  ["DoesNotExist", undefined, [false, false, true], "!tier"],
])("the operator %s", (operator, values, expected, text) => {
  const selector = parseSelector({ matchExpressions: [{ key: "tier", operator, values }] });
  expect([{ tier: "a" }, { tier: "b" }, {}].map((labels) => matches(selector, labels))).toEqual(expected);
  expect(formatSelector(selector)).toBe(text);
});
