import type { ConfigOptions } from "../config/options.js";
import { workingDirectory } from "../git/compare.js";
import type { GitOptions } from "../git/options.js";
import { namesLiveState, type LiveOptions } from "../live/options.js";
import { decode } from "../manifest/decode.js";
import type { RenderOptions } from "../render/options.js";
import type { SuppressOptions } from "../suppress/options.js";
import type { TargetSelection } from "../targets/options.js";

export interface LintOptions extends GitOptions, LiveOptions, RenderOptions, SuppressOptions, ConfigOptions {
  /** Head's manifests, as from standard input. */
  input?: Buffer | string;
  /** For objects that name none. */
  namespace?: string;
  target?: string;
}

/** The caller's options, dealt out to the rooms that read them. */
export interface RunSettings {
  git: GitOptions;
  live: LiveOptions;
  render: RenderOptions;
  selection: TargetSelection;
  suppress: SuppressOptions;
  config: ConfigOptions;
  input: string | undefined;
  /** Whether there is something to check, or work to do, even when no manifest has changed. */
  needsWholeRun: boolean;
}

export function resolveOptions(options: LintOptions): RunSettings {
  const { paths, base, exactBase, head, staged, baseDir, all = false, target, namespace, input } = options;
  const { live, context, kubeconfig, kubeconfigText, inCluster, cluster, requestTimeout, onProgress } = options;
  const { cache, allowRemote, renderTimeout, shortcuts } = options;
  const { config, configFrom, ruleModules, rules, refuseNewSuppressions, baseline } = options;
  const cwd = workingDirectory(options);
  const narrowsOrWidens = [all, target, config, paths?.length, ruleModules?.length].some(Boolean);
  return {
    git: { cwd, paths, base, exactBase, head, staged, baseDir, all },
    live: { cwd, live, context, kubeconfig, kubeconfigText, inCluster, cluster, requestTimeout, onProgress },
    render: { cwd, cache, allowRemote, renderTimeout, shortcuts, onProgress },
    selection: { target, namespace, all },
    suppress: { cwd, configFrom, refuseNewSuppressions, baseline },
    config: { cwd, config, configFrom, ruleModules, rules },
    input: input === undefined ? undefined : decode(Buffer.from(input)),
    needsWholeRun: narrowsOrWidens || input !== undefined || shortcuts === false || namesLiveState(options),
  };
}
