import type { Finding, SuppressedFinding } from "../api/report.js";
import { equal } from "../base/json.js";
import type { PlacedFinding } from "../check/findings.js";
import { auditBaseline, auditEntries, auditInline } from "./audit.js";
import { openBaseline } from "./baseline.js";
import { entriesCovering } from "./entry-index.js";
import type { Entry } from "./entry.js";
import { InlineSuppressions } from "./inline.js";
import type { SuppressionInput } from "./input.js";
import type { SuppressOptions } from "./options.js";
import { expiryNotice, hasExpired, isInForce, type Match, type Suppressor } from "./suppressor.js";

export interface Sorted {
  findings: Finding[];
  suppressed: SuppressedFinding[];
  notices: string[];
}

async function entriesFor(
  { finding, base, head }: PlacedFinding,
  { config, options }: SuppressionInput,
): Promise<Match[]> {
  const covering = entriesCovering(finding, config.entries);
  if (covering.length === 0) return [];
  const standing = entriesCovering(finding, await config.entriesAtBase());
  const isNew = !standing.some(isInForce);
  // An acknowledgement that base has was written for an earlier change, unless it had to be merged ahead of this one.
  const isSpent = ({ by, reach, reason }: Entry): boolean =>
    by === "acknowledge" &&
    !options.refuseNewSuppressions &&
    !equal(base, head) &&
    standing.some((old) => old.reach === reach && old.reason === reason);
  return covering.filter((entry) => !isSpent(entry)).map((suppressor) => ({ suppressor, isNew }));
}

function decide(finding: Finding, matches: Match[], { refuseNewSuppressions }: SuppressOptions, sorted: Sorted): void {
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
export async function suppress(placed: readonly PlacedFinding[], input: SuppressionInput): Promise<Sorted> {
  const sorted: Sorted = { findings: [], suppressed: [], notices: [] };
  const baseline = await openBaseline(input);
  const inline = new InlineSuppressions(input);
  const used = new Set<Suppressor>();
  for (const one of placed) {
    const { finding } = one;
    const matches = [
      ...(await entriesFor(one, input)),
      ...(await inline.matchesFor(one)),
      ...(baseline?.matchesFor(finding) ?? []),
    ];
    for (const { suppressor } of matches) used.add(suppressor);
    decide(finding, matches, input.options, sorted);
  }
  const notices = [
    ...sorted.notices,
    ...(await auditEntries(used, input)),
    ...(await auditInline(inline, input)),
    ...auditBaseline(baseline, input),
  ];
  return { ...sorted, notices: [...new Set(notices)] };
}
