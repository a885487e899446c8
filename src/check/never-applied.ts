import type { Fix } from "../api/report.js";
import { getList } from "../base/json.js";
import { isWithin, nameOf, parentOf } from "../base/paths.js";
import { describe, keyOf } from "../kube/object.js";
import { parseDocuments } from "../manifest/documents.js";
import { kustomizationFileIn } from "../render/kustomize/references.js";
import { UNLISTED } from "../targets/discover.js";
import { DEFAULT_TARGET } from "../targets/names.js";
import type { Workspace } from "../targets/workspace.js";
import { fingerprintOf, nameOfObject, type PlacedFinding, severityUnder } from "./findings.js";
import { fixOf } from "./fixes.js";
import { Locator } from "./locate.js";
import type { ActiveRule } from "./run-rules.js";

export const NEVER_APPLIED = "never-applied";
const ON_PURPOSE = /(^|[-_./])(examples?|samples?|templates?|tmpl|disabled|bak|upstream|vendor)([-_./]|$)/i;

function listingFix(file: string, name: string, locator: Locator): Fix | undefined {
  const listed = getList(parseDocuments(locator.text("head", file)).values?.[0], "resources");
  return fixOf(false, [{ file, document: 0, edit: { path: ["resources", listed.length], set: name } }], locator);
}

/** New manifests that lie beside a kustomization which does not list them. */
export function neverApplied(
  { idle, revisions, config, targets, sources }: Workspace,
  active: ActiveRule,
  locator: Locator,
): PlacedFinding[] {
  const { base, head, changed, scope } = revisions;
  const earlier = new Set(
    [
      ...[...changed].filter((file) => !head.files.has(file)),
      ...idle.map(({ file }) => file).filter((file) => base.files.has(file)),
    ].map(nameOf),
  );
  return idle.flatMap(({ file, reason }) => {
    const isNew = reason === UNLISTED && !base.files.has(file) && config.includes(file) && !ON_PURPOSE.test(file);
    const listing = isNew ? kustomizationFileIn(head, parentOf(file)) : undefined;
    const object = listing === undefined ? undefined : sources.parse(head, file).objects[0];
    if (listing === undefined || !object || (scope.length > 0 && !scope.some((path) => isWithin(file, path))))
      return [];
    const name = nameOf(file);
    // A line that is commented out, a script that names it, a mere move, or others like it, show that this is meant.
    const neighbours = head
      .filesUnder(parentOf(file))
      .filter((other) => other !== file && parentOf(other) === parentOf(file));
    if (neighbours.some((other) => head.text(other)?.includes(name)) || earlier.has(name)) return [];
    const target =
      targets.find((candidate) => candidate.head.some(({ inputs }) => inputs.includes(listing)))?.name ??
      DEFAULT_TARGET;
    return {
      head: object.object,
      finding: {
        rule: NEVER_APPLIED,
        severity: severityUnder(active, "warning"),
        message: `${describe(object.object)} will never be applied, as ${listing} does not list ${name}`,
        remedy: `add ${name} under resources there`,
        fix: listingFix(listing, name, locator),
        targets: [target],
        object: nameOfObject(object.object),
        location: locator.atPath("head", file, [...object.at, "metadata", "name"], false),
        evidence: [],
        fingerprint: fingerprintOf([NEVER_APPLIED, keyOf(object.object)], target),
      },
    };
  });
}
