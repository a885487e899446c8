import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeBaseline } from "../../src/commands/write-baseline.js";
import { lint } from "../../src/run/lint.js";
import { temporaryFolder } from "../support/files.js";
import { CONFIG, configMap, flagged, lintChange, namesOf } from "../support/flagged.js";
import { createRepository } from "../support/repository.js";

const BASELINE = ".lint-manifests-baseline.json";

async function adopted(files = {}) {
  const repository = createRepository({
    "a.yaml": configMap("a", "bad"),
    "b.yaml": configMap("b", "doubtful"),
    ...files,
  });
  const options = { cwd: repository.root, rules: [flagged] };
  const update = await writeBaseline(options, {});
  return { ...repository, options, update, all: (more = {}) => lint({ ...options, all: true, ...more }) };
}

test("accepts today's findings wherever they move, and no others", async () => {
  const { commit, write, all, update } = await adopted();
  expect(update).toMatchObject({ total: 2, added: 2, dropped: 0 });
  commit();
  write({ "a.yaml": null, "moved/both.yaml": `${configMap("c", "bad")}---\n${configMap("a", "bad")}` });
  const report = await all();
  expect(namesOf(report.findings)).toEqual(["c"]);
  expect(report.suppressed.map(({ suppression }) => suppression)).toMatchObject(
    Array(2).fill({ by: "baseline", addedByChange: false }),
  );
  expect((await all({ baseline: false })).findings).toHaveLength(3);
});

test("a warning that becomes an error comes back", async () => {
  const { write, all } = await adopted();
  write({ "b.yaml": configMap("b", "bad") });
  expect(namesOf((await all()).findings)).toEqual(["b"]);
});

test("entries that the change adds are marked, and count for nothing from base", async () => {
  const { all } = await adopted();
  expect((await all()).suppressed.map(({ suppression }) => suppression.addedByChange)).toEqual([true, true]);
  expect((await all({ configFrom: "base" })).findings).toHaveLength(2);
  expect((await all({ refuseNewSuppressions: true })).findings).toHaveLength(2);
});

test("unused entries are reported, and pruning adds nothing", async () => {
  const { write, all, options } = await adopted();
  write({ "a.yaml": configMap("a", "good"), "c.yaml": configMap("c", "bad") });
  expect((await all()).notices).toEqual([expect.stringContaining("1 unused entry")]);
  expect(await writeBaseline(options, { prune: true })).toMatchObject({ total: 1, added: 0, dropped: 1 });
  const report = await all();
  expect([namesOf(report.findings), report.notices]).toEqual([["c"], []]);
});

test("another file can be configured, or named", async () => {
  const { root, options, all } = await adopted({ [CONFIG]: "baseline: ci/known.json" });
  expect(JSON.parse(readFileSync(join(root, "ci/known.json"), "utf8"))).toMatchObject({
    version: 1,
    findings: [{ subject: "ConfigMap/shop/a" }, { subject: "ConfigMap/shop/b" }],
  });
  const output = join(temporaryFolder(), "outside.json");
  await writeBaseline(options, { output });
  expect((await all({ baseline: output })).suppressed[0].suppression.reason).toContain("outside.json");
  await expect(all({ baseline: "none.json" })).rejects.toThrow("cannot read --baseline none.json");
});

test("a file that is no baseline is never overwritten, nor is a link followed", async () => {
  await expect(adopted({ [CONFIG]: "baseline: a.yaml" })).rejects.toThrow("is not a baseline");
  const [repository, outside] = [createRepository({ [CONFIG]: "baseline: out/b.json" }), temporaryFolder()];
  symlinkSync(outside, join(repository.root, "out"));
  await expect(writeBaseline({ cwd: repository.root }, {})).rejects.toThrow("behind a link");
  expect(readdirSync(outside)).toEqual([]);
});

test.each([
  ["<<<<<<< HEAD", "it is not JSON"],
  ['{"version": 2}', "upgrade lint-manifests"],
  ['{"version": 1, "findings": [{}]}', "entry 1 is incomplete"],
])("%s is refused", async (text, message) => {
  await expect(lintChange({}, { [BASELINE]: text })).rejects.toThrow(message);
});
