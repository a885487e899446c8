import type { LintOptions } from "../run/options.js";

/** What the shared flags parse to. */
export interface Flags extends Omit<LintOptions, "ruleModules" | "paths" | "input"> {
  ruleModule?: string[];
}

export function optionsOf({ ruleModule, ...flags }: Flags, paths: readonly string[] = []): LintOptions {
  return { ...flags, paths, ruleModules: ruleModule };
}
