import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseEncoded, parseInFull } from "../../src/manifest/documents.js";
import { readSimple } from "../../src/manifest/simple.js";
import { fixtureFiles, fixtureText } from "../support/fixture-files.js";

const SEED = Number(process.env.FUZZ_SEED ?? 20261225);
const SCALE = Number(process.env.FUZZ_SCALE ?? 1);

/** Whether the simple reader took the text. If so, it read the same values as js-yaml, in the same order. */
function agrees(text) {
  const values = readSimple(text);
  if (values === undefined) return false;
  const full = parseInFull(text);
  if (JSON.stringify({ values }) !== JSON.stringify(full))
    expect({ text, values }).toStrictEqual({ text, ...full, differs: true });
  return true;
}

/** The share of generated texts that the simple reader took. */
function shareTaken(texts, runs) {
  let taken = 0;
  const property = fc.property(texts, (text) => void (taken += Number(agrees(text))));
  fc.assert(property, { seed: SEED, numRuns: runs * SCALE });
  return taken / (runs * SCALE);
}

const WORDS = String.raw`a b-c x.y/z 0 1 -1 +1 010 0x1F 0o7 1_000 1e3 .5 1. .inf 1:30 2026-01-01 ~ null Null y No on OFF true`;
const MARKS = String.raw`: :: a:b - -- --- ... ? , # a#b [ ] { } [] {} & &a * *a ! !!str | |- |+ > ' '' " "" \ \n \" \u0041 % @ $ < << = é`;
const piece = fc.constantFrom(
  ...`${WORDS} ${MARKS}`.split(" "),
  "`",
  " ",
  " ",
  " ",
  "  ",
  ": ",
  ", ",
  "\t",
  "\u00a0",
  "\u2028",
);
const scrap = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(""));
const key = fc.oneof(
  { weight: 12, arbitrary: fc.constantFrom("a", "b", "app.io/name", '"q k"', "constructor") },
  {
    weight: 1,
    arbitrary: fc.constantFrom("on", "Y", "null", "1", '"1"', "<<", '"<<"', "__proto__", '"__proto__"', '""'),
  },
  { weight: 1, arbitrary: scrap },
);
const inline = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom("", "", "v", "|", "|-", "# c", "v # c", "two words") },
  scrap,
  scrap.map((text) => `"${text}"`),
  scrap.map((text) => `'${text}'`),
  fc.array(scrap, { maxLength: 2 }).map((items) => `[${items.join(", ")}]`),
  fc.tuple(key, scrap).map(([name, text]) => `{${name}: ${text}}`),
);
const line = fc
  .tuple(
    fc.constantFrom("", "", "", " ", "  ", "  ", "    "),
    fc.constantFrom("", "", "", "- ", "-   ", "-"),
    fc.oneof(
      { weight: 6, arbitrary: fc.tuple(key, inline).map(([name, text]) => `${name}:${text && " "}${text}`) },
      { weight: 2, arbitrary: inline },
      fc.constantFrom("---", "--- # c", "", "# c"),
    ),
  )
  .map((parts) => parts.join(""));

test("it takes nearly every fixture, and reads what js-yaml does", () => {
  expect(fixtureFiles.map(fixtureText).filter(agrees).length / fixtureFiles.length).toBeGreaterThan(0.9);
});

test("it agrees on random lines, valid or not", () => {
  const texts = fc
    .tuple(
      fc.constantFrom("", "a:\n", "a: |\n  b\n", "a:\n  - b: "),
      fc.array(line, { maxLength: 4 }),
      fc.constantFrom("\n", ""),
    )
    .map(([start, lines, end]) => start + lines.join("\n") + end);
  expect(shareTaken(texts, 20_000)).toBeGreaterThan(0.2);
});

test("it agrees on what a YAML writer makes of random values", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.array(fc.oneof(scrap, fc.lorem(), fc.constant("\n")), { maxLength: 5 }).map((parts) => parts.join(" ")),
      fc.oneof(fc.integer(), fc.boolean(), fc.constant(null)),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { maxKeys: 3 }),
    ),
  }));
  const style = fc.record({
    indent: fc.integer({ min: 1, max: 4 }),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(0, 20),
    minContentWidth: fc.constant(0),
    collectionStyle: fc.constantFrom("block", "block", "any"),
    defaultStringType: fc.constantFrom("PLAIN", "PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE", "BLOCK_LITERAL"),
    defaultKeyType: fc.constant("PLAIN"),
  });
  expect(
    shareTaken(
      fc.tuple(value, style).map(([top, options]) => stringify({ top }, options)),
      3000,
    ),
  ).toBeGreaterThan(0.3);
});

test("it agrees on fixtures with a slip in them", () => {
  const slipped = fc
    .tuple(
      fc.constantFrom(...fixtureFiles.map(fixtureText)),
      fc.nat(),
      fc.nat(2),
      fc.oneof(piece, fc.constantFrom("", "\n", "\n  ")),
    )
    .map(
      ([text, place, cut, typed]) =>
        text.slice(0, place % text.length) + typed + text.slice((place % text.length) + cut),
    );
  expect(shareTaken(slipped, 5000)).toBeGreaterThan(0.3);
});

test.each([
  ["deep block nesting", Array.from({ length: 5000 }, (_, depth) => `${" ".repeat(depth)}a:`).join("\n")],
  ["deep flow nesting", `a: ${"[".repeat(100_000)}${"]".repeat(100_000)}`],
])("it leaves %s to the full parser's limits", (_, text) => {
  expect(readSimple(text)).toBeUndefined();
});

test("a line of many megabytes does not crash it", () => {
  const blob = "a".repeat(30_000_000);
  expect([undefined, blob.length]).toContain(readSimple(`blob: ${blob}`)?.[0].blob.length);
});

test("a build's output is the same whether it is read document by document or whole", () => {
  const documents = ["a: 1\n", "a: |+\n  text\n\n", 'b: "x\\\n  \\ y"\n', "c: |\n  ---\n  d\n", "- 1\n", "a: b: c\n"];
  const outputs = fc.array(fc.constantFrom(...documents), { maxLength: 4 }).map((some) => some.join("---\n"));
  fc.assert(
    fc.property(outputs, (text) => void expect(parseEncoded(text)).toEqual(parseInFull(text))),
    { seed: SEED, numRuns: 200 },
  );
});
