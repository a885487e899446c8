import type { LintOptions } from "../run/options.js";

/** What the shared flags parse to. */
export interface Flags extends Omit<
  LintOptions,
  "ruleModules" | "mirrors" | "apiVersions" | "schemaLocations" | "paths" | "input"
> {
  ruleModule?: string[];
  mirror?: string[];
  apiVersion?: string[];
  schemaLocation?: string[];
}

export function optionsOf(
  { ruleModule, mirror, apiVersion, schemaLocation, ...flags }: Flags,
  paths: readonly string[] = [],
): LintOptions {
  return {
    ...flags,
    paths,
    ruleModules: ruleModule,
    mirrors: mirror,
    apiVersions: apiVersion,
    schemaLocations: schemaLocation,
  };
}
