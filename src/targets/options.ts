import type { NamedSources } from "../appliers/own-repository.js";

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

/** What the configuration says about which files go where. */
export interface TargetLayout {
  /** Whether the include and exclude globs leave a file in. Policies, schemas and snapshots are left out. */
  includes(file: string): boolean;
  targets: readonly TargetConfig[];
  sources: NamedSources;
}

/** What the caller says about which targets to look at. */
export interface TargetSelection {
  target: string | undefined;
  /** For objects that name none. */
  namespace: string | undefined;
  all: boolean;
}
