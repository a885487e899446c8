import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lint } from "../../src/run/lint.js";
import { temporaryFolder, toYaml, writeFiles } from "../support/files.js";
import { lintStates } from "../support/lint-states.js";
import { lintEdit, placesIn, planIn, renderAll, unreadIn } from "../support/outline.js";
import { lacks } from "../support/programs.js";
import { createRepository } from "../support/repository.js";
import { configMap, nodeGroup, pool, poolChart } from "../support/samples.js";

const overlays = {
  "base/kustomization.yaml": { resources: ["pool.yaml", "extra.yaml"] },
  "base/pool.yaml": pool(0),
  "base/extra.yaml": configMap("extra"),
  "dev/kustomization.yaml": { resources: ["../base"] },
  "stage/kustomization.yaml": { resources: ["../base"] },
  "prod/kustomization.yaml": { resources: ["../base"], patches: [{ path: "floor.yaml" }] },
  "prod/floor.yaml": nodeGroup(1),
};

describe.skipIf(lacks("kustomize", "helm")).concurrent("Kustomize", () => {
  test("a fault in a base prints once, for the overlays that do not override it", async () => {
    const report = await lintEdit(overlays, { "base/pool.yaml": pool(4) });
    expect(placesIn(report)).toEqual(["pool-size-bounds base/pool.yaml:8 [dev,stage]"]);
  });

  test("it prints once even where the overlays set their own namespaces", async () => {
    const files = { ...overlays, "dev/kustomization.yaml": { resources: ["../base"], namespace: "dev" } };
    expect(placesIn(await lintEdit(files, { "base/pool.yaml": pool(4) }))).toEqual([
      "pool-size-bounds base/pool.yaml:8 [dev,stage]",
    ]);
  });

  test("a fault in a patch lands on the patch, and renders only its overlay", async () => {
    const activities = new Set();
    const onProgress = (activity) => activities.add(activity);
    const report = await lintEdit(overlays, { "prod/floor.yaml": nodeGroup(4) }, { onProgress, cache: false });
    expect(placesIn(report)).toEqual(["pool-size-bounds prod/floor.yaml:8 [prod]"]);
    expect([...activities]).toEqual(["rendering prod/kustomization.yaml", "checking"]);
  });

  test("a fault in an inline patch lands on its line", async () => {
    const kustomization = (value) => `resources: [../base]
patches:
  - target: { kind: AWSManagedMachinePool }
    patch: |
      - op: replace
        path: /spec/scaling/minSize
        value: ${value}
`;
    const files = { ...overlays, "dev/kustomization.yaml": kustomization(1) };
    const report = await lintEdit(files, { "dev/kustomization.yaml": kustomization(7) });
    expect(placesIn(report)).toEqual(["pool-size-bounds dev/kustomization.yaml:7 [dev]"]);
  });

  test("dropping a file from a list deletes its objects, although the file stays", async () => {
    const report = await lintEdit(overlays, { "base/kustomization.yaml": { resources: ["pool.yaml"] } });
    expect(planIn(report)).toEqual(["dev", "prod", "stage"].map((name) => `${name} deleted ConfigMap shop/extra`));
  });

  test("adding or removing a kustomization that only lists a folder's files changes no object", async () => {
    const plain = { "app/pool.yaml": pool(0), "other/a.yaml": configMap("a") };
    const wrapper = { "app/kustomization.yaml": { resources: ["pool.yaml"] } };
    expect(planIn(await lintEdit(plain, wrapper))).toEqual([]);
    expect(planIn(await lintEdit({ ...plain, ...wrapper }, { "app/kustomization.yaml": null }))).toEqual([]);
    expect(planIn(await lintEdit(plain, { ...wrapper, "app/pool.yaml": pool(1) }))).toEqual([
      "app changed AWSManagedMachinePool shop/batch",
    ]);
  });

  test("a failed build does not quote a Secret's literals", async () => {
    const secretGenerator = [{ name: "db", literals: ["password=correct-horse", "battery-staple"] }];
    const report = await lintEdit({}, { "kustomization.yaml": { secretGenerator } });
    expect(report.findings[0].message).toContain("not key=value");
    expect(JSON.stringify(report)).not.toMatch(/horse|staple/);
  });

  test("renaming an overlay changes nothing", async () => {
    const report = await lintEdit(overlays, {
      "dev/kustomization.yaml": null,
      "test/kustomization.yaml": { resources: ["../base"] },
    });
    expect(planIn(report)).toEqual([]);
  });

  test("an object that moves between unrelated builds is not deleted, but one that moves between overlays is", async () => {
    const files = {
      ...overlays,
      "dev/kustomization.yaml": { resources: ["../base", "trial.yaml"] },
      "dev/trial.yaml": configMap("trial"),
      "tools/kustomization.yaml": { resources: ["own.yaml"] },
      "tools/own.yaml": configMap("own"),
    };
    const leaves = { "dev/kustomization.yaml": { resources: ["../base"] }, "dev/trial.yaml": null };
    const toTools = await lintEdit(files, { ...leaves, "tools/own.yaml": [configMap("own"), configMap("trial")] });
    expect(planIn(toTools)).toEqual([]);
    const promoted = {
      "stage/kustomization.yaml": { resources: ["../base", "trial.yaml"] },
      "stage/trial.yaml": configMap("trial"),
    };
    expect(planIn(await lintEdit(files, { ...leaves, ...promoted }))).toEqual([
      "dev deleted ConfigMap shop/trial",
      "stage created ConfigMap shop/trial",
    ]);
  });

  test("components and unlisted files are never judged on their own", async () => {
    const report = await lintEdit(overlays, {
      "parts/kustomization.yaml": {
        apiVersion: "kustomize.config.k8s.io/v1alpha1",
        kind: "Component",
        resources: ["pool.yaml"],
      },
      "parts/pool.yaml": pool(9),
      "dev/draft.yaml": pool(9),
    });
    expect(placesIn(report)).toEqual([]);
    expect(report.skipped).toEqual([{ file: "dev/draft.yaml", reason: "no kustomization lists it" }]);
  });

  test("a generator's source file counts, whatever its name", async () => {
    const repository = createRepository({
      "app/kustomization.yaml": {
        configMapGenerator: [{ name: "motd", files: ["text=../motd.txt"], options: { disableNameSuffixHash: true } }],
      },
      "motd.txt": "one",
    });
    repository.write({ "motd.txt": "two" });
    expect(planIn(await lint({ cwd: repository.root }))).toEqual(["app changed ConfigMap default/motd"]);
  });

  test("a broken build is one error with the renderer's message, and deletes nothing", async () => {
    const report = await lintEdit(overlays, { "base/extra.yaml": null });
    expect(placesIn(report)).toEqual(["unreadable-manifest base/kustomization.yaml:3 [dev,prod,stage]"]);
    expect(report.findings[0].message).toMatch(/extra\.yaml.*no such file/);
    expect(report.findings[0].message).not.toContain(process.env.TMPDIR);
    expect(planIn(report)).toEqual([]);
  });

  test("a resource that does not parse is blamed on its own line", async () => {
    const report = await lintEdit(overlays, {
      "base/extra.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n b: c\n",
    });
    expect(placesIn(report)).toEqual(["unreadable-manifest base/extra.yaml:5 [dev,prod,stage]"]);
  });

  test("an object that lost its apiVersion, which Kustomize passes on, is an error and no deletion", async () => {
    const report = await lintEdit(overlays, { "base/extra.yaml": `x${toYaml(configMap("extra"))}` });
    expect(placesIn(report)).toEqual(["unreadable-manifest base/extra.yaml:1 [dev,prod,stage]"]);
    expect([report.findings[0].message, planIn(report)]).toEqual([expect.stringContaining("no apiVersion"), []]);
  });

  test("a repeated key, which kubectl accepts, fails the build", async () => {
    const report = await lintEdit(overlays, {
      "base/extra.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  name: b\n",
    });
    expect(report.findings.map(({ message }) => message)).toEqual([expect.stringContaining("already defined")]);
    expect(placesIn(report)).toEqual(["unreadable-manifest base/extra.yaml:5 [dev,prod,stage]"]);
  });

  test.each([
    ["next", ["unreadable-manifest next/kustomization.yaml:2 [next]"]],
    ["hack/templates/site", []],
  ])("a new build that fails in %s", async (folder, expected) => {
    expect(
      placesIn(await lintEdit(overlays, { [`${folder}/kustomization.yaml`]: { resources: ["../nowhere"] } })),
    ).toEqual(expected);
  });

  test("a build that fails on both sides is counted, not blamed", async () => {
    const report = await lintEdit({ ...overlays, "base/extra.yaml": null }, { "prod/floor.yaml": nodeGroup(4) });
    expect(report.findings).toEqual([]);
    expect(unreadIn(report)).toContain("does not build at base or at head");
  });

  test("a remote base is left out, its patches do no harm, and the rest is checked", async () => {
    const files = {
      "app/kustomization.yaml": {
        resources: ["http://127.0.0.1:1/base.yaml", "pool.yaml"],
        patches: [{ path: "theirs.yaml" }, { path: "ours.yaml" }],
      },
      "app/pool.yaml": pool(0),
      "app/theirs.yaml": configMap("remote"),
      "app/ours.yaml": nodeGroup(1),
    };
    const report = await lintEdit(files, { "app/ours.yaml": nodeGroup(5) });
    expect(placesIn(report)).toEqual(["pool-size-bounds app/ours.yaml:8 [app]"]);
    expect(unreadIn(report)).toContain("--allow-remote");
  });

  test("replica counts and generators for a remote base's objects do no harm either", async () => {
    const kustomization = {
      resources: ["http://127.0.0.1:1/base.yaml", "pool.yaml"],
      replicas: [{ name: "theirs", count: 2 }],
      configMapGenerator: [{ name: "theirs", behavior: "merge", literals: ["a=b"] }],
    };
    const report = await lintEdit(
      { "app/kustomization.yaml": kustomization, "app/pool.yaml": pool(0) },
      { "app/pool.yaml": pool(5) },
    );
    expect(placesIn(report)).toEqual(["pool-size-bounds app/pool.yaml:8 [app]"]);
  });

  test("deleting an unused base, among used ones, deletes nothing", async () => {
    const baseOf = (name) => ({
      [`base/${name}/kustomization.yaml`]: { resources: ["a.yaml"] },
      [`base/${name}/a.yaml`]: configMap(name),
    });
    const files = { ...baseOf("used"), ...baseOf("spare"), "prod/kustomization.yaml": { resources: ["../base/used"] } };
    const report = await lintEdit(files, { "base/spare/kustomization.yaml": null, "base/spare/a.yaml": null });
    expect(planIn(report)).toEqual(["base/spare abandoned ConfigMap shop/spare"]);
  });

  test("objects that give way to a remote base are unknown, not deleted", async () => {
    const report = await lintEdit(overlays, {
      "dev/kustomization.yaml": { resources: ["http://127.0.0.1:1/base.yaml"] },
    });
    expect(planIn(report)).toEqual([]);
    expect(report.findings).toEqual([]);
  });

  test("built-in plugins and local charts are rendered", async () => {
    const { seen } = await renderAll({
      ...poolChart("app/charts/pool"),
      "app/kustomization.yaml": {
        helmCharts: [{ name: "pool", valuesInline: { floor: 1 } }],
        transformers: ["label.yaml"],
      },
      "app/label.yaml": {
        apiVersion: "builtin",
        kind: "LabelTransformer",
        metadata: { name: "team" },
        labels: { team: "a" },
        fieldSpecs: [{ path: "metadata/labels", create: true }],
      },
    });
    expect(seen["AWSManagedMachinePool batch"]).toMatchObject({
      target: "app",
      object: { metadata: { labels: { team: "a" } }, spec: { scaling: { minSize: 1 } } },
    });
  });

  test("an exec plugin never runs, and the rest is checked", async () => {
    const marker = join(temporaryFolder(), "ran");
    const repository = createRepository({
      "kustomization.yaml": { resources: ["pool.yaml"], generators: ["secrets.yaml"] },
      "pool.yaml": pool(0),
      "plugin.sh": `#!/bin/sh\ntouch ${marker}\n`,
      "secrets.yaml": {
        apiVersion: "example.com/v1",
        kind: "Vault",
        metadata: { name: "secrets", annotations: { "config.kubernetes.io/function": "exec:\n  path: ./plugin.sh\n" } },
      },
    });
    chmodSync(join(repository.root, "plugin.sh"), 0o755);
    repository.write({ "pool.yaml": pool(3) });
    const report = await lint({ cwd: repository.root });
    expect(placesIn(report)).toEqual(["pool-size-bounds pool.yaml:8 [default]"]);
    expect(unreadIn(report)).toContain("plugin Vault is never run");
    expect(existsSync(marker)).toBe(false);
  });

  describe("nothing outside the repository is read", () => {
    const outside = writeFiles(temporaryFolder(), {
      "private.yaml": configMap("private", { leaked: "outside-value" }),
    });
    const file = join(outside, "private.yaml");
    const climbing = "../".repeat(20) + file.slice(1);
    const plugin = (kind, fields) =>
      JSON.stringify({ apiVersion: "builtin", kind, metadata: { name: "private" }, ...fields });
    test.each([
      ["an absolute resource", { resources: [file] }],
      ["a climbing resource", { resources: [climbing] }],
      ["a file URL", { resources: [`file://${file}`] }],
      ["a link", { resources: ["link.yaml"] }],
      ["a key in another case", { Resources: [file] }],
      ["a generator's file", { configMapGenerator: [{ name: "private", FILES: [`key=${climbing}`] }] }],
      ["a patch", { resources: ["own.yaml"], patches: [{ Path: file }] }],
      ["an old-style patch", { resources: ["own.yaml"], patchesStrategicMerge: [file] }],
      ["a built-in generator", { generators: [plugin("ConfigMapGenerator", { files: [file] })] }],
      [
        "a built-in transformer",
        { resources: ["own.yaml"], transformers: [plugin("PatchTransformer", { path: file })] },
      ],
    ])("through %s", async (_, kustomization) => {
      const repository = createRepository({ "README.md": "" });
      repository.write({ "app/kustomization.yaml": kustomization, "app/own.yaml": configMap("private") });
      symlinkSync(file, join(repository.root, "app/link.yaml"));
      const shown = [];
      const rules = [{ id: "witness", summary: "", kinds: "all", check: ({ object }) => shown.push(object) }];
      const report = await lint({ cwd: repository.root, rules });
      expect(JSON.stringify([shown, report])).not.toContain("outside-value");
      expect(unreadIn(report)).toMatch(/was left out: .*(outside|out of) the repository/);
    });
  });
});

test.skipIf(lacks("kustomize"))("no temporary copy outlives a run", async () => {
  await lintEdit(overlays, { "base/extra.yaml": null });
  expect(readdirSync(process.env.TMPDIR).filter((name) => name.startsWith("lint-manifests-"))).toEqual([]);
});

test.skipIf(lacks("kustomize")).each([
  ["apps/v1", "Deployment", ["b", "a"]],
  ["example.com/v1", "Widget", ["b"]],
])("a merge patch treats the lists of %s %s as Kustomize does", async (apiVersion, kind, names) => {
  const holding = (name) => ({
    apiVersion,
    kind,
    metadata: { name: "a" },
    spec: { template: { spec: { containers: [{ name, image: name }] } } },
  });
  const [plain, patch] = [
    { "k/a.yaml": holding("a"), "k/patch.yaml": holding("b") },
    { patches: [{ path: "patch.yaml" }] },
  ];
  const render = temporaryFolder();
  await lintStates({ head: { ...plain, "k/kustomization.yaml": { resources: ["a.yaml"], ...patch } }, render });
  expect(readFileSync(join(render, "k.yaml"), "utf8").match(/(?<=image: ).*/g)).toEqual(names);
});
