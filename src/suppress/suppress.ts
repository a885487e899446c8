import type { Finding, Skipped, SuppressedFinding, TargetPlan } from "../api/report.js";
import type { Judged } from "../check/findings.js";
import type { Config } from "../config/config.js";
import type { Revisions } from "../git/comparison.js";
import type { LintOptions } from "../run/options.js";
import { auditBaseline, auditEntries, auditInline } from "./audit.js";
import { openBaseline } from "./baseline.js";
import { InlineSuppressions } from "./inline.js";
import { expiryNotice, hasExpired, isInForce, type Match, type Suppressor } from "./suppressor.js";

export interface SuppressionInput {
  config: Config;
  revisions: Revisions;
  options: LintOptions;
  /** One for each target that the run reached. */
  plan: readonly TargetPlan[];
  /** A suppression of a rule that could not check everything is not called unused. */
  skipped?: readonly Skipped[];
  /** A file's text, standard input included. Throws Pending for a file that is not loaded. */
  text(side: "base" | "head", file: string): string;
}

export interface Sorted {
  findings: Finding[];
  suppressed: SuppressedFinding[];
  notices: string[];
}

async function entriesFor(finding: Finding, config: Config): Promise<Match[]> {
  const covering = config.entries.filter((entry) => entry.covers(finding));
  if (covering.length === 0) return [];
  const isNew = !(await config.entriesAtBase()).some((entry) => isInForce(entry) && entry.covers(finding));
  return covering.map((suppressor) => ({ suppressor, isNew }));
}

function decide(finding: Finding, matches: Match[], { refuseNewSuppressions }: LintOptions, sorted: Sorted): void {
  for (const { suppressor } of matches) {
    if (hasExpired(suppressor)) sorted.notices.push(expiryNotice(suppressor, finding.rule));
  }
  const inForce = matches.filter(({ suppressor }) => isInForce(suppressor));
  const match = inForce.find(({ isNew }) => !isNew) ?? inForce[0];
  if (match && !(match.isNew && refuseNewSuppressions)) {
    const { by, reason } = match.suppressor;
    sorted.suppressed.push({ ...finding, suppression: { by, reason, addedByChange: match.isNew } });
    return;
  }
  sorted.findings.push(finding);
  if (match) {
    const refusal = `the suppression of ${finding.rule} is refused, because this change adds it; merge it on its own first`;
    sorted.notices.push(`${match.suppressor.place()}: ${refusal}`);
  }
}

/** Each finding comes with one target; equal ones are merged afterwards. */
export async function suppress(judged: readonly Judged[], input: SuppressionInput): Promise<Sorted> {
  const sorted: Sorted = { findings: [], suppressed: [], notices: [] };
  const baseline = await openBaseline(input);
  const inline = new InlineSuppressions(input);
  const used = new Set<Suppressor>();
  for (const one of judged) {
    const { finding } = one;
    const matches = [
      ...(await entriesFor(finding, input.config)),
      ...(await inline.matchesFor(one)),
      ...(baseline?.matchesFor(finding) ?? []),
    ];
    for (const { suppressor } of matches) used.add(suppressor);
    decide(finding, matches, input.options, sorted);
  }
  const notices = [
    ...input.config.notices,
    ...sorted.notices,
    ...(await auditEntries(used, input)),
    ...(await auditInline(inline, input)),
    ...auditBaseline(baseline, input),
  ];
  return { ...sorted, notices: [...new Set(notices)] };
}
