// The expected values are those that Flux's own code gives.
import { expect, test } from "vitest";
import { substitute } from "../../src/appliers/flux/substitute.js";
import { lacks } from "../support/programs.js";
import { fluxKustomization } from "../support/appliers.js";
import { findingsOf, lintStates } from "../support/lint-states.js";
import { configMap, withMetadata } from "../support/shop.js";

const values = {
  HOST: "a.b.c",
  WORD: "shop",
  EMPTY: "",
  PAIR: "a: b",
  QUOTE: "it's",
  STAR: "*.x",
  SLASH: "a\\tb",
  ACCENT: "é",
};

test.each([
  ["${#HOST}", 5],
  ["${WORD^}", "Shop"],
  ["${HOST#*.}", "b.c"],
  ["${HOST##*.}", "c"],
  ["${HOST%.*}", "a.b"],
  ["${HOST%%.*}", "a"],
  ["${WORD%?}", "sho"],
  ["${WORD/#s/S}-${WORD/%p/P}", "Shop-shoP"],
  ["${HOST//./\\/}", "a/b/c"],
  ["${WORD:1:-1}", "ho"],
  ["x${WORD: -2}", "xshop"],
  ["${WORD:+other}", "shop"],
  ["${EMPTY:?message}", "message"],
  ["${EMPTY:=a-${WORD}-b}", "a-shop-b"],
  ["${EMPTY}", null],
  ["$$${WORD}", "$shop"],
  ["\t${SLASH}", "\ta\tb"],
  ["${WORD#[a-s]}", "${WORD#[a-s]}"],
  [["${PAIR}"], [{ a: "b" }]],
  ["${ACCENT##*.}", "é"],
  ["one\n${EMPTY}\n", "one\n"],
  ["one\n${EMPTY}", "one"],
  ["one\n${EMPTY}\n\n", "one\n\n\n"],
])("%j becomes %j", (written, expected) => {
  expect(substitute(written, { values, complete: true })).toEqual(expected);
});

test.each(["${ACCENT%?}", "${ACCENT:1}"])("%j, which cuts a character in two, stays unknown", (written) => {
  expect(substitute(written, { values, complete: true })).toBe(written);
});

const findingsWith = (data, postBuild = { substitute: values }) =>
  findingsOf("undefined-variable", {
    head: { "app.yaml": fluxKustomization("app", "./app", { postBuild }), "app/a.yaml": configMap("a", data) },
  });

test.each([
  ["${PAIR}", "no longer valid YAML"],
  ["${STAR}", "no longer valid YAML"],
  ["note: ${QUOTE}", "no longer valid YAML"],
  ["${WORD^x}", "cannot parse"],
  ["${WORD/x}", "cannot parse"],
  ["${WORD", "cannot parse"],
  ["${UNSET%.*}", "does not define"],
  ["${WORD:=${UNSET}}", "does not define"],
])("%j stops the sync", async (text, words) => {
  expect(await findingsWith({ text })).toMatchObject([{ severity: "error", message: expect.stringContaining(words) }]);
});

test.each(["${QUOTE}", "one\n${PAIR}\n", "x${STAR}", "${UNSET:?}", "$${A.b}"])("%j does not", async (text) => {
  expect(await findingsWith({ text })).toEqual([]);
});

test("a key's variable is needed too", async () => {
  expect(await findingsWith({ "k-${UNSET}": "a" })).toMatchObject([{ severity: "error" }]);
});

test("an expression that a later field closes is only a warning", async () => {
  expect(await findingsWith({ a: "${WORD:=x", b: "y}" })).toMatchObject([{ severity: "warning" }]);
});

test("with no variables, Flux substitutes only under the strategy Always", async () => {
  expect(await findingsWith({ a: "${A}" }, {})).toEqual([]);
  expect(await findingsWith({ a: "${A}" }, { substituteStrategy: "Always" })).toHaveLength(1);
});

const optedOut = withMetadata(configMap("b"), {
  annotations: { "kustomize.toolkit.fluxcd.io/substitute": "disabled" },
});

test.each([
  ["no object", [configMap("a")], ["error"]],
  ["one object of a file", [configMap("a"), optedOut], ["error"]],
  ["every object", [optedOut], []],
])("a variable's invalid name, where %s opts out of substitution", async (_, objects, severities) => {
  const head = {
    "app.yaml": fluxKustomization("app", "./app", { postBuild: { substitute: { "a-b": "c" } } }),
    "app/a.yaml": objects,
  };
  const built = { ...head, "app/kustomization.yaml": { resources: ["a.yaml"] } };
  for (const files of lacks("kustomize") ? [head] : [head, built])
    expect((await findingsOf("sync-stops", { head: files })).map(({ severity }) => severity)).toEqual(severities);
});

test("a Kustomization that applies its own variables has them at head as at base", async () => {
  const postBuild = { substituteFrom: [{ kind: "ConfigMap", name: "settings" }] };
  const files = (mode) => ({
    "east/sync.yaml": fluxKustomization("east", "./east", { postBuild }),
    "east/settings.yaml": withMetadata(configMap("settings", { SITE: "east" }), { namespace: "flux-system" }),
    "east/a.yaml": configMap("a", { site: "${SITE}" }),
    "east/b.yaml": configMap("b", { mode }),
  });
  const { plan } = await lintStates({ base: files("fast"), head: files("slow") });
  expect(plan.flatMap(({ changed }) => changed.map(({ name }) => name))).toEqual(["b"]);
});
