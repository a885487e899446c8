import { describe, expect, test } from "vitest";
import { lint } from "../../src/run/lint.js";
import { temporaryFolder, toYaml, writeFiles } from "../support/files.js";
import { lintEdit, placesIn, planIn, unreadIn } from "../support/outline.js";
import { createRepository } from "../support/repository.js";
import { configMap, machinePool, nodeGroup, pool } from "../support/samples.js";

const twoClusters = (parent) => ({ [`${parent}/a/pool.yaml`]: pool(0), [`${parent}/b/pool.yaml`]: pool(0, 5) });

describe.concurrent("plain files", () => {
  test.each([
    ["clusters", "a"],
    ["sites", "sites/a"],
  ])("equal names under %s stay apart", async (parent, target) => {
    const edits = { [`${parent}/a/pool.yaml`]: pool(3), [`${parent}/b/pool.yaml`]: pool(3, 5) };
    expect(placesIn(await lintEdit(twoClusters(parent), edits))).toEqual([
      `pool-size-bounds ${parent}/a/pool.yaml:8 [${target}]`,
    ]);
  });

  test("a repeat on base alone still splits, so that the removal shows", async () => {
    const files = { "dev/a.yaml": configMap("a"), "prod/a.yaml": configMap("a") };
    expect(planIn(await lintEdit(files, { "prod/a.yaml": null }))).toEqual(["prod deleted ConfigMap shop/a"]);
  });

  test("a move between folders is nothing, and between clusters a deletion", async () => {
    const move = (from, to) => lintEdit({ [from]: configMap("a") }, { [from]: null, [to]: configMap("a") });
    expect(planIn(await move("one/a.yaml", "two/a.yaml"))).toEqual([]);
    expect(planIn(await move("clusters/x/a.yaml", "clusters/y/a.yaml"))).toEqual([
      "x deleted ConfigMap shop/a",
      "y created ConfigMap shop/a",
    ]);
  });

  test("the configuration names targets, which may share a folder", async () => {
    const files = {
      "shared/group.yaml": nodeGroup(0),
      "eu/machines.yaml": machinePool(1),
      "us/machines.yaml": machinePool(5),
      ".lint-manifests.yaml": {
        version: 1,
        targets: { europe: { paths: ["shared", "eu"] }, america: { paths: ["shared", "us"] } },
      },
    };
    expect(placesIn(await lintEdit(files, { "shared/group.yaml": nodeGroup(3) }))).toEqual([
      "pool-size-bounds shared/group.yaml:8 [europe]",
    ]);
  });
});

describe.concurrent("live state and several clusters", () => {
  const files = twoClusters("clusters");
  const edits = { "clusters/a/pool.yaml": pool(3) };

  test("asks for --target, even where the change reaches only one", async () => {
    await expect(lintEdit(files, edits, { live: pool(0, 4) })).rejects.toThrow(
      /any of a and b; say which with --target/,
    );
  });

  test("goes to the target that is named", async () => {
    expect(placesIn(await lintEdit(files, edits, { live: pool(0, 4), target: "clusters/a" }))).toEqual([]);
    expect(placesIn(await lintEdit(files, edits, { live: pool(0, 2), target: "a" }))).toHaveLength(1);
    await expect(lintEdit(files, edits, { target: "c" })).rejects.toThrow("the choices are a and b");
  });

  test("a snapshot that records its target is used for that one alone", async () => {
    const { snapshotOf } = await import("../support/snapshot.js");
    const live = JSON.stringify({ ...JSON.parse(snapshotOf(pool(0, 4))), target: "b" });
    const report = await lintEdit(files, edits, { live });
    expect(placesIn(report)).toEqual(["pool-size-bounds clusters/a/pool.yaml:8 [a]"]);
    expect(unreadIn(report)).toContain("target a was judged from Git alone");
  });
});

describe.concurrent("standard input", () => {
  test("is laid over base, and deletes nothing", async () => {
    const { cli } = createRepository({ "pool.yaml": pool(0), "other.yaml": configMap("other") });
    const report = JSON.parse((await cli(["-", "--format", "json"], { input: toYaml(nodeGroup(3)) })).stdout);
    expect(placesIn(report)).toEqual(["pool-size-bounds -:8 [default]"]);
    expect(planIn(report)).toEqual(["default changed AWSManagedMachinePool shop/batch"]);
    expect(
      JSON.parse((await cli(["-", "--format", "json"], { input: toYaml(pool(0)) })).stdout).summary.objectsChanged,
    ).toBe(0);
  });

  test("works outside Git, asks which cluster is meant, and refuses to be empty", async () => {
    const input = toYaml(pool(3));
    const cwd = writeFiles(temporaryFolder(), {});
    expect(placesIn(await lint({ cwd, input }))).toEqual(["pool-size-bounds -:8 [default]"]);
    await expect(lint({ cwd: createRepository(twoClusters("clusters")).root, input })).rejects.toThrow("--target");
    await expect(lint({ cwd, input: "" })).rejects.toThrow("holds no manifest");
  });
});

test("the targets command marks what the change reaches, and feeds a matrix", async () => {
  const repository = createRepository(twoClusters("clusters"));
  repository.write({ "clusters/b/more.yaml": configMap("more") });
  expect((await repository.cli(["targets"])).stdout).toBe(
    "  a  1 file\n* b  2 files\n\n2 targets; the change reaches 1 (*)\n",
  );
  expect(JSON.parse((await repository.cli(["targets", "--format", "json"])).stdout)).toMatchObject({
    version: 1,
    targets: [
      { name: "a", reached: false, paths: ["clusters/a"] },
      { name: "b", reached: true },
    ],
    matrix: { include: [{ target: "b" }] },
  });
});
