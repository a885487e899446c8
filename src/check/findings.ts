import type { Evidence, Finding, ObjectName } from "../api/report.js";
import type { Change, Fact, Severity, Violation } from "../api/rule.js";
import { worstFirst } from "../api/severity.js";
import { ownPartsOf } from "../api/variants.js";
import { compareText, getOrAdd, groupBy } from "../base/collections.js";
import { digest } from "../base/digest.js";
import { differences, formatPath, get, type Json, type Path, toPath } from "../base/json.js";
import { keyOf, type KubeObject, refOf } from "../kube/object.js";
import { holdsSecrets, isPublicInSecret } from "../kube/secrets/recognise.js";
import type { TargetState } from "../predict/target-state.js";
import type { Declaration } from "../render/manifest-index.js";
import { byId, type Doubt, type Unit } from "../render/unit.js";
import type { Delta } from "../targets/diff.js";
import type { ActiveRule, Outcome } from "./run-rules.js";
import { Tracer } from "./trace.js";
import { doubtOfUnknown } from "./unknown-values.js";

/** A finding in one target, with what suppression needs to know. */
export interface PlacedFinding {
  finding: Finding;
  /** The object that it points at, as Git declares it on each side. */
  base?: KubeObject | undefined;
  head?: KubeObject | undefined;
}

export function fingerprintOf(cause: readonly string[], target: string): string {
  return `${digest(cause).slice(0, 20)}-${digest(target).slice(0, 8)}`;
}

