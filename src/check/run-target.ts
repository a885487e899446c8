import type { Skipped, TargetPlan } from "../api/report.js";
import type { Context } from "../api/rule.js";
import { getOrAdd } from "../base/collections.js";
import { demandAll, settle } from "../base/pending.js";
import type { KubeObject } from "../kube/object.js";
import type { LiveSource } from "../live/source.js";
import { ObjectChange } from "../predict/change.js";
import { World } from "../predict/target-state.js";
import type { RepositoryCrds } from "../render/crds.js";
import { rendered } from "../render/manifest-index.js";
import type { Side, Unit } from "../render/unit.js";
import type { Reached } from "../targets/reach.js";
import { distinct, toFinding, type Judged, type Trace } from "./findings.js";
import type { Locator } from "./locate.js";
import { planOf } from "./plan.js";
import { runRules, type ActiveRule } from "./run-rules.js";
import { sortUnread, toUnreadable, UNREADABLE_MANIFEST } from "./unreadable.js";

/** What all the targets of a run share. */
export interface Run {
  all: boolean;
  rules: readonly ActiveRule[];
  /** Whether the PATH arguments and the configuration leave a unit in. */
  wants(unit: Unit): boolean;
  crds: Record<Side, RepositoryCrds>;
  schemaFiles: Context["schemaFiles"];
  locator: Locator;
  trace: Trace;
}

export interface Verdict {
  judged: Judged[];
  skipped: Skipped[];
  plan: TargetPlan;
  objectsChanged: number;
  objectsChecked: number;
}

function unchangedIn(world: World, units: Unit[]): ObjectChange[] {
  const changes = new Map<string, ObjectChange>();
  const seesEveryUnit = units.length === world.head.units.length;
  for (const unit of units) {
    for (const [key, same] of world.head.of(unit)) {
      if (world.changeByKey(key)) continue;
      const head = same.at(-1);
      const change = new ObjectChange({ base: head, head }, world, true);
      change.isDeclaredOnce = seesEveryUnit && same.length === 1 && !changes.has(key);
      changes.set(key, change);
    }
  }
  return [...changes.values()];
}

export async function judgeTarget(
  { target, sides, changed, diff }: Reached,
  live: LiveSource | undefined,
  run: Run,
): Promise<Verdict> {
  const { name } = target;
  const world = new World(name, sides, diff, live);
  const changes = world.changes.filter(({ delta }) =>
    [delta.head, delta.base].some((side) => side && run.wants(side.unit)),
  );
  const units = (run.all ? sides.head.units : changed.head).filter((unit) => run.wants(unit));
  await settle(() => rendered(units));
  const checked = run.all ? [...changes, ...unchangedIn(world, units)] : changes;

  const crds = new Map<string, KubeObject | undefined>();
  const outcomes = await runRules(run.rules, checked, world, {
    all: run.all,
    schemaFiles: run.schemaFiles,
    crdOf: (kind, side) => getOrAdd(crds, `${side} ${kind}`, () => run.crds[side].crdOf(kind, sides[side])),
  });

  const changedAtHead = new Set(changed.head);
  const untouched = units.filter((unit) => !changedAtHead.has(unit));
  const unread = sortUnread({ base: [...changed.base, ...untouched], head: units }, run.all);
  const unreadable = run.rules.find(({ rule }) => rule.id === UNREADABLE_MANIFEST);
  const steps = [
    ...outcomes.flatMap((outcome) =>
      outcome.violations.map((violation) => () => toFinding(violation, outcome, world, run.trace)),
    ),
    ...(unreadable ? unread.failures.map((failure) => () => toUnreadable(failure, unreadable, name, run.locator)) : []),
  ];
  const judged = new Map<() => Judged, Judged>();
  await settle(() => demandAll(steps, (step) => getOrAdd(judged, step, step)));

  return {
    judged: distinct([...judged.values()]),
    skipped: [
      ...unread.skipped,
      ...(unreadable ? [] : unread.failures.map(({ failure }) => ({ reason: failure.message, file: failure.file }))),
      ...outcomes.flatMap(({ active, change, skips }) =>
        [...new Set(skips)].map((reason) => ({ reason, rule: active.rule.id, file: change.declaration.unit.root })),
      ),
    ],
    plan: await settle(() => planOf(name, changes, outcomes)),
    objectsChanged: changes.length,
    objectsChecked: checked.length,
  };
}
