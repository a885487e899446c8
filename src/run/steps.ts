import type { Report, Skipped } from "../api/report.js";
import { unique } from "../base/collections.js";
import { RunError } from "../base/errors.js";
import { mergeAcrossTargets } from "../check/findings.js";
import { Locator } from "../check/locate.js";
import { judgeTarget, type Run, type Verdict } from "../check/run-target.js";
import { Tracer } from "../check/trace.js";
import type { Comparison, Revisions } from "../git/comparison.js";
import { openLive } from "../live/open.js";
import type { LiveSource } from "../live/source.js";
import { decode } from "../manifest/decode.js";
import { isManifestPath } from "../manifest/file-names.js";
import { targetsOf } from "../predict/match-live.js";
import { suppress } from "../suppress/suppress.js";
import { reachedByChange, reachedByInput, type Reached } from "../targets/reach.js";
import { withConfig, withSurvey, type Survey } from "../targets/workspace.js";
import type { LintOptions } from "./options.js";
import { assembleReport, foldSkipped } from "./summary.js";

/** Changed files that no target reads, although they look as if one should. */
function notApplied({ idle, revisions: { base, head, changed } }: Survey, all: boolean): Skipped[] {
  const isChanged = (file: string): boolean => all || changed.has(file);
  const links = [...head.opaque].filter(([file]) => isManifestPath(file) && (all || !base.opaque.has(file)));
  return [
    ...idle.filter(({ inputs }) => inputs.some(isChanged)).map(({ file, reason }) => ({ reason, file })),
    ...links.map(([file, reason]) => ({ reason, file })),
  ];
}

/** The live state for each reached target: the one that the caller gave, else the one that the configuration names. */
async function liveFor(
  reached: Reached[],
  given: LiveSource | undefined,
  survey: Survey,
  options: LintOptions,
  opened: LiveSource[],
): Promise<(LiveSource | undefined)[]> {
  const targets = reached.map(({ target }) => target);
  if (given) {
    const matched = targetsOf(given, targets, survey, options.target !== undefined);
    return targets.map(({ name }) => (matched.has(name) ? given : undefined));
  }
  if (options.cluster && !survey.config.targets.some(({ context }) => context)) {
    throw new RunError("--cluster reads the contexts that the configuration names, and it names none; use --context");
  }
  return Promise.all(
    targets.map(async ({ name }) => {
      const configured = survey.config.targets.find((target) => target.name === name);
      const live = configured && (await openLive(options, survey.revisions, configured));
      if (live) opened.push(live);
      return live;
    }),
  );
}

async function judgeSurvey(
  survey: Survey,
  comparison: Comparison,
  options: LintOptions,
  opened: LiveSource[],
): Promise<Report> {
  const { revisions, config, sources, crds } = survey;
  const [given] = opened;
  const input = options.input === undefined ? undefined : decode(Buffer.from(options.input));
  const all = options.all === true;
  const reached =
    input === undefined
      ? await reachedByChange(survey, all)
      : await reachedByInput(survey, input, options.target !== undefined);
  const live = await liveFor(reached, given, survey, options, opened);
  const locator = new Locator(revisions, input);
  const run: Run = {
    ...{ all, crds, locator },
    rules: config.rules,
    wants: (unit) => (input === undefined ? survey.wants(unit) : unit.overrides === true),
    schemaFiles: () => config.schemaFiles.get(),
    trace: new Tracer(locator, sources).trace,
  };
  options.onProgress?.("checking");
  const verdicts = await Promise.all(reached.map((target, index) => judgeTarget(target, live[index], run)));

  const plan = verdicts.map((verdict) => verdict.plan);
  const judged = verdicts.flatMap((verdict) => verdict.judged);
  const total = (count: (verdict: Verdict) => number): number =>
    verdicts.reduce((sum, verdict) => sum + count(verdict), 0);
  const withoutLive = given ? reached.filter((_, index) => !live[index]) : [];
  const skipped = [
    ...verdicts.flatMap((verdict) => verdict.skipped),
    ...(input === undefined ? notApplied(survey, all) : []),
    ...opened.flatMap((source) => source.gaps()).map((reason) => ({ reason })),
    ...withoutLive.map(({ target }) => ({
      reason: `target ${target.name} was judged from Git alone, as the live state is another cluster's`,
    })),
  ];
  const { findings, suppressed, notices } = await suppress(judged, {
    config,
    revisions,
    options,
    plan,
    skipped,
    text: (side, file) => locator.text(side, file),
  });
  return assembleReport(
    {
      findings: mergeAcrossTargets(findings),
      suppressed: mergeAcrossTargets(suppressed),
      skipped: foldSkipped(skipped),
      notices: [...comparison.notices, ...notices],
      plan,
      compared: {
        ...comparison.labels,
        ...(input !== undefined && { head: "standard input" }),
        live: unique(opened.map(({ label }) => label)).join(", ") || undefined,
      },
      rules: config.rules.map(({ rule: { id, summary } }) => ({ id, summary })),
    },
    {
      objectsChanged: total(({ objectsChanged }) => objectsChanged),
      ...(all && { objectsChecked: total(({ objectsChecked }) => objectsChecked) }),
    },
  );
}

/** The revisions' declarations must be loaded. */
export async function judge(comparison: Comparison, revisions: Revisions, options: LintOptions): Promise<Report> {
  const repository = await withConfig(revisions, options);
  const given = await openLive(options, revisions, undefined);
  const opened = given ? [given] : [];
  try {
    return await withSurvey(repository, options, given?.defaultNamespace, (survey) =>
      judgeSurvey(survey, comparison, options, opened),
    );
  } finally {
    for (const source of opened) source.close();
  }
}
