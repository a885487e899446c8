import { STANDARD_INPUT } from "../api/report.js";
import { RunError } from "../base/errors.js";
import { equal } from "../base/json.js";
import { demandAll, settle } from "../base/pending.js";
import { listOf } from "../base/prose.js";
import { UNKNOWN_APPLIER } from "../kube/apply/applier.js";
import { refOf } from "../kube/object.js";
import { parseObjects } from "../manifest/objects.js";
import type { Declared } from "../render/manifest-index.js";
import { withLargeFilesSplit } from "../render/plain/large-files.js";
import { changedUnits, type Output, type Side, type Target, type Unit } from "../render/unit.js";
import { diff, type Diff } from "./diff.js";
import { DEFAULT_TARGET } from "./names.js";
import { areApart } from "./overlap.js";
import type { Survey } from "./workspace.js";

/** A target that the run reaches, with its difference worked out. */
export interface Reached {
  target: Target;
  sides: Record<Side, Declared>;
  changed: Record<Side, Unit[]>;
  diff: Diff;
}

async function compareSides(target: Target, survey: Survey): Promise<Reached> {
  const units = survey.sources.shortcuts ? withLargeFilesSplit(target) : target;
  const [sides, changed] = [survey.declared(units), changedUnits(units)];
  return { target, sides, changed, diff: await settle(() => diff(sides, changed)) };
}

/**
 * With no applier and no cluster folder to tell, two builds may well feed one cluster. An object that leaves one
 * and appears in the other has then moved.
 */
async function followMoves(reached: Reached[], survey: Survey): Promise<void> {
  const removals = reached.flatMap((from) =>
    from.target.isCluster
      ? []
      : [...from.diff.deltas].flatMap(([key, { base, head }]) =>
          base && !head && !base.unit.parent ? { from, key, base } : [],
        ),
  );
  if (removals.length === 0) return;
  const known = new Set(reached.map(({ target }) => target));
  const others = survey.targets.filter((target) => !known.has(target) && changedUnits(target).head.length > 0);
  const all = [...reached, ...(await Promise.all(others.map((target) => compareSides(target, survey))))];
  const gaining = all.filter(({ diff: { deltas } }) => [...deltas.values()].some(({ base }) => !base));
  for (const { from, key, base } of removals) {
    const to = gaining.find(({ target, diff: { deltas } }) => {
      const delta = deltas.get(key);
      return delta && !delta.base && !areApart(from.target, target, survey.sides);
    });
    const head = to?.diff.deltas.get(key)?.head;
    if (!to || !head) continue;
    from.diff.deltas.delete(key);
    if (equal(base.object, head.object)) to.diff.deltas.delete(key);
    else to.diff.deltas.set(key, { base, head });
  }
}

export async function reachedByChange(survey: Survey, all: boolean): Promise<Reached[]> {
  const targets = survey.selected.filter(
    (target) => survey.reaches(target) || (all && target.head.some((unit) => survey.wants(unit))),
  );
  const reached = await Promise.all(targets.map((target) => compareSides(target, survey)));
  await followMoves(reached, survey);
  return reached;
}

function inputUnit(text: string): Unit {
  const { objects, malformed, problem } = parseObjects(text);
  if (!problem && objects.length + malformed.length === 0) {
    throw new RunError("standard input holds no manifest; check the command that feeds it");
  }
  const file = STANDARD_INPUT;
  const output: Output = {
    objects,
    malformed: malformed.map((item) => ({ ...item, file })),
    failure: problem && { ...problem, file },
  };
  return {
    type: "file",
    id: file,
    key: file,
    root: file,
    inputs: [],
    applier: UNKNOWN_APPLIER,
    overrides: true,
    output: () => output,
  };
}

/** Standard input is laid over the base of the target that declares most of its objects. It removes nothing. */
export async function reachedByInput(survey: Survey, text: string, isNamed: boolean): Promise<Reached[]> {
  const unit = inputUnit(text);
  const refs = unit.output().objects.map(({ object }) => refOf(object));
  const overlap = async (target: Target): Promise<number> => {
    const { base } = survey.declared(target);
    await settle(() => demandAll(refs, (ref) => base.find(ref)));
    return refs.filter((ref) => base.find(ref).length > 0).length;
  };
  const isObvious = isNamed || survey.selected.length === 1;
  const scores = await Promise.all(survey.selected.map(async (target) => (isObvious ? 1 : overlap(target))));
  const best = survey.selected.filter((_, index) => scores[index] === Math.max(1, ...scores));
  if (best.length > 1) {
    throw new RunError(
      `standard input could belong to ${listOf(best.map(({ name }) => name))}; say which with --target`,
    );
  }
  const [target = { name: DEFAULT_TARGET, paths: [], isCluster: false, base: [] }] = best;
  return [await compareSides({ ...target, head: [...target.base, unit] }, survey)];
}
