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
    expect(placesIn(await lintStates({ base: files, head: files, all: true }))).toEqual([
      "pool-size-bounds group.yaml:8 [default]",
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
