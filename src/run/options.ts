import type { Rule } from "../api/rule.js";

export interface GitOptions {
  /** Default: the process's working directory. Every other path is relative to it. */
  cwd?: string;
  /** Judge only the changes under these. */
  paths?: readonly string[];
  /** Compare with the merge base of this and head. */
  base?: string;
  /** Compare with `base` itself, for callers that have already found the right commit. */
  exactBase?: boolean;
  /** Default: the working tree. */
  head?: string;
  staged?: boolean;
  /** Compare two folders, with no Git: this one and `cwd`. */
  baseDir?: string;
  /** Also report standing faults. */
  all?: boolean;
}

export interface LiveOptions {
  /** Snapshots and kubectl dumps. */
  live?: readonly string[];
  context?: string;
  kubeconfig?: string;
  /** A kubeconfig's text, for callers that must not write it to disk. */
  kubeconfigText?: string;
  inCluster?: boolean;
  /** Contact the context that the configuration names for each target. */
  cluster?: boolean;
  /** Seconds to wait for one request. */
  requestTimeout?: number;
}

export interface ConfigOptions {
  /** Default: `.lint-manifests.yaml` at the root of the repository. */
  config?: string;
  /** The revision that configuration, policies and the baseline are read from. Default: head. */
  configFrom?: "base" | "head";
  /** Do not honour suppressions that the change itself adds. */
  refuseNewSuppressions?: boolean;
  /** A baseline file in place of the configured one, or false for none. */
  baseline?: string | false;
  /** Modules whose default export is a rule or a list of rules. */
  ruleModules?: readonly string[];
  /** Rules to run beside the built-in ones. */
  rules?: readonly Rule[];
}

export interface LintOptions extends GitOptions, LiveOptions, ConfigOptions {
  /** Head's manifests, as from standard input. */
  input?: Buffer | string;
  /** For objects that name none. */
  namespace?: string;
  target?: string;
  /** Default: true. */
  cache?: boolean;
  /** Fetch remote Kustomize bases and Helm charts. */
  allowRemote?: boolean;
  /** Seconds that one run of kustomize or helm may take. */
  renderTimeout?: number;
  /** False reads every file and builds everything that a rule could ask about. The findings are the same. */
  shortcuts?: boolean;
  onProgress?: (activity: string) => void;
}

export function namesLiveState({
  live,
  context,
  kubeconfig,
  kubeconfigText,
  inCluster,
  cluster,
}: LintOptions): boolean {
  return [live?.length, context, kubeconfig, kubeconfigText, inCluster, cluster].some(Boolean);
}
