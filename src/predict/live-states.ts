import type { Skipped } from "../api/report.js";
import { getOrAdd, unique } from "../base/collections.js";
import { RunError } from "../base/errors.js";
import { nameOf } from "../base/paths.js";
import type { Side } from "../base/side.js";
import type { Revisions } from "../git/comparison.js";
import { layered } from "../live/layers.js";
import { openConfiguredLive, openLive } from "../live/open.js";
import type { LiveOptions } from "../live/options.js";
import type { LiveSource } from "../live/source.js";
import type { Target } from "../render/unit.js";
import type { LiveAccess, TargetLayout } from "../targets/options.js";
import type { Reached } from "../targets/reach.js";
import type { Workspace } from "../targets/workspace.js";
import { clusterIn, sourcesByTarget, targetsOfLive } from "./match-live.js";
import { TargetState } from "./target-state.js";

/** The live state of a run's targets: the one that the caller gave, else those that the configuration names. */
export class LiveStates {
  private readonly opened: LiveSource[];
  private readonly unmatched: string[] = [];
  private readonly configured = new Map<string, Promise<LiveSource | undefined>>();
  private workspace: Workspace | undefined;

  /** What the caller gave, as one source. */
  private readonly given: LiveSource | undefined;
  /** The same for each target, where it is of several. */
  private apart: Map<string | undefined, LiveSource | undefined> | undefined;

  private constructor(
    private readonly options: LiveOptions,
    private readonly parts: readonly LiveSource[],
  ) {
    this.given = layered(parts);
    this.opened = this.given ? [this.given] : [];
  }

  static async open(options: LiveOptions): Promise<LiveStates> {
    return new LiveStates(options, await openLive(options));
  }

  /** For rendering. Until `settleOn` has the targets, what the caller gave stands for any of them. */
  accessFor(config: TargetLayout, revisions: Revisions, side: Side = "head"): LiveAccess | undefined {
    const { given } = this;
    if (!given && !config.targets.some(({ snapshot, context }) => snapshot ?? context)) return undefined;
    const sourceOf = async (name: string): Promise<LiveSource | undefined> => {
      // Finding the targets must not contact clusters that the change may never reach.
      if (!given)
        return this.options.cluster && !this.workspace ? undefined : this.ofConfigured(name, config, revisions, side);
      if (this.apart) return this.apart.get(name);
      const own = this.workspace ? undefined : this.guessFor(name);
      if (own) return own;
      const target = this.workspace?.targets.find((candidate) => candidate.name === name);
      return !target || !this.workspace || targetsOfLive(given, [target], this.workspace).has(name) ? given : undefined;
    };
    return { defaultNamespace: given?.defaultNamespace, sourceOf };
  }

  settleOn(workspace: Workspace): void {
    this.workspace = workspace;
    const groups = sourcesByTarget(this.parts, workspace);
    if (!groups) return;
    this.apart = new Map([...groups].map(([name, sources]) => [name, layered(sources)]));
    this.opened.splice(0, 1, ...[...this.apart.values()].filter((source) => source !== undefined));
  }

  /** Charts are rendered before the targets are known, and each must get its own cluster's version. */
  private guessFor(name: string): LiveSource | undefined {
    const own = this.parts.filter((source) => source.names.some((given) => clusterIn(given) === nameOf(name)));
    return own.length < this.parts.length && own.length > 0
      ? layered([...own, ...this.parts.filter(({ names }) => names.length === 0)])
      : undefined;
  }

  private ofConfigured(
    name: string,
    { targets }: TargetLayout,
    revisions: Revisions,
    side: Side,
  ): Promise<LiveSource | undefined> {
    return getOrAdd(this.configured, name, async () => {
      const configured = targets.find((target) => target.name === name);
      const live = configured && (await openConfiguredLive(configured, this.options, revisions, side));
      if (live) this.opened.push(live);
      return live;
    });
  }

  /** For the mask. */
  get secrets(): string[] {
    return this.opened.flatMap(({ secrets = [] }) => secrets);
  }

  /** For the report. */
  get label(): string | undefined {
    return unique(this.opened.map(({ label }) => label)).join(", ") || undefined;
  }

  /** Each reached target in its four states. `configFrom` is the side that names the snapshots. */
  async predict(reached: Reached[], workspace: Workspace, configFrom: Side = "head"): Promise<TargetState[]> {
    const targets = reached.map(({ target }) => target);
    const sources = this.given
      ? this.match(this.given, targets, workspace)
      : await this.openConfigured(targets, workspace, configFrom);
    return reached.map((one, index) => new TargetState(one, sources[index]));
  }

  private match(given: LiveSource, targets: Target[], workspace: Workspace): (LiveSource | undefined)[] {
    const matched = this.apart ?? new Map([...targetsOfLive(given, targets, workspace)].map((name) => [name, given]));
    this.unmatched.push(...targets.map(({ name }) => name).filter((name) => !matched.has(name)));
    return targets.map(({ name }) => matched.get(name));
  }

  private openConfigured(
    targets: Target[],
    { config, revisions }: Workspace,
    side: Side,
  ): Promise<(LiveSource | undefined)[]> {
    if (this.options.cluster && !config.targets.some(({ context }) => context)) {
      throw new RunError("--cluster reads the contexts that the configuration names, and it names none; use --context");
    }
    return Promise.all(targets.map(({ name }) => this.ofConfigured(name, config, revisions, side)));
  }

  /** What was asked for and not read. */
  skipped(): Skipped[] {
    return [
      ...this.opened.flatMap((source) => source.gaps()),
      ...this.unmatched.map(
        (name) => `target ${name} was judged from Git alone, as the live state is another cluster's`,
      ),
    ].map((reason) => ({ reason }));
  }

  close(): void {
    for (const source of this.opened) source.close();
  }
}
