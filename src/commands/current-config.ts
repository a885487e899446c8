import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Rule } from "../api/rule.js";
import { loadConfig, type Config } from "../config/config.js";
import { CONFIG_FILES } from "../config/own-files.js";
import { Blobs } from "../git/blobs.js";
import { compare, workingDirectory } from "../git/compare.js";
import type { Revisions } from "../git/comparison.js";
import { findRepository } from "../git/repository.js";
import { Tree } from "../git/tree.js";
import type { LintOptions } from "../run/options.js";
import { isBuiltIn } from "./rule-pages.js";

export const hasConfig = (folder: string): boolean => CONFIG_FILES.some((name) => existsSync(join(folder, name)));

async function workingTree(options: LintOptions): Promise<Revisions> {
  const cwd = workingDirectory(options);
  const repository = findRepository(cwd);
  const root = repository?.root ?? cwd;
  if (options.config !== undefined || hasConfig(root)) {
    const base = repository?.checkedOut;
    return (await compare({ cwd, all: true, base, exactBase: base !== undefined })).open();
  }
  // With no configuration no file matters, and outside Git this may be a home folder.
  const nothing = await Tree.of(new Map(), new Blobs(root));
  return { root, base: nothing, head: nothing, changed: new Set(), scope: [], remoteUrls: () => [] };
}

/** The working tree's configuration, for commands that judge no change. Works outside Git too. */
export async function currentConfig(options: LintOptions): Promise<Config> {
  return loadConfig(await workingTree(options), { ...options, configFrom: "head" });
}

/** The policies and modules to test. A working directory with a configuration of its own counts as the root. */
export async function rulesUnderTest(options: LintOptions): Promise<Rule[]> {
  const cwd = workingDirectory(options);
  const isOwnRoot = options.config === undefined && hasConfig(cwd) && !existsSync(join(cwd, ".git"));
  const revisions = isOwnRoot ? await (await compare({ cwd, baseDir: "." })).open() : await workingTree(options);
  return (await loadConfig(revisions, options)).knownRules.filter((rule) => !isBuiltIn(rule));
}
