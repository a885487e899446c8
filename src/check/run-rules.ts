import type { Context, Rule, Severity, Violation } from "../api/rule.js";
import { groupBy } from "../base/collections.js";
import { messageOf, RunError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { Memo, Pending } from "../base/pending.js";
import { describe } from "../kube/object.js";
import type { ObjectChange } from "../predict/change.js";
import { NO_LIVE_STATE, type World } from "../predict/target-state.js";

/** A rule that is on, as the configuration sets it. */
export interface ActiveRule {
  rule: Rule;
  /** Replaces the severity of its errors and warnings. */
  severity?: Severity | undefined;
  options: JsonObject;
}

export interface Outcome {
  active: ActiveRule;
  change: ObjectChange;
  violations: Violation[];
  skips: string[];
}

/** The parts of a context that come from the run, not from one target. */
export type RunContext = Pick<Context, "all" | "crdOf" | "schemaFiles">;

function contextFor(
  world: World,
  run: RunContext,
  options: JsonObject,
  sink: Pick<Context, "report" | "skip">,
): Context {
  const memos = new Memo<unknown>();
  const { source } = world;
  return {
    ...run,
    ...sink,
    options,
    target: world.name,
    base: world.base,
    head: world.head,
    live: world.live,
    before: world.before,
    after: world.after,
    hasLive: source !== undefined,
    changes: world.changes,
    changeOf: (ref) => world.changeOf(ref),
    sourceOf: (object) => world.sourceOf(object),
    declarationsOf: (ref, side) => world.declarationsOf(ref, side),
    managedBy: (owner, side) => world.managedBy(owner, side),
    search: (kind, text) => world.search(kind, text),
    declaredCount: (side) => world[side].count(),
    declaredKinds: (side) => world[side].kinds(),
    serverVersion: () => source?.serverVersion() ?? NO_LIVE_STATE,
    servedVersions: (kind) => source?.servedVersions(kind) ?? NO_LIVE_STATE,
    openApi: (apiVersion) => source?.openApi(apiVersion) ?? NO_LIVE_STATE,
    use: (resource) => resource.get(),
    memo: <T>(key: string, compute: () => T) => memos.get(key, compute) as T,
  };
}

/** Checks changes with one rule. A check that lacks something gives back what it is waiting for. */
function checker(
  active: ActiveRule,
  world: World,
  run: RunContext,
): (change: ObjectChange) => Outcome | Pending | undefined {
  let outcome: Outcome | undefined;
  let current: ObjectChange;
  const open = (): Outcome => (outcome ??= { active, change: current, violations: [], skips: [] });
  const context = contextFor(world, run, active.options, {
    report: (violation) => open().violations.push(violation),
    skip: (reason) => open().skips.push(reason),
  });
  return (change) => {
    current = change;
    outcome = Pending.latest = undefined;
    try {
      active.rule.check(change, context);
    } catch (error) {
      if (error instanceof RunError) throw error;
      // One odd object must not cost the user every other finding.
      if (!waitingFor()) open().skips.push(`the rule failed on ${describe(change.object)}: ${messageOf(error)}`);
    }
    return waitingFor() ?? outcome;
  };
}

const waitingFor = (): Pending | undefined => Pending.latest;

/** Runs every rule on the changes that trigger it, in rounds, until no check lacks anything. */
export async function runRules(
  rules: readonly ActiveRule[],
  changes: ObjectChange[],
  world: World,
  run: RunContext,
): Promise<Outcome[]> {
  const byKind = groupBy(changes, ({ ref }) => ref.kind);
  let queues = rules.map((active) => ({
    check: checker(active, world, run),
    waiting:
      active.rule.kinds === "all" ? changes : [...new Set(active.rule.kinds)].flatMap((kind) => byKind.get(kind) ?? []),
  }));
  const outcomes: Outcome[] = [];
  while (queues.length > 0) {
    const loads = new Set<Pending["load"]>();
    for (const queue of queues) {
      let isHeldUp = false;
      queue.waiting = queue.waiting.filter((change) => {
        if (isHeldUp) return true;
        const result = queue.check(change);
        if (!(result instanceof Pending)) {
          if (result) outcomes.push(result);
          return false;
        }
        loads.add(result.load);
        isHeldUp = result.isShared;
        return true;
      });
    }
    await Promise.all([...loads].map((load) => load()));
    queues = queues.filter(({ waiting }) => waiting.length > 0);
  }
  return outcomes;
}
