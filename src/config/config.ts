import { existsSync } from "node:fs";
import { join } from "node:path";
import { builtInRules } from "../../rules/index.js";
import type { Rule } from "../api/rule.js";
import { RunError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import type { Lazy } from "../base/pending.js";
import type { ActiveRule } from "../check/run-rules.js";
import { workingDirectory } from "../git/compare.js";
import type { Revisions } from "../git/comparison.js";
import type { Side } from "../render/unit.js";
import type { LintOptions } from "../run/options.js";
import type { Entry } from "../suppress/entry.js";
import { CONFIG_FILE, CONFIG_FILES, inRepository, isInEither, namedByCaller, type OwnFile } from "./own-files.js";
import { defaultSettings, type Settings } from "./settings.js";

export interface TargetConfig {
  name: string;
  /** Folders or files, relative to the repository. Whatever starts under them belongs to this target. */
  paths: readonly string[];
  namespace?: string | undefined;
  /** A snapshot in the repository. */
  snapshot?: string | undefined;
  /** Contacted only when the caller asks for cluster access. */
  context?: string | undefined;
}

export interface Config {
  rules: readonly ActiveRule[];
  /** Whether the include and exclude globs leave a file in. Policies, schemas and snapshots are left out. */
  includes(file: string): boolean;
  targets: readonly TargetConfig[];
  /** Git URLs, or `Kind/name` of Flux sources, that are this repository (`local`) or are not (`foreign`). */
  sources: { local: readonly string[]; foreign: readonly string[] };
  schemaFiles: Lazy<readonly { file: string; document: Json }[]>;
  /** Built-in rules, policies and the caller's rules, whether on or off. */
  knownRules: readonly Rule[];
  /** The suppressions and acknowledge entries in force. */
  entries: readonly Entry[];
  /** Those that base has, which tell the change's own from the rest. */
  entriesAtBase(): Promise<readonly Entry[]>;
  /** The baseline's path in the repository. */
  baseline: string;
  notices: readonly string[];
}

async function findFile(revisions: Revisions, options: LintOptions, side: Side): Promise<OwnFile> {
  if (options.config !== undefined) {
    return namedByCaller(revisions, workingDirectory(options), options.config, "--config");
  }
  const [path = CONFIG_FILE, other] = CONFIG_FILES.filter((name) => revisions[side].files.has(name));
  if (other !== undefined) throw new RunError(`both ${path} and ${other} exist; keep one`);
  return inRepository(revisions, path);
}

async function callersRules(options: LintOptions): Promise<Rule[]> {
  if (!options.ruleModules?.length && !options.rules?.length) return [];
  const { loadCustomRules } = await import("./rule-modules.js");
  return loadCustomRules(options, builtInRules);
}

/** A change must be able to mend a configuration that is broken at base. */
async function orMistake(settings: Promise<Settings>): Promise<Settings | RunError> {
  try {
    return await settings;
  } catch (error) {
    if (error instanceof RunError) return error;
    throw error;
  }
}

function underBase(base: Settings | RunError, head: Settings, defaults: Settings): Settings {
  const isBroken = base instanceof RunError;
  const ruling = isBroken ? defaults : base;
  const notices = [...ruling.notices];
  if (isBroken) notices.push(`the defaults apply, because the configuration at base has a mistake: ${base.message}`);
  else if (base.signature !== head.signature) {
    notices.push(
      "configuration and policies are read from base, so this change's edits to them count once it is merged",
    );
  }
  const entries = [
    ...ruling.entries.filter(({ by }) => by !== "acknowledge"),
    ...head.entries.filter(({ by }) => by === "acknowledge"),
  ];
  return { ...ruling, entries, notices };
}

function unseenFileNotices(revisions: Revisions, options: LintOptions): string[] {
  if (options.config !== undefined || CONFIG_FILES.some((name) => isInEither(revisions, name))) return [];
  return CONFIG_FILES.filter((name) => existsSync(join(revisions.root, name))).map(
    (name) => `${name} is not used, as it is in neither revision; add it to Git, or name it with --config`,
  );
}

export async function loadConfig(revisions: Revisions, options: LintOptions): Promise<Config> {
  const rules = [...builtInRules, ...(await callersRules(options))];
  const defaults = defaultSettings(rules);
  const settingsAt = async (side: Side): Promise<Settings> => {
    const file = await findFile(revisions, options, side);
    const text = await file.read(side);
    if (text === undefined) return defaults;
    // Only a repository that has a configuration pays for ajv.
    const { readSettings } = await import("./read-settings.js");
    return readSettings({ name: file.name, text, revisions, side, rules });
  };
  // Head's is checked even where base's rules, so that a mistake in it cannot be merged.
  const head = await settingsAt("head");
  let base: Promise<Settings | RunError> | undefined;
  const atBase = (): Promise<Settings | RunError> => (base ??= orMistake(settingsAt("base")));
  const settings = options.configFrom === "base" ? underBase(await atBase(), head, defaults) : head;
  return {
    ...settings,
    notices: [...unseenFileNotices(revisions, options), ...settings.notices],
    entriesAtBase: () => atBase().then((earlier) => (earlier instanceof RunError ? [] : earlier.entries)),
  };
}
