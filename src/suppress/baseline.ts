import type { Finding } from "../api/report.js";
import type { Severity } from "../api/rule.js";
import { isSeverity, worstFirst } from "../api/severity.js";
import { RunError } from "../base/errors.js";
import { get, getString, type Json } from "../base/json.js";
import { workingDirectory } from "../git/compare.js";
import { inRepository, namedByCaller } from "../git/named-files.js";
import type { SuppressionInput } from "./input.js";
import { objectId, type Match } from "./suppressor.js";

/** One accepted finding in one target. Nothing in it changes when lines or files move. */
export interface BaselineEntry {
  rule: string;
  target: string;
  /** For people: the object, or the file where there is none. */
  subject: string;
  severity: Severity;
  /** The first half of the finding's fingerprint. */
  cause: string;
}

export const entryKey = ({ cause, target }: BaselineEntry): string => `${cause} ${target}`;

export function baselineEntriesOf({
  rule,
  targets,
  object,
  location,
  severity,
  fingerprint,
}: Finding): BaselineEntry[] {
  const [cause = ""] = fingerprint.split("-");
  return targets.map((target) => ({
    rule,
    target,
    subject: object ? objectId(object) : location.file,
    severity,
    cause,
  }));
}

function isEntry(value: Json): boolean {
  const hasText = ["rule", "target", "subject", "cause"].every((key) => getString(value, key) !== undefined);
  return hasText && isSeverity(getString(value, "severity") ?? "");
}

export function parseBaseline(name: string, text: string): BaselineEntry[] {
  const refusal = (cause: string): RunError =>
    new RunError(`${name} is not a baseline (${cause}); restore it, or delete it and run lint-manifests baseline`);
  let document: Json;
  try {
    document = JSON.parse(text) as Json;
  } catch {
    throw refusal("it is not JSON");
  }
  const [version, findings] = [get(document, "version"), get(document, "findings")];
  if (typeof version === "number" && version > 1) {
    throw new RunError(`${name} has version ${version}, and this release reads only 1; upgrade lint-manifests`);
  }
  if (version !== 1 || !Array.isArray(findings)) throw refusal("it needs a version and a list of findings");
  if (!findings.every(isEntry))
    throw refusal(`entry ${findings.findIndex((entry) => !isEntry(entry)) + 1} is incomplete`);
  return findings as unknown as BaselineEntry[];
}

const byKey = (entries: BaselineEntry[]): Map<string, BaselineEntry> =>
  new Map(entries.map((entry) => [entryKey(entry), entry]));

export class BaselineMatcher {
  private readonly used = new Set<string>();

  constructor(
    readonly name: string,
    private readonly entries: Map<string, BaselineEntry>,
    private readonly atBase: Map<string, BaselineEntry>,
  ) {}

  matchesFor(finding: Finding): Match[] {
    return baselineEntriesOf(finding).flatMap((entry) => {
      const key = entryKey(entry);
      this.used.add(key);
      // A warning that has become an error is news.
      const accepts = (accepted?: BaselineEntry): boolean => accepted !== undefined && worstFirst(accepted, entry) <= 0;
      if (!accepts(this.entries.get(key))) return [];
      const suppressor = { by: "baseline" as const, reason: `listed in ${this.name}`, place: () => this.name };
      return { suppressor, isNew: !accepts(this.atBase.get(key)) };
    });
  }

  unused(): BaselineEntry[] {
    return [...this.entries].flatMap(([key, entry]) => (this.used.has(key) ? [] : entry));
  }
}

export async function openBaseline({
  revisions,
  config,
  options,
}: SuppressionInput): Promise<BaselineMatcher | undefined> {
  if (options.baseline === false) return undefined;
  const file =
    options.baseline === undefined
      ? inRepository(revisions, config.baseline)
      : await namedByCaller(revisions, workingDirectory(options), options.baseline, "--baseline");
  const entriesAt = async (side: "base" | "head"): Promise<Map<string, BaselineEntry>> => {
    const text = await file.read(side);
    return byKey(text === undefined ? [] : parseBaseline(file.name, text));
  };
  const head = await entriesAt("head");
  // One that is broken at base accepts nothing, so that a change can mend it.
  const base = await entriesAt("base").catch((error: unknown) => {
    if (error instanceof RunError) return byKey([]);
    throw error;
  });
  return new BaselineMatcher(file.name, options.configFrom === "base" ? base : head, base);
}
