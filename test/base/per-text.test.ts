import { expect, test, vi } from "vitest";
import { oncePerText } from "../../src/base/per-text.js";

const long = (letter, length = 5000) => letter.repeat(length);

test("a long text is read once, and each text gets its own result", () => {
  const compute = vi.fn((text) => text[0]);
  const firstOf = oncePerText(compute);
  expect(["a", "b", "a", "b"].map((letter) => firstOf(long(letter)))).toEqual(["a", "b", "a", "b"]);
  expect(compute).toHaveBeenCalledTimes(2);
});

test("a process that lints again and again does not keep every text", () => {
  const compute = vi.fn((text) => text[0]);
  const firstOf = oncePerText(compute);
  for (const letter of "abcda") firstOf(long(letter, 3_000_000));
  expect(compute).toHaveBeenCalledTimes(5);
});
