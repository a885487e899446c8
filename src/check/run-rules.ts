import type { Rule, Severity, Violation } from "../api/rule.js";
import { groupBy, unique } from "../base/collections.js";
import { messageOf, RunError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { Pending } from "../base/pending.js";
import { describe, type GroupKind } from "../kube/object.js";
import type { ObjectChange } from "../predict/change.js";
import type { TargetState } from "../predict/target-state.js";
import { contextFor, type RunContext } from "./context.js";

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

/** A check that still lacks something after this many rounds is asking for a new thing each time. */
const MAX_ROUNDS = 1000;

/** One call of `check` or `checkTarget`, through all the rounds that it takes. */
interface Job {
  change: ObjectChange;
  isForTarget: boolean;
  rounds: number;
  outcome?: Outcome;
}

const waitingFor = (): Pending | undefined => Pending.latest;

/** Runs one rule's jobs. A job that lacks something gives back what it is waiting for. */
function runnerFor(active: ActiveRule, state: TargetState, run: RunContext): (job: Job) => Pending | undefined {
  let current: Job;
  const outcome = (): Outcome => (current.outcome ??= { active, change: current.change, violations: [], skips: [] });
  // What a round reports is kept, since a helper that remembers its result will not report again. So nothing may be
  // reported, or remembered, once a lookup has failed and been caught.
  const sure = (): Outcome => {
    const caught = waitingFor();
    if (caught) throw caught;
    return outcome();
  };
  const context = contextFor(state, run, active.options, {
    report: (violation) => sure().violations.push(violation),
    skip: (reason) => sure().skips.push(reason),
  });
  return (job) => {
    current = job;
    Pending.latest = undefined;
    try {
      if (job.rounds++ === MAX_ROUNDS) throw new Error(`it still waits for a lookup after ${MAX_ROUNDS} rounds`);
      if (job.isForTarget) active.rule.checkTarget?.(context);
      else active.rule.check(job.change, context);
    } catch (error) {
      if (error instanceof RunError) throw error;
      const subject = job.isForTarget ? `target ${state.name}` : describe(job.change.object);
      // One odd object must not cost the user every other finding.
      if (!waitingFor()) outcome().skips.push(`the rule failed on ${subject}: ${messageOf(error)}`);
    }
    return waitingFor();
  };
}

function jobsFor(rule: Rule, changes: ObjectChange[], byKind: Map<GroupKind, ObjectChange[]>): Job[] {
  const triggers = rule.kinds === "all" ? changes : unique(rule.kinds).flatMap((kind) => byKind.get(kind) ?? []);
  return [
    ...triggers.map((change) => ({ change, isForTarget: false, rounds: 0 })),
    // A finding on an object that Git does not declare is shown at the first change.
    ...changes.slice(0, rule.checkTarget ? 1 : 0).map((change) => ({ change, isForTarget: true, rounds: 0 })),
  ];
}

/** Runs every rule on the changes that trigger it, in rounds, until no check lacks anything. */
export async function runRules(
  rules: readonly ActiveRule[],
  changes: ObjectChange[],
  state: TargetState,
  run: RunContext,
): Promise<Outcome[]> {
  const byKind = groupBy(changes, ({ ref }) => ref.kind);
  let queues = rules.map((active) => ({
    attempt: runnerFor(active, state, run),
    waiting: jobsFor(active.rule, changes, byKind),
  }));
  const outcomes: Outcome[] = [];
  while (queues.length > 0) {
    const loads = new Set<Pending["load"]>();
    for (const queue of queues) {
      let isHeldUp = false;
      queue.waiting = queue.waiting.filter((job) => {
        if (isHeldUp) return true;
        const pending = queue.attempt(job);
        if (pending) loads.add(pending.load);
        else if (job.outcome) outcomes.push(job.outcome);
        isHeldUp = pending?.isShared === true;
        return pending !== undefined;
      });
    }
    await Promise.all([...loads].map((load) => load()));
    queues = queues.filter(({ waiting }) => waiting.length > 0);
  }
  return outcomes;
}
