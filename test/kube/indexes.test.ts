import fc from "fast-check";
import { expect, test } from "vitest";
import { finderBy } from "../../src/base/collections.js";
import { LabelIndex } from "../../src/kube/labels/label-index.js";
import { SelectorIndex } from "../../src/kube/labels/selector-index.js";
import { matches } from "../../src/kube/labels/selector.js";

const key = fc.constantFrom("app", "tier", "app=a");
const labels = fc.dictionary(key, fc.constantFrom("a", "b", "a=a", "", 1, null));
const selector = fc.array(
  fc.record({
    key,
    operator: fc.constantFrom("In", "In", "NotIn", "Exists", "DoesNotExist", "Like"),
    values: fc.array(fc.constantFrom("a", "b", "a=a", "", "1"), { maxLength: 3 }),
  }),
  { maxLength: 3 },
);

test("an index of labels finds what trying every item finds", () => {
  fc.assert(
    fc.property(fc.array(labels), selector, (sets, wanted) => {
      const places = [...sets.keys()];
      const found = new LabelIndex(places, (place) => sets[place]).select(wanted);
      expect(found.sort((a, b) => a - b)).toEqual(places.filter((place) => matches(wanted, sets[place])));
    }),
    { numRuns: 1000 },
  );
});

test("an index of selectors finds what trying every selector finds, in the same order", () => {
  fc.assert(
    fc.property(fc.array(fc.option(selector, { nil: undefined })), fc.array(labels), (selectors, sets) => {
      const places = [...selectors.keys()];
      expect(new SelectorIndex(places, (place) => selectors[place]).matching(sets)).toEqual(
        places.filter((place) => selectors[place] && sets.some((set) => matches(selectors[place], set))),
      );
    }),
    { numRuns: 1000 },
  );
});

test("a finder reads each list once, and files an item once under each of its keys", () => {
  const asked = [];
  const withLetter = finderBy((word) => (asked.push(word), word === "" ? undefined : word.split("")));
  const words = ["pool", "pod", ""];
  expect(["o", "d", "x", undefined].map((letter) => withLetter(words, letter))).toEqual([
    ["pool", "pod"],
    ["pod"],
    [],
    [""],
  ]);
  expect(withLetter(["node"], "o")).toEqual(["node"]);
  expect(asked).toEqual([...words, "node"]);
});
