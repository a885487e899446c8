// Lets a rule judge what a Cluster's topology generates as if Git declared it.
import type { Change, Context, View, Violation } from "../api/rule.js";
import { formatPath } from "../base/json.js";
import { demandAll } from "../base/pending.js";
import { describe, keyOf, kindOf, refKey, type KubeObject } from "../kube/object.js";
import { clustersReached, topologyChanges, type GeneratedChange } from "./topology-changes.js";

function overlaid(
  view: View,
  changes: readonly GeneratedChange[],
  side: (change: Change) => KubeObject | undefined,
): View {
  const objects = new Map(
    changes.flatMap((change) => [side(change) ?? []].flat().map((object) => [keyOf(object), object] as const)),
  );
  return {
    get: (ref) => {
      const value = objects.get(refKey(ref));
      return value ? { status: "found", value } : view.get(ref);
    },
    list: (kind, namespace) => {
      const listing = view.list(kind, namespace);
      const own = [...objects.values()].filter((object) => kindOf(object) === kind);
      return own.length === 0
        ? listing
        : { ...listing, items: [...listing.items.filter((item) => !objects.has(keyOf(item))), ...own] };
    },
  };
}

/** A context in which one Cluster's generated objects exist. */
export function withGenerated(context: Context, changes: readonly GeneratedChange[]): Context {
  return {
    ...context,
    before: overlaid(context.before, changes, ({ before, base }) => before ?? base),
    after: overlaid(context.after, changes, ({ after }) => after),
    changeOf: (ref) =>
      changes.find((one) => one.type !== "unchanged" && refKey(one.ref) === refKey(ref)) ?? context.changeOf(ref),
  };
}

export const subjectOf = ({ part, cluster }: GeneratedChange): string => `${part.name} in ${describe(cluster)}`;

function onEditedLine(violation: Violation, change: GeneratedChange): Violation {
  const name = describe(change.object);
  const { message, remedy, evidence = [], path, key = "" } = violation;
  return {
    ...violation,
    ...change.causeOf(path),
    message: message.includes(name)
      ? message.replaceAll(name, subjectOf(change))
      : `${message} (generated for ${subjectOf(change)})`,
    remedy: remedy.replaceAll(name, subjectOf(change)),
    evidence: evidence.map((fact) =>
      [change.after, change.head].includes(fact.object) ? { source: "after", ...fact } : fact,
    ),
    key: [subjectOf(change), change.object.kind, formatPath(path ?? []), key].join(" "),
  };
}

/** Calls `check` for each generated object that the change alters. Its findings go to the edit that caused them. */
export function checkGenerated(context: Context, check: (change: GeneratedChange, context: Context) => void): void {
  demandAll(clustersReached(context), (cluster) => {
    const changes = topologyChanges(cluster, context);
    const inner = withGenerated(context, changes);
    for (const change of changes) {
      if (change.type === "unchanged" && !context.all && !change.failure) continue;
      const report = (violation: Violation): void => {
        const placed = onEditedLine(violation, change);
        // A fault that is in the class's own template has been reported there.
        if (placed.object?.kind !== change.object.kind) context.report(placed);
      };
      check(change, { ...inner, report });
    }
  });
}
