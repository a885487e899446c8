import { describe, expect, test } from "vitest";
import { defineRule } from "../../src/api/rule.js";
import { lintStates } from "../support/lint-states.js";
import { placesIn, renderAll } from "../support/outline.js";
import { lacks } from "../support/programs.js";
import { configMap, machinePool, nodeGroup } from "../support/samples.js";
import { withMetadata } from "../support/shop.js";

describe.skipIf(lacks("kustomize"))("an object's origin", () => {
  test("places a finding in the file of an object that a patch renames", async () => {
    const draft = (minSize) => withMetadata(nodeGroup(minSize), { name: "draft" });
    const files = {
      "group.yaml": draft(3),
      "pool.yaml": machinePool(1),
      "kustomization.yaml": {
        resources: ["group.yaml", "pool.yaml"],
        patches: [{ target: { name: "draft" }, patch: "- op: replace\n  path: /metadata/name\n  value: batch\n" }],
      },
    };
    const builds = [];
    const onProgress = (what) => what.startsWith("rendering ") && builds.push(what);
    const report = await lintStates({ base: files, head: files, all: true, cache: false, onProgress });
    expect([placesIn(report), builds.length]).toEqual([["pool-size-bounds group.yaml:8 [default]"], 1]);
  });

  test("is asked of Kustomize where two renamed objects could come from either of two files", async () => {
    const rename = (from, to) => ({
      target: { name: from },
      patch: `- { op: replace, path: /metadata/name, value: ${to} }`,
    });
    const draft = (name, minSize) => withMetadata(nodeGroup(minSize), { name });
    const files = {
      "a.yaml": draft("first", 1),
      "b.yaml": draft("second", 3),
      "pool.yaml": machinePool(1),
      "kustomization.yaml": {
        resources: ["a.yaml", "b.yaml", "pool.yaml"],
        patches: [rename("first", "spare"), rename("second", "batch")],
      },
    };
    expect(placesIn(await lintStates({ base: files, head: files, all: true }))).toEqual([
      "pool-size-bounds b.yaml:8 [default]",
    ]);
  });

  const map = (name, namespace) => withMetadata(configMap(name), { namespace });
  const folder = (name, kustomization, objects) => ({
    [`${name}/kustomization.yaml`]: { resources: ["a.yaml"], ...kustomization },
    [`${name}/a.yaml`]: objects,
  });
  const deleting = (name) => ({ patch: JSON.stringify({ ...map(name, "shop"), $patch: "delete" }) });
  const generating = (name, options) => ({ name, namespace: "shop", literals: ["a=b"], options });

  test.each([
    ["one name in two namespaces", {}, { ...folder("a", {}, map("x", "one")), ...folder("b", {}, map("x", "two")) }, 1],
    [
      "namespaces that bases give",
      {},
      { ...folder("a", { namespace: "two" }, map("x", "one")), ...folder("b", { namespace: "one" }, map("x", "two")) },
      1,
    ],
    [
      "several prefixes and suffixes",
      { namePrefix: "top-", nameSuffix: "-end" },
      {
        ...folder("a", { namePrefix: "b-", nameSuffix: "-a" }, map("x", "shop")),
        ...folder("b", { namePrefix: "a-" }, map("x", "shop")),
      },
      1,
    ],
    [
      "a generated object in place of a deleted one",
      {
        patches: [deleting("x")],
        configMapGenerator: [generating("y"), generating("z", { disableNameSuffixHash: true })],
      },
      { ...folder("a", {}, map("x", "shop")), ...folder("b", {}, map("w", "shop")) },
      1,
    ],
    [
      "a generated object with the name of a deleted one",
      { configMapGenerator: [generating("x", { disableNameSuffixHash: true })] },
      { ...folder("a", { patches: [deleting("x")] }, map("x", "shop")), ...folder("b", {}, map("w", "shop")) },
      2,
    ],
  ])("is the one that Kustomize names, with %s", async (_, top, bases, builds) => {
    const head = { ...bases, "kustomization.yaml": { resources: ["a", "b"], ...top } };
    const check = ({ object }, context) =>
      context.report({
        severity: "info",
        message: `${object.metadata.namespace}/${object.metadata.name}`,
        remedy: "-",
      });
    const rules = [defineRule({ id: "witness", summary: "Reports each object", kinds: "all", check })];
    const placed = async (options) =>
      (await lintStates({ base: head, head, all: true, cache: false, rules, ...options })).findings.map(
        ({ message, location }) => `${message} ${location.file}`,
      );
    const started = [];
    const byName = await placed({ onProgress: (what) => what.startsWith("rendering ") && started.push(what) });
    expect(byName.length).toBeGreaterThan(1);
    expect([byName, started.length]).toEqual([await placed({ shortcuts: false }), builds]);
  });

  test.each([
    [[], undefined],
    [["originAnnotations"], { "config.kubernetes.io/origin": "path: map.yaml\n" }],
  ])("stays on the object only where buildMetadata %j asks for it", async (buildMetadata, annotations) => {
    const { seen } = await renderAll({
      "map.yaml": configMap("a"),
      "kustomization.yaml": { resources: ["map.yaml"], buildMetadata },
    });
    expect(seen["ConfigMap a"].object.metadata.annotations).toEqual(annotations);
  });
});
