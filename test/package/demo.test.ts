import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/files.js";
import { PROJECT_ROOT, run } from "../support/repository.js";

// An empty PATH shows that the demo needs no Git, nor any other program.
const demo = (root) => run(process.execPath, [join(root, "scripts/demo.js")], { env: { PATH: "", NO_COLOR: "1" } });

test("shows the four founding findings", async () => {
  const { status, stdout, stderr } = await demo(PROJECT_ROOT);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout.match(/^(error|warning)\[.*?\]/gm)).toEqual([
    "error[pool-size-bounds]",
    "error[selector-orphans]",
    "warning[condition-ownership]",
    "error[buffer-strands-nodes]",
  ]);
});

test("fails when a finding does not show, or the command is not built", async () => {
  const root = temporaryFolder();
  for (const part of ["scripts/demo.js", "package.json", "fixtures"]) {
    cpSync(join(PROJECT_ROOT, part), join(root, part), { recursive: true });
  }
  symlinkSync(join(PROJECT_ROOT, "node_modules"), join(root, "node_modules"));
  expect(await demo(root)).toMatchObject({ status: 2, stderr: expect.stringContaining("npm ci") });

  symlinkSync(join(PROJECT_ROOT, "dist"), join(root, "dist"));
  rmSync(join(root, "fixtures/buffer-strands-nodes/last-buffer-deleted/base/buffer.yaml"));
  expect(await demo(root)).toMatchObject({ status: 1, stderr: expect.stringContaining("last-buffer-deleted") });
});