export function nameOfObject({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): ObjectName {
  return { apiVersion, kind, namespace, name };
}

/** The one place where a severity changes: doubt turns an error into a warning, and then the configuration has its say. */
export function severityOf(
  given: Severity,
  { severity }: ActiveRule,
  doubt: Pick<Doubt, "reason"> | undefined,
): Severity {
  return given === "info" ? given : (severity ?? (doubt ? "warning" : given));
}

function printable(object: KubeObject, path: Path, value: Json | undefined): Json | undefined {
  return holdsSecrets(object) && !isPublicInSecret(path) ? undefined : value;
}

function evidenceOf({ object, path, value, source, note }: Fact, state: TargetState): Evidence {
  return {
    source: source ?? state.sourceOf(object),
    object: nameOfObject(object),
    path: formatPath(path),
    value: printable(object, toPath(path), value === undefined ? get(object, path) : value),
    note,
  };
}

/** The declarations that a violation points at. An object that Git does not declare has none. */
function deltaOf(object: KubeObject, state: TargetState): Delta | undefined {
  const ref = refOf(object);
  const changed = state.changeOf(ref)?.delta;
  if (changed) return changed;
  const head = state.head.find(ref).at(-1);
  return head && { base: head, head };
}

export const doubtAbout = (unit: Unit): Doubt | undefined => unit.output().doubts?.[0];

/** A repaired build makes all its objects look new, with the faults that they have long had. */
function doubtOfAge(
  { unit, origin }: Declaration,
  state: TargetState,
  { edges }: Tracer,
): Pick<Doubt, "reason"> | undefined {
  const isRepaired = byId(state.changedUnits.base, unit.id).some((old) => old.output().failure !== undefined);
  return isRepaired && origin && !edges.isChanged(origin.file)
    ? { reason: "base does not build, and the fault may be older than the change" }
    : undefined;
}

/** A fault in an edit does no harm until the edit is applied. */
function doubtOfApplying({ applier, former, type }: Change, state: TargetState): Pick<Doubt, "reason"> | undefined {
  const { applies, isHook, owner, isNotRunOn } = applier;
  // An object that becomes a hook leaves its release, which deletes it.
  if (isHook && former && !former.applier.isHook) return undefined;
  const action = isHook && owner && state.changeOf(refOf(owner))?.type === "created" ? "install" : "upgrade";
  if (isHook && type !== "removed" && isNotRunOn?.includes(action))
    return { reason: `an ${action} does not run this hook` };
  const isPassedOver = applies === "never" ? type !== "removed" : applies === "create" && type === "modified";
  return isPassedOver ? { reason: "its applier is told not to update it" } : undefined;
}

const NOT_OURS = "it comes from a remote source, so an edit goes into its values or a patch";

/** Whoever bumps a version does not own what it renders. */
function isRemote({ unit, origin, ref }: Declaration): boolean {
  const isGenerated = ref.kind === "ConfigMap" || ref.kind === "Secret";
  return unit.fetched !== undefined || (unit.type === "build" && !origin && !isGenerated);
}

export function toFinding(
  violation: Violation,
  { active, change }: Outcome,
  state: TargetState,
  tracer: Tracer,
): PlacedFinding {
  const named =
    violation.object && violation.object !== change.object ? deltaOf(violation.object, state) : change.delta;
  const delta = named ?? change.delta;
  const object = named ? (delta.head ?? delta.base ?? change).object : (violation.object ?? change.object);
  const [base, head] = [delta.base?.object, delta.head?.object];
  const reported = toPath(violation.path ?? []);
  // Within the reported field, the line that changed is the one to show.
  const within = named ? reported : [];
  const [edited = within] =
    base && head && (!named || within.length > 0) ? differences(get(base, within), get(head, within), within) : [];
  const was =
    head && named && get(head, edited) !== get(base, edited) ? printable(object, edited, get(base, edited)) : undefined;
  const field = reported.filter((segment) => typeof segment === "string");
  const declaration = delta.head ?? delta.base ?? change.declaration;
  const doubt =
    violation.severity === "error"
      ? (doubtAbout(declaration.unit) ??
        doubtOfAge(declaration, state, tracer) ??
        doubtOfApplying(change, state) ??
        doubtOfUnknown(change, [object, ...(violation.evidence ?? []).map((fact) => fact.object)], state))
      : undefined;
  const fixed = violation.fix?.object ? deltaOf(violation.fix.object, state)?.head : named?.head;
  const facts = [
    ...(violation.evidence ?? []),
    ...(violation.severity !== "info" && isRemote(declaration) ? [{ object, path: "", note: NOT_OURS }] : []),
    ...(doubt ? [{ object, path: "", note: `this is not certain, as ${doubt.reason}` }] : []),
  ];
  return {
    base,
    head,
    finding: {
      rule: active.rule.id,
      severity: severityOf(violation.severity, active, doubt),
      message: violation.message,
      remedy: violation.remedy,
      targets: [state.name],
      object: nameOfObject(object),
      path: reported.length > 0 ? formatPath(reported) : undefined,
      was: typeof was === "object" ? undefined : was,
      location: tracer.trace(delta, edited, state.name),
      evidence: facts.map((fact) => evidenceOf(fact, state)),
      fingerprint: fingerprintOf([active.rule.id, keyOf(object), formatPath(field), violation.key ?? ""], state.name),
      fix: violation.fix && fixed && tracer.fix(fixed, violation.fix),
    },
  };
}

function compareFindings(a: Finding, b: Finding): number {
  return (
    worstFirst(a, b) ||
    compareText(a.location.file, b.location.file) ||
    a.location.line - b.location.line ||
    compareText(a.rule, b.rule) ||
    compareText(a.targets.join(), b.targets.join()) ||
    compareText(a.message, b.message) ||
    compareText(a.fingerprint, b.fingerprint)
  );
}

/** One finding per cause within a target, the worst of those reported. Items of one list get fingerprints of their own. */
export function distinct(placed: PlacedFinding[]): PlacedFinding[] {
  const sorted = placed.toSorted((a, b) => compareFindings(a.finding, b.finding));
  return [...groupBy(sorted, ({ finding }) => finding.fingerprint).values()].flatMap((same) =>
    [...groupBy(same, ({ finding }) => finding.path).values()].flatMap(([first], index) => {
      if (!first || index === 0) return first ?? [];
      const { fingerprint, targets } = first.finding;
      const cause = [fingerprint.split("-")[0] ?? "", String(index)];
      return { ...first, finding: { ...first.finding, fingerprint: fingerprintOf(cause, targets[0] ?? "") } };
    }),
  );
}

/** Overlays often differ in nothing but the namespace, so that is no part of what makes two findings the same. */
function sameness({ rule, severity, message, location, object, path }: Finding): string {
  const general = object?.namespace ? message.replaceAll(` ${object.namespace}/`, " /") : message;
  return JSON.stringify([rule, severity, general, object?.kind, object?.name, path, location.file, location.line]);
}

/** Sorts, and folds the same finding in many targets into one that lists them. */
export function mergeAcrossTargets<T extends Finding>(findings: T[]): T[] {
  const merged: T[] = [];
  const alike = new Map<string, T[]>();
  for (const finding of findings.toSorted(compareFindings)) {
    const earlier = getOrAdd(alike, sameness(finding), () => []);
    const first = earlier.find(({ targets }) => !finding.targets.some((target) => targets.includes(target)));
    if (first) {
      first.targets.push(...finding.targets);
      if (JSON.stringify(ownPartsOf(first)) !== JSON.stringify(ownPartsOf(finding)))
        (first.variants ??= []).push(...finding.targets.map((target) => ({ target, ...ownPartsOf(finding) })));
    } else {
      const copy = { ...finding, targets: [...finding.targets] };
      earlier.push(copy);
      merged.push(copy);
    }
  }
  return merged;
}
