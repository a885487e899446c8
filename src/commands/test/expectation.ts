import type { Finding, Report } from "../../api/report.js";
import { nameOf, placeOf } from "../../report/wording.js";

type Expected = Record<string, string | number> & { mentions?: (string | number)[] };

/** The shape that schemas/expect.schema.json describes. */
export interface Expectation {
  version: 1;
  why?: string;
  rule: string;
  all?: boolean;
  findings: Expected[];
}

function agrees(finding: Finding, { mentions = [], ...fields }: Expected): boolean {
  const { severity, path, object, location } = finding;
  const actual: Record<string, unknown> = { severity, path, ...object, ...location };
  const whole = JSON.stringify(finding);
  const isMentioned = (words: string): boolean =>
    whole.includes(words) || whole.includes(JSON.stringify(words).slice(1, -1));
  return (
    Object.entries(fields).every(([key, value]) => actual[key] === value) && mentions.map(String).every(isMentioned)
  );
}

/** Pairs as many as can be paired: a loose expectation gives way where an exact one needs its finding. */
function pair(expected: Expected[], findings: Finding[]): Map<Finding, Expected> {
  const pairs = new Map<Finding, Expected>();
  const place = (wanted: Expected, tried: Set<Finding>): boolean =>
    findings.some((finding) => {
      if (tried.has(finding) || !agrees(finding, wanted)) return false;
      const holder = pairs.get(finding);
      tried.add(finding);
      if (holder && !place(holder, tried)) return false;
      pairs.set(finding, wanted);
      return true;
    });
  for (const wanted of expected) place(wanted, new Set());
  return pairs;
}

function unexpected({ severity, rule, object, location, message }: Finding): string {
  return `unexpected ${severity}[${rule}] at ${placeOf(location)}${object ? `, ${nameOf(object)}` : ""}: ${message}`;
}

export function differencesFrom({ rule, findings: listed }: Expectation, report: Report): string[] {
  const own = report.findings.filter((finding) => finding.rule === rule);
  // Copies, because a YAML alias makes two expectations one object.
  const expected = listed.map((wanted) => ({ ...wanted }));
  const pairs = pair(expected, own);
  const met = new Set(pairs.values());
  // A harmless case is harmless to every rule, or a slip in its manifests could be why this rule is quiet.
  const strays = expected.length === 0 ? report.findings.filter((f) => f.severity === "error" && f.rule !== rule) : [];
  const differences = [
    ...expected.filter((wanted) => !met.has(wanted)).map((wanted) => `missing ${JSON.stringify(wanted)}`),
    ...[...own.filter((finding) => !pairs.has(finding)), ...strays].map(unexpected),
  ];
  const skips = report.skipped.filter((skip) => skip.rule === rule).map(({ reason }) => `skipped: ${reason}`);
  // A rule that broke is quiet too, and must not pass for that.
  return differences.length > 0
    ? [...differences, ...skips]
    : skips.filter((skip) => /^skipped: the rule failed/.test(skip));
}
