import { chmodSync, truncateSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { matchesAny, matchesPaths } from "../../src/base/globs.js";
import { lint } from "../../src/run/lint.js";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { CONFIG, configMap, lintChange } from "../support/flagged.js";
import { lintStates } from "../support/lint-states.js";
import { findProgram, lacks } from "../support/programs.js";
import { createRepository, run, runCli } from "../support/repository.js";
import { fluxKustomization } from "../support/samples.js";

const POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0a\nsize 9\n";
const [good, bad] = [configMap("a", "good"), configMap("a", "bad")];
const reasonsIn = ({ skipped }) => skipped.map(({ reason }) => reason).join("\n");

describe("a file that cannot be looked into is counted, and deletes nothing", () => {
  test.each([
    ["LFS pointer", POINTER],
    ["git-crypt", Buffer.from("\0GITCRYPT\0\x01\x02")],
  ])("%s", async (cause, content) => {
    const report = await lintChange({ "a.yaml": configMap("a", "keep") }, { "a.yaml": content });
    expect([report.findings, reasonsIn(report)]).toEqual([[], expect.stringContaining(cause)]);
  });

  test.skipIf(process.platform !== "linux")("a name that is not UTF-8", async () => {
    const { root, commit } = createRepository();
    const file = Buffer.from(`${root}/caf\xe9.yaml`, "latin1");
    writeFileSync(file, configMap("a", "keep"));
    commit();
    writeFileSync(file, bad);
    const report = await lint({ cwd: root });
    expect([report.summary.objectsChanged, reasonsIn(report)]).toEqual([0, "its name is not UTF-8"]);
  });

  test.skipIf(lacks("kustomize")).each(["staged", "in the working tree"])("a submodule that moves, %s", async (how) => {
    const library = createRepository({ "kustomization.yaml": { resources: ["a.yaml"] }, "a.yaml": good });
    const { root, git, commit } = createRepository({ "kustomization.yaml": { resources: ["library"] } });
    git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "library");
    commit();
    git("-C", "library", "commit", "--allow-empty", "--message", "next");
    if (how === "staged") git("add", "library");
    const report = await lint({ cwd: root });
    expect([report.findings, reasonsIn(report)]).toEqual([[], expect.stringContaining("submodule")]);
  });

  test.skipIf(lacks("kustomize"))("a generator's input past the limit", async () => {
    const { root } = createRepository({
      "kustomization.yaml": { configMapGenerator: [{ name: "a", files: ["big"] }] },
      big: "x",
    });
    truncateSync(join(root, "big"), 65 << 20);
    expect(reasonsIn(await lint({ cwd: root }))).toContain("larger than 64 MiB");
  });
});

describe.skipIf(lacks("helm", "kustomize"))("renderers", () => {
  const chart = (name) => ({
    [`${name}/Chart.yaml`]: { apiVersion: "v2", name, version: "1.0.0" },
    [`${name}/templates/a.yaml`]: configMap(name, "good"),
  });
  const build = { "kustomization.yaml": { resources: ["a.yaml"] }, "a.yaml": good };

  test("a vendored archive leaves the values schema on", async () => {
    const schema = JSON.stringify({ properties: { size: { type: "integer" } } });
    const { root, commit, write } = createRepository({ ...chart("app"), "app/values.schema.json": schema });
    await run("helm", [
      "package",
      join(writeFiles(temporaryFolder(), chart("part")), "part"),
      "-d",
      join(root, "app/charts"),
    ]);
    commit();
    write({ "app/values.yaml": { size: "large" } });
    expect((await lint({ cwd: root })).findings).toMatchObject([{ message: expect.stringContaining("size") }]);
  });

  test("an archive in LFS is a gap, not a failure", async () => {
    const report = await lintChange(chart("app"), { "app/charts/part-1.0.0.tgz": POINTER });
    expect([report.findings, reasonsIn(report)]).toEqual([[], expect.stringContaining("LFS")]);
  });

  test.each([
    ["works where it finds its HOME", { ".tool-versions": "kustomize 5.0.0\n" }, 0],
    ["that cannot run is exit 2", {}, 2],
  ])("a shim %s", async (_, home, status) => {
    const shim = `#!/bin/sh\n[ -f "$HOME/.tool-versions" ] || { echo no version >&2; exit 126; }\nexec ${findProgram("kustomize")} "$@"\n`;
    const bin = writeFiles(temporaryFolder(), { kustomize: shim });
    chmodSync(join(bin, "kustomize"), 0o755);
    const { cli, write } = createRepository(build);
    write({ "a.yaml": bad });
    const env = { PATH: bin + delimiter + process.env.PATH, HOME: writeFiles(temporaryFolder(), home) };
    expect(await cli([], { env })).toMatchObject({ status });
  });

  const levels = Array.from(
    { length: 12 },
    (_, at) => `"l${at + 1}": &l${at + 1} {${[..."abcdefghi"].map((key) => `"${key}":*l${at}`).join(",")}}`,
  );
  const bomb = `l0: &l0 x\n${levels.join("\n")}\n`;
  test.each([
    ["kustomize", build, { "a.yaml": good + bomb }],
    ["helm", chart("app"), { "app/values.yaml": bomb }],
  ])("aliases past the limit never reach %s", async (_, base, head) => {
    expect((await lintChange(base, head)).findings).toMatchObject([
      { message: expect.stringContaining("aliases expand") },
    ]);
  });
});

