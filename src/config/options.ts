import type { Rule } from "../api/rule.js";
import type { Side } from "../base/side.js";

export interface ConfigOptions {
  cwd?: string;
  /** Default: `.lint-manifests.yaml` at the root of the repository. */
  config?: string;
  configFrom?: Side;
  /** Modules whose default export is a rule or a list of rules. */
  ruleModules?: readonly string[];
  /** Rules to run beside the built-in ones. */
  rules?: readonly Rule[];
}
