// What Cluster API's webhook asks of a ClusterClass beyond single fields.
import {
  type Change,
  CLASS_TEMPLATES,
  classEntry,
  CLUSTER,
  type Context,
  demandAll,
  describe,
  findAll,
  formatPath,
  get,
  getObjects,
  getString,
  getStrings,
  holdsUnresolved,
  isOfType,
  type Json,
  keyOf,
  type KubeObject,
  MATCHED_BY,
  namesClass,
  ofClass,
  type PathLike,
  refOf,
  type Role,
  slotsOf,
  valueOf,
  type Violation,
  WORKER_LISTS,
} from "../../src/rule-kit/index.js";
import { kindChanges, misfitsOf } from "./cluster-fit.js";

const refusal = (path: PathLike, says: string, remedy: string): Violation => ({
  severity: "error",
  message: `Cluster API will refuse this ClusterClass: ${says}`,
  ...{ remedy, path, key: says },
});

function selectorFaults(clusterClass: KubeObject): Violation[] {
  return findAll(clusterClass, "spec.patches.*.definitions.*.selector").flatMap(({ value: selector, path }) => {
    if (holdsUnresolved(selector) || findAll(clusterClass, CLASS_TEMPLATES).some(({ value }) => holdsUnresolved(value)))
      return [];
    const fits = (role: Role, name?: Json): boolean =>
      slotsOf(clusterClass, role, classEntry(clusterClass, role, name)).some((slot) => isOfType(slot, selector));
    const matchOf = (role: Role): Json | undefined => get(selector, ["matchResources", MATCHED_BY[role]]);
    const chosen = [
      ...(["infrastructure", "controlPlane"] as const).flatMap((role) =>
        matchOf(role) === true ? { what: MATCHED_BY[role], isMet: fits(role) } : [],
      ),
      ...WORKER_LISTS.flatMap((role) =>
        getStrings(matchOf(role), "names").map((pattern) => ({
          what: `worker class ${pattern}`,
          isMet: getObjects(clusterClass, ["spec", "workers", role]).some(
            (one) => namesClass(pattern, getString(one, "class") ?? "") && fits(role, one.class),
          ),
        })),
      ),
    ];
    const patch = `patch ${getString(clusterClass, [...path.slice(0, 3), "name"]) ?? ""}`;
    if (chosen.length === 0)
      return refusal(path, `${patch} selects nothing`, "set one of the fields of matchResources");
    const type = ["apiVersion", "kind"].map((field) => getString(selector, field)).join(" ");
    return chosen.flatMap(({ what, isMet }) =>
      isMet
        ? []
        : refusal(
            path,
            `${patch} selects ${what}, which has no ${type}`,
            "give the selector the apiVersion and kind of a template that it names",
          ),
    );
  });
}

function checkTemplates(change: Change, clusterClass: KubeObject, context: Context): void {
  const at = "spec.patches.*.{enabledIf,definitions.*.jsonPatches.*.valueFrom.template}";
  const known = context.all ? [] : findAll(change.base, at).map(({ value }) => value);
  const written =
    context.all || change.touches("spec.patches")
      ? findAll(clusterClass, at).filter(({ value }) => !known.includes(value))
      : [];
  const parses = (texts: Json[]): boolean =>
    context.fillTemplates(
      texts.map((text) => `{{ if false }}${typeof text === "string" ? text : ""}{{ end }}`),
      {},
    ) !== "it does not parse";
  if (written.length === 0 || parses(written.map(({ value }) => value))) return;
  demandAll(written, ({ value, path }) => {
    if (!parses([value]))
      context.report(
        refusal(path, `${formatPath(path)} is not a Go template that parses`, "close each {{ }}, if and range"),
      );
  });
}

/** The webhook looks at the Clusters as they are stored, before the change has reached them. */
function checkUsers(clusterClass: KubeObject, stored: KubeObject, context: Context): void {
  for (const cluster of ofClass(context.before.list(CLUSTER).items, keyOf(clusterClass))) {
    const standing = misfitsOf(cluster, stored).map(({ lacks }) => lacks);
    const [next] = ofClass([valueOf(context.after.get(refOf(cluster))) ?? []].flat(), keyOf(clusterClass));
    for (const { lacks, inClass, inCluster } of misfitsOf(cluster, clusterClass)) {
      if (standing.includes(lacks)) continue;
      const stays = next !== undefined && misfitsOf(next, clusterClass).some((misfit) => misfit.lacks === lacks);
      const says = `it has no ${lacks}, which ${describe(cluster)} ${stays ? "uses" : "still uses when the class is applied"}`;
      context.report({
        ...refusal(inClass, says, "change the Cluster first, and the class in a later pull request"),
        severity: stays ? "error" : "warning",
        evidence: [{ object: cluster, path: inCluster }],
      });
    }
  }
}

function checkDeletion({ object }: Change, context: Context): void {
  for (const cluster of ofClass(context.before.list(CLUSTER).items, keyOf(object))) {
    // A Cluster that goes on using it is a dangling reference.
    if (context.changeOf(refOf(cluster))?.deletes !== true) continue;
    context.report({
      severity: "warning",
      message: `Cluster API will refuse to delete this ClusterClass until ${describe(cluster)} is torn down`,
      remedy: "remove the Cluster first, and the class in a later pull request",
      key: keyOf(cluster),
    });
  }
}

export function checkClass(change: Change, context: Context): void {
  const { head, base, before } = change;
  if (!head) {
    if (change.deletes) checkDeletion(change, context);
    return;
  }
  const standing = base && !context.all ? selectorFaults(base).map(({ key }) => key) : [];
  for (const fault of selectorFaults(head)) if (!standing.includes(fault.key)) context.report(fault);
  checkTemplates(change, head, context);
  if (!before) return;
  for (const { path, says } of kindChanges(before, head))
    context.report(refusal(path, says, "put the other kind in a new class, or a new worker class"));
  checkUsers(head, before, context);
}
