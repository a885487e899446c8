import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { lintEdit } from "../support/outline.js";
import { findProgram, lacks } from "../support/programs.js";
import { createRepository } from "../support/repository.js";

const service = (ip) =>
  `{ apiVersion: "v1", kind: "Service", metadata: { name: "door" }, spec: { clusterIP: ${ip}, ports: [{ port: 80 }] } }`;
const program = {
  "env/main.jsonnet": `{ door: ${service('import "ip.libsonnet"')} }`,
  "lib/ip.libsonnet": '"10.0.0.1"',
};

describe.skipIf(lacks("jsonnet"))("Jsonnet", () => {
  test("an edit to a library is judged where it is written", async () => {
    const { findings, coverage } = await lintEdit(program, { "lib/ip.libsonnet": '"10.0.0.2"' });
    expect(findings).toMatchObject([{ rule: "immutable-field", location: { file: "lib/ip.libsonnet" } }]);
    expect(coverage).toEqual([{ file: "lib/ip.libsonnet", status: "seen" }]);
  });

  test("so is an edit to a text that it imports, in Git", async () => {
    const repository = createRepository({
      ...program,
      "lib/ip.libsonnet": 'importstr "ip.txt"',
      "lib/ip.txt": "10.0.0.1",
    });
    repository.write({ "lib/ip.txt": "10.0.0.2" });
    expect((await repository.cli([])).stdout).toContain("immutable-field");
  });

  test("a program that breaks is an error on its line", async () => {
    expect((await lintEdit(program, { "lib/ip.libsonnet": "\nnope" })).findings).toMatchObject([
      { rule: "unreadable-manifest", location: { file: "lib/ip.libsonnet", line: 2 } },
    ]);
  });

  test.each([
    (path) => `importstr "${path}"`,
    (path) => `importstr /* c */ @'${path}'`,
    (path) => `importstr "${"../".repeat(20)}${path}"`,
    (path) => `importstr "\\u002f${path.slice(1)}"`,
    (path) => `importstr |||\n  ${path}\n|||`,
  ])("an import from outside the repository is never run (%#)", async (spelling) => {
    const outside = join(writeFiles(temporaryFolder(), { ip: "10.9.9.9" }), "ip");
    const report = await lintEdit(program, { "lib/ip.libsonnet": spelling(outside) });
    expect([report.findings, report.coverage[0].status]).toEqual([[], "unseen"]);
    expect(JSON.stringify(report)).not.toContain("10.9.9.9");
  });

  test("without the program, the change is unseen, with the way to install it", async () => {
    const [{ PATH }, git] = [process.env, findProgram("git")];
    process.env.PATH = temporaryFolder();
    symlinkSync(git, join(process.env.PATH, "git"));
    const { coverage } = await lintEdit(program, { "lib/ip.libsonnet": '"10.0.0.3"' }).finally(
      () => (process.env.PATH = PATH),
    );
    expect(coverage).toMatchObject([{ status: "unseen", remedy: expect.stringContaining("install") }]);
  });
});
