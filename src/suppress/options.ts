import type { Rule } from "../api/rule.js";
import type { Side } from "../base/side.js";
import type { ActiveRule } from "../check/run-rules.js";
import type { Entry } from "./entry.js";

export interface SuppressOptions {
  cwd?: string;
  /** The revision that configuration, policies and the baseline are read from. Default: head. */
  configFrom?: Side;
  /** Do not honour suppressions that the change itself adds. */
  refuseNewSuppressions?: boolean;
  /** A baseline file in place of the configured one, or false for none. */
  baseline?: string | false;
}

/** What the configuration says about suppression. */
export interface SuppressConfig {
  rules: readonly ActiveRule[];
  /** Built-in rules, policies and the caller's rules, whether on or off. */
  knownRules: readonly Rule[];
  includes(file: string): boolean;
  /** The suppressions and acknowledge entries in force. */
  entries: readonly Entry[];
  /** Those that base has, which tell the change's own from the rest. */
  entriesAtBase(): Promise<readonly Entry[]>;
  /** The baseline's path in the repository. */
  baseline: string;
}

/** How much a run checked, which decides whether it can call a suppression unused. */
export interface RunExtent {
  all: boolean;
  hasInput: boolean;
  isOneTarget: boolean;
  hasLive: boolean;
}
