import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { temporaryFolder } from "../support/files.js";
import { createRepository, PROJECT_ROOT, run } from "../support/repository.js";
import { pool } from "../support/samples.js";

const MODULE = `export default { id: "acme/any", summary: "Any change", kinds: "all",
  check: (_, context) => context.report({ severity: "info", message: "It changes", remedy: "none" }) };`;
const { root, write } = createRepository({ "pool.yaml": pool(0), "any.mjs": MODULE });
write({ "pool.yaml": pool(3) });

const rewrite = (change) => (folder) => {
  for (const name of readdirSync(folder, { recursive: true }).filter((one) => one.endsWith(".bin"))) {
    writeFileSync(join(folder, name), change(readFileSync(join(folder, name))));
  }
};

describe.concurrent("the command runs, rule modules included, with bytecode that is", () => {
  test.for([
    ["as built", () => {}],
    ["missing", (folder) => rmSync(folder, { recursive: true })],
    ["from another V8", rewrite((bytes) => bytes.fill(0, 4, 8))],
    ["empty", rewrite(() => "")],
    ["cut short", rewrite((bytes) => bytes.subarray(0, bytes.length >> 1))],
  ])("%s", async ([, damage], { expect }) => {
    const copy = temporaryFolder();
    for (const name of ["dist", "schemas", "package.json"]) {
      cpSync(join(PROJECT_ROOT, name), join(copy, name), { recursive: true });
    }
    damage(join(copy, "dist/bytecode"));
    const args = [join(copy, "dist/cli.js"), "--rule-module", "any.mjs", "--format", "json"];
    const { stdout, stderr } = await run(process.execPath, args, { cwd: root });
    expect(stderr).toBe("");
    expect(JSON.parse(stdout).findings.map(({ rule }) => rule)).toEqual(["pool-size-bounds", "acme/any"]);
  });
});