describe("a run that would check nothing says so", () => {
  test.each(["topic", "main"])("a shallow clone of %s alone", async (branch) => {
    const origin = createRepository({ "a.yaml": good });
    origin.commit({ "a.yaml": bad });
    origin.git("branch", "topic");
    const cwd = temporaryFolder();
    origin.git("clone", "--depth=1", "--branch", branch, `file://${origin.root}`, cwd);
    expect(await runCli([], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining("git fetch") });
    expect(await runCli(["--all"], { cwd })).toMatchObject({ status: 0 });
  });

  test.each([
    [{ [CONFIG]: { include: ["manifest"] } }, "matches no manifest"],
    [{ [CONFIG]: { policies: ["p.yaml"] }, "p.yaml": "# to do\n" }, "holds no policy"],
  ])("%j", async (files, reason) => {
    expect(reasonsIn(await lintChange({ ...files, "a.yaml": good }, { "a.yaml": bad }))).toContain(reason);
  });

  test("a target with no manifests", async () => {
    const base = { [CONFIG]: { targets: { prod: { paths: ["prod"] } } }, "a.yaml": good };
    await expect(lintChange(base, {}, { target: "prod" })).rejects.toThrow("has no manifests");
  });
});

const ruleWith = (check, before = "") =>
  `${before}\nexport default { id: "own", summary: "s", kinds: "all", check: ${check} };`;
const policyWith = (deny) => ({
  [CONFIG]: { policies: ["p.yaml"] },
  "p.yaml": { version: 1, id: "acme/own", match: { kinds: ["ConfigMap"] }, deny, message: "m" },
});

test.concurrent.for([
  ["a rule that throws", { "r.mjs": ruleWith('() => { throw new Error("x"); }') }, 2, "1 crashed check"],
  [
    "a rule that returns a promise",
    { "r.mjs": ruleWith("() => Promise.reject(new Error())") },
    2,
    "returned a promise",
  ],
  ["a module that never loads", { "r.mjs": "await new Promise(() => {});" }, 2, "does not load"],
  ["a rule that leaves a timer", { "r.mjs": ruleWith("() => {}", "setInterval(() => {}, 1000);") }, 0, "No findings"],
  ["a policy that fails", policyWith("object.spec.replicas > 1"), 2, "No such key"],
  ["a policy that gives no boolean", policyWith("object.data"), 2, "neither true nor false"],
])("%s", async ([, files, status, words], { expect }) => {
  const { cli, write } = createRepository({ ...files, "a.yaml": good });
  write({ "a.yaml": bad });
  const ran = await cli(files["r.mjs"] ? ["--rule-module", "r.mjs"] : []);
  expect([ran.status, ran.stdout + ran.stderr]).toEqual([status, expect.stringContaining(words)]);
});

test.skipIf(process.platform !== "linux")("a folder that cannot be made ends the attempt", async () => {
  const { cli } = createRepository({ "a.yaml": good });
  expect(await cli(["--output", "/proc/none/report"])).toMatchObject({ status: 2 });
});

test("a glob with many stars means the same, and ends", () => {
  expect(["a/x-b-c/d/e.yaml", "a/x-b-c/e.json", ".a/x-b-c/e.yaml"].map(matchesPaths(["*/*-*-*/**/*.yaml"]))).toEqual([
    true,
    false,
    true,
  ]);
  expect(["a".repeat(200), `${"a/".repeat(50)}b`].map(matchesAny([`${"*a".repeat(30)}*b`]))).toEqual([false, true]);
});

describe.skipIf(lacks("kustomize"))("an error is only for what the change breaks", () => {
  const severities = async (states) =>
    (await lintStates(states)).findings.map(({ severity, rule }) => `${severity} ${rule}`);
  const odd = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", namespace: "shop" }, data: { port: 80 } };

  test("a new build that fails, where nothing applies it", async () => {
    const base = {
      "clusters/prod/apps.yaml": fluxKustomization("apps", "./apps"),
      "apps/a.yaml": { ...odd, data: {} },
    };
    const broken = { "spare/kustomization.yaml": { resources: ["gone.yaml"] } };
    expect(await severities({ base, head: { ...base, ...broken } })).toEqual(["warning unreadable-manifest"]);
    expect(await severities({ base: {}, head: broken })).toEqual(["error unreadable-manifest"]);
  });

  test("an old fault in a build that is repaired", async () => {
    const listing = (...resources) => ({ "app/a.yaml": odd, "app/kustomization.yaml": { resources } });
    expect(await severities({ base: listing("a.yaml", "gone.yaml"), head: listing("a.yaml") })).toEqual([
      "warning schema",
    ]);
  });
});
