import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeBaseline } from "../../src/commands/write-baseline.js";
import { lint } from "../../src/run/lint.js";
import { CONFIG, configMap, flagged, lintChange } from "../support/flagged.js";
import { lacks } from "../support/programs.js";
import { createRepository, PROJECT_ROOT } from "../support/repository.js";

test("the entry on prune-cascade's page lets the deletion through", async () => {
  const metadata = { name: "uploads", namespace: "shop" };
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  const base = { "claim.yaml": { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata, spec } };
  const { findings } = await lintChange(base, { "claim.yaml": null });
  expect(findings).toMatchObject([{ rule: "prune-cascade" }]);

  const [entry] = /^acknowledge:[^`]*/m.exec(readFileSync(join(PROJECT_ROOT, "rules/prune-cascade/README.md"), "utf8"));
  const report = await lintChange(base, { "claim.yaml": null, [CONFIG]: entry }, { configFrom: "base" });
  expect(report).toMatchObject({ findings: [], notices: [], suppressed: [{ suppression: { by: "acknowledge" } }] });
});

test("a suppression and a baseline entry hold in their own target only", async () => {
  const files = { "east/a.yaml": configMap("a", "bad"), "west/a.yaml": configMap("a", "bad") };
  const targets = { east: { paths: ["east"] }, west: { paths: ["west"] } };
  const { root, write } = createRepository({ ...files, [CONFIG]: { targets } });
  const options = { cwd: root, rules: [flagged], all: true };
  const failing = async (more = {}) => (await lint({ ...options, ...more })).findings.flatMap((found) => found.targets);

  await writeBaseline({ ...options, target: "east" }, {});
  expect(await failing()).toEqual(["west"]);
  await writeBaseline({ ...options, target: "west" }, {});
  expect(await failing()).toEqual([]);
  write({ [CONFIG]: { targets, suppressions: [{ rule: "flagged", target: "west", reason: "r" }] } });
  expect(await failing({ baseline: false })).toEqual(["east"]);
});

describe.skipIf(lacks("kustomize"))("under Kustomize", () => {
  const overlay = (base, patch) => ({
    "base/kustomization.yaml": { resources: ["a.yaml"] },
    "base/a.yaml": base,
    "prod/kustomization.yaml": { resources: ["../base"], namePrefix: "prod-", patches: [{ path: "patch.yaml" }] },
    "prod/patch.yaml": patch,
  });
  const good = configMap("a", "good");

  test.each([
    ["annotation", overlay(configMap("a", "good", { annotation: "flagged -- r" }), configMap("a", "bad"))],
    ["comment", overlay(good, configMap("a", "bad # lint-manifests/ignore: flagged -- r"))],
  ])("an %s follows its object through a patch and a new name", async (by, head) => {
    const report = await lintChange(overlay(good, good), head);
    expect(report).toMatchObject({
      findings: [],
      notices: [],
      suppressed: [{ suppression: { by, addedByChange: true } }],
    });
  });
});
