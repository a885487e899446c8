import { unknownRule } from "../base/hints.js";
import { isWithin } from "../base/paths.js";
import { count } from "../base/prose.js";
import { keyOf } from "../kube/object.js";
import { isManifestPath } from "../manifest/file-names.js";
import type { BaselineMatcher } from "./baseline.js";
import {
  annotatedObjectsIn,
  annotationLines,
  DIRECTIVE_FORM,
  MARKER,
  parseDirective,
  type Directive,
} from "./directive.js";
import type { InlineSuppressions } from "./inline.js";
import type { SuppressionInput } from "./input.js";
import { expiryNotice, hasExpired, type Suppressor } from "./suppressor.js";

// A run can tell that a suppression is unused only if it checked what that covers: everything, under --all, or the
// change that brings the suppression.

function unusedNotice(place: string, rule: string, input: SuppressionInput): string[] {
  const concerned = input.config.rules.filter((active) => rule === "*" || active.rule.id === rule);
  const isUnsure = input.skipped?.some((skip) => concerned.some((active) => active.rule.id === skip.rule));
  // Where new suppressions are refused, each has to come a change ahead of its finding.
  const mayBeEarly = input.options.refuseNewSuppressions && !input.extent.all;
  if (concerned.length === 0 || isUnsure || mayBeEarly) return [];
  const mayNeedLive = concerned.some((active) => active.rule.reads?.length) && !input.extent.hasLive;
  const advice = mayNeedLive ? "remove it, unless its finding needs live state" : "correct or remove it";
  return [`${place}: the suppression of ${rule} is unused, as it matches no finding; ${advice}`];
}

const coversEveryTarget = ({ extent }: SuppressionInput): boolean => !extent.isOneTarget && !extent.hasInput;

const coversEverything = (input: SuppressionInput): boolean =>
  coversEveryTarget(input) && (input.revisions.scope.length === 0 || input.revisions.scope.includes(""));

export async function auditEntries(used: ReadonlySet<Suppressor>, input: SuppressionInput): Promise<string[]> {
  const { config, extent } = input;
  const idle = config.entries.filter((entry) => !used.has(entry));
  if (idle.length === 0 || !coversEverything(input)) return [];
  const earlier = new Set(extent.all ? [] : (await config.entriesAtBase()).map(({ reach }) => reach));
  return idle
    .filter(({ reach }) => !earlier.has(reach))
    .flatMap((entry) =>
      hasExpired(entry) ? expiryNotice(entry, entry.rule) : unusedNotice(entry.place(), entry.rule, input),
    );
}

export function auditBaseline(baseline: BaselineMatcher | undefined, input: SuppressionInput): string[] {
  if (!baseline || !input.extent.all || !coversEverything(input)) return [];
  const stale = baseline.unused().filter(({ rule }) => unusedNotice(baseline.name, rule, input).length > 0).length;
  if (stale === 0) return [];
  return [
    `${baseline.name} has ${count(stale, "unused entry", "unused entries")}; run lint-manifests baseline --prune`,
  ];
}

/** One line of an annotation, or one comment. */
interface Written {
  place: string;
  directives: Directive[] | undefined;
  isUsed(directive: Directive): boolean;
  isNew(directive: Directive): Promise<boolean>;
}

async function annotationsIn(file: string, inline: InlineSuppressions, input: SuppressionInput): Promise<Written[]> {
  const annotated = annotatedObjectsIn(await input.revisions.head.read(file));
  return annotated.flatMap((object) =>
    annotationLines(object).map((line) => ({
      place: `${file}, ${object.kind} ${object.metadata.name}`,
      directives: parseDirective(line),
      isUsed: (directive) => inline.hasUsedAnnotation(object, directive),
      isNew: (directive) => inline.isNew(file, keyOf(object), directive),
    })),
  );
}

async function writtenIn(file: string, inline: InlineSuppressions, input: SuppressionInput): Promise<Written[]> {
  const comments = (await inline.commentsOf("head", file)).map((comment): Written => ({
    place: `${file}:${comment.line}`,
    directives: comment.directives,
    isUsed: (directive) => inline.hasUsedComment(directive),
    isNew: (directive) => inline.isNew(file, comment.subject, directive),
  }));
  return [...comments, ...(await annotationsIn(file, inline, input))];
}

async function auditWritten(written: Written, input: SuppressionInput): Promise<string[]> {
  const { place, directives } = written;
  if (!directives) return [`${place}: this suppression is not honoured; write ${MARKER}: ${DIRECTIVE_FORM}`];
  const notices: string[] = [];
  for (const directive of directives) {
    const mistake = unknownRule(directive.rule, input.config.knownRules);
    if (mistake) notices.push(`${place}: ${mistake}`);
    else if (written.isUsed(directive)) continue;
    else if (hasExpired(directive)) notices.push(expiryNotice({ ...directive, place: () => place }, directive.rule));
    else if (coversEveryTarget(input) && (input.extent.all || (await written.isNew(directive)))) {
      notices.push(...unusedNotice(place, directive.rule, input));
    }
  }
  return notices;
}

/** Finds malformed, expired and unused annotations and comments in the files that the run was asked to judge. */
export async function auditInline(inline: InlineSuppressions, input: SuppressionInput): Promise<string[]> {
  const { revisions, config, extent } = input;
  const { head, scope, changed } = revisions;
  if (extent.hasInput) return [];
  const isWanted = (file: string): boolean =>
    isManifestPath(file) &&
    (scope.length === 0 || scope.some((folder) => isWithin(file, folder))) &&
    !head.realPaths.has(file) &&
    config.includes(file);
  const files = (extent.all ? head.declarations : [...changed]).filter(isWanted);
  const notices: string[] = [];
  for (const file of files.filter((candidate) => head.bytes(candidate)?.includes(MARKER)).sort()) {
    for (const written of await writtenIn(file, inline, input)) notices.push(...(await auditWritten(written, input)));
  }
  return notices;
}
