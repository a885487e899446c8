import { describe, expect, test } from "vitest";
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
