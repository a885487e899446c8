import { join } from "node:path";
import { expect } from "vitest";
import { builtInRules } from "../../rules/index.js";
import { lint } from "../../src/run/lint.js";
import { temporaryFolder, writeFiles } from "./files.js";

const asFiles = (state) => (Array.isArray(state) || typeof state === "string" ? { "manifests.yaml": state } : state);

/**
 * Runs the whole linter on two folders. `base` and `head` are lists of objects, YAML text, or `{ path: content }`.
 * `live` is a dump, as a list of objects or as text.
 */
export async function lintStates({ base = [], head = [], live = undefined, ...options }) {
  const root = temporaryFolder();
  writeFiles(join(root, "base"), asFiles(base));
  writeFiles(join(root, "head"), asFiles(head));
  if (live) writeFiles(root, { "live.yaml": live.length === 0 ? { apiVersion: "v1", kind: "List", items: [] } : live });
  const report = await lint({
    cwd: join(root, "head"),
    baseDir: "../base",
    live: live && ["../live.yaml"],
    ...options,
  });
  expect(report.skipped.filter(({ reason }) => reason.startsWith("the rule failed"))).toEqual([]);
  // Every rule's tests pass through here, which holds all their findings to the house style.
  const builtIn = report.findings.filter(({ rule }) => builtInRules.some(({ id }) => id === rule));
  expect(builtIn.map(({ remedy }) => remedy).filter((remedy) => !/^[^A-Z\n].{0,157}[^.\n]$/.test(remedy))).toEqual([]);
  expect(
    builtIn.filter(({ path, location }) => path !== "apiVersion" && location.excerpt?.startsWith("apiVersion:")),
  ).toEqual([]);
  return report;
}

export async function findingsOf(rule, states) {
  return (await lintStates(states)).findings.filter((finding) => finding.rule === rule);
}
