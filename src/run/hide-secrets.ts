import type { Coverage, Finding, ObjectName, Reason, Report, TargetPlan, Variant } from "../api/report.js";
import { inEachTarget } from "../api/variants.js";
import { unique } from "../base/collections.js";
import { parseJson } from "../base/json.js";
import { oncePerText } from "../base/per-text.js";
import type { KubeObject } from "../kube/object.js";
import { SecretMask } from "../kube/secrets/mask.js";
import { isPublicName } from "../kube/secrets/recognise.js";
import { maskedYaml } from "../manifest/masked-yaml.js";
import type { Rendering } from "../render/context.js";
import type { Workspace } from "../targets/workspace.js";
import { gatherSecrets, type Printed } from "./gather-secrets.js";

function hiddenIn<T extends Finding>(finding: T, mask: SecretMask): T {
  const { path, fix, variants } = finding;
  const { excerpt, ...location } = finding.location;
  return {
    ...hiddenInWording(finding, path, mask),
    path: path && mask.hide(path),
    fix: fix?.edits.every(({ text }) => mask.isClean(text)) ? fix : undefined,
    location: excerpt !== undefined && mask.isClean(excerpt) ? finding.location : location,
    variants: variants?.map((variant) => hiddenInWording(variant, path, mask)),
  };
}

function hiddenInWording<T extends Finding | Variant>(told: T, path: string | undefined, mask: SecretMask): T {
  const { message, remedy, was, evidence, object } = told;
  return {
    ...told,
    message: mask.hide(message),
    remedy: mask.hide(remedy),
    object: object && hiddenName(object, mask),
    was: mask.hideIn(was, path),
    evidence: evidence.map((fact) => ({
      ...fact,
      object: hiddenName(fact.object, mask),
      path: mask.hide(fact.path),
      value: mask.hideIn(fact.value, fact.path),
      note: fact.note && mask.hide(fact.note),
    })),
  };
}

function hiddenName(object: ObjectName, mask: SecretMask): ObjectName {
  const hidden = (text: string): string => (isPublicName(text) ? text : mask.hide(text));
  const { apiVersion, kind, namespace, name } = object;
  return {
    apiVersion: hidden(apiVersion),
    kind: hidden(kind),
    namespace: namespace && hidden(namespace),
    name: hidden(name),
  };
}

function hiddenInPlan(plan: TargetPlan, mask: SecretMask, asYaml: (json: string) => string): TargetPlan {
  const names = (objects: ObjectName[]): ObjectName[] => objects.map((object) => hiddenName(object, mask));
  const { created, changed, deleted, abandoned } = plan;
  return {
    ...plan,
    created: names(created),
    changed: names(changed),
    deleted: names(deleted),
    abandoned: names(abandoned),
    dataDeleted: plan.dataDeleted && names(plan.dataDeleted),
    fields: plan.fields?.map(({ object, path, from, to, ...rest }) => ({
      object: hiddenName(object, mask),
      path: mask.hide(path),
      ...mask.hideChange(from, to, path),
      ...rest,
    })),
    images: plan.images?.map(({ object, container, from, to }) => ({
      object: hiddenName(object, mask),
      container,
      from: from && mask.hideName(from),
      to: to && mask.hideName(to),
    })),
    manifests: plan.manifests?.map((manifest) => ({
      ...manifest,
      object: hiddenName(manifest.object, mask),
      yaml: asYaml(manifest.yaml),
    })),
    successors: plan.successors?.map(({ from, to }) => ({ from: hiddenName(from, mask), to: hiddenName(to, mask) })),
    staleValues: plan.staleValues?.map(({ object, source, through }) => ({
      object: hiddenName(object, mask),
      source: hiddenName(source, mask),
      through,
    })),
  };
}

const withVariants = ({ findings, suppressed }: Report): Finding[] =>
  [...findings, ...suppressed].flatMap((finding) => (finding.variants ? inEachTarget(finding) : finding));

function printedBy(report: Report): Printed {
  const { plan, skipped, coverage } = report;
  const all = withVariants(report);
  const fields = plan.flatMap((one) => one.fields ?? []);
  const manifests = plan.flatMap((one) => one.manifests ?? []);
  return {
    values: [
      ...all.flatMap(({ evidence, was, path = "" }) => [...evidence, { value: was, path }]),
      ...fields.flatMap(({ from, to, path }) => [from, to].map((value) => ({ value, path }))),
      ...unique(manifests.map(({ yaml }) => yaml)).map((json) => ({ value: parseJson(json), path: "" })),
    ],
    lines: all.flatMap(({ location, fix }) =>
      [location.excerpt, fix?.edits.map(({ text }) => text)].flatMap((text) => text ?? []),
    ),
    messages: [
      ...all.map(({ message }) => message),
      ...[...skipped.filter(({ rule }) => !rule), ...coverage].flatMap(({ reason }) => reason ?? []),
    ],
    files: all.flatMap(({ location, fix }) => [
      location,
      ...(fix?.edits ?? []).map(({ file }) => ({ file, revision: "head" as const })),
    ]),
  };
}

/** The one way out of a run: every format is made from what this returns. */
export async function withSecretsHidden(report: Report, workspace: Workspace): Promise<Report> {
  const { findings, suppressed, skipped, notices, plan, verdict, shard } = report;
  const mask = workspace.sources.secrets;
  const named = withVariants(report).flatMap(({ object, evidence }) => [
    object,
    ...evidence.map((fact) => fact.object),
  ]);
  mask.allow(named.flatMap((object) => [object?.name ?? "", object?.namespace ?? ""]).filter(isPublicName));
  await gatherSecrets(workspace, printedBy(report));
  // Many targets create the same object.
  const asYaml = oncePerText((json) => maskedYaml(JSON.parse(json) as KubeObject, mask));
  const hiddenReason = ({ message, object, ...rest }: Reason): Reason => ({
    ...rest,
    message: mask.hide(message),
    ...(object && { object: hiddenName(object, mask) }),
  });
  const hiddenRow = (row: Coverage): Coverage => ({
    ...row,
    ...(row.reason && { reason: mask.hide(row.reason) }),
    ...(row.remedy && { remedy: mask.hide(row.remedy) }),
  });
  return {
    ...report,
    verdict: { ...verdict, reasons: verdict.reasons.map(hiddenReason) },
    ...(shard && {
      shard: {
        ...shard,
        files: shard.files.map((entry) => ({ ...entry, coverage: entry.coverage && hiddenRow(entry.coverage) })),
        lastReasons: shard.lastReasons.map(hiddenReason),
      },
    }),
    findings: findings.map((finding) => hiddenIn(finding, mask)),
    suppressed: suppressed.map((finding) => hiddenIn(finding, mask)),
    skipped: skipped.map((entry) => ({ ...entry, reason: mask.hide(entry.reason) })),
    coverage: report.coverage.map(hiddenRow),
    notices: notices.map(mask.hide),
    plan: plan.map((one) => hiddenInPlan(one, mask, asYaml)),
  };
}

export function errorWithSecretsHidden(error: unknown, { sources }: Rendering): unknown {
  if (error instanceof Error) {
    error.message = sources.secrets.hide(error.message);
    error.stack &&= sources.secrets.hide(error.stack);
  }
  return error;
}
