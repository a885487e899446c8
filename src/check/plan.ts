import type { ObjectName, TargetPlan } from "../api/report.js";
import type { Change } from "../api/rule.js";
import { compareText, groupBy, total, unique } from "../base/collections.js";
import { get, getNumber } from "../base/json.js";
import { demandAll } from "../base/pending.js";
import { valueOf } from "../kube/lookup.js";
import { keyOf } from "../kube/object.js";
import { fieldChanges, imageChanges } from "./field-changes.js";
import { nameOfObject } from "./findings.js";
import { nodeCounts } from "./node-counts.js";
import type { Outcome } from "./run-rules.js";

const ROLLING_KINDS = new Set(["Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "Rollout.argoproj.io"]);

function restartsPods(change: Change): boolean {
  return (
    change.type === "modified" &&
    ROLLING_KINDS.has(change.ref.kind) &&
    change.touches("spec.template") &&
    change.applier.applies === "always" &&
    get(change.head, "spec.paused") !== true &&
    get(change.head, "spec.updateStrategy.type") !== "OnDelete" &&
    change.before !== undefined
  );
}

/** Git without `replicas` leaves the count to an autoscaler or a default, so only live state can tell. */
function runningPods({ ref, live, base }: Change): number | undefined {
  if (ref.kind === "DaemonSet.apps") return getNumber(valueOf(live), "status.desiredNumberScheduled");
  return getNumber(valueOf(live) ?? base, "spec.replicas");
}

const sortKey = ({ kind, namespace, name }: ObjectName): string => `${kind}/${namespace ?? ""}/${name}`;
const inOrder = (changes: Change[]): Change[] =>
  changes.toSorted((a, b) => compareText(sortKey(nameOfObject(a.object)), sortKey(nameOfObject(b.object))));

/** What applying the change does to one target. Throws Pending. */
export function planOf(target: string, unordered: Change[], outcomes: Outcome[]): TargetPlan {
  const changes = inOrder(unordered);
  const named = (test: (change: Change) => boolean): ObjectName[] =>
    changes.filter(test).map(({ object }) => nameOfObject(object));
  const replacements = new Map<string, TargetPlan["replacements"][number]>();
  for (const { change, violations } of outcomes) {
    for (const { replaces, object = change.object, key = "" } of violations) {
      const pool = replaces?.of ?? object;
      if (replaces) replacements.set(`${keyOf(pool)} ${key}`, { object: nameOfObject(pool), nodes: replaces.nodes });
    }
  }
  demandAll(changes, restartsPods);
  return {
    target,
    created: named(({ type }) => type === "created"),
    changed: named(({ type }) => type === "modified"),
    deleted: named(({ deletes }) => deletes),
    abandoned: named(({ type, deletes }) => type === "removed" && !deletes),
    restarts: changes
      .filter(restartsPods)
      .map((change) => ({ object: nameOfObject(change.object), pods: runningPods(change) })),
    replacements: [...groupBy([...replacements.values()], ({ object }) => sortKey(object))]
      .sort(([a], [b]) => compareText(a, b))
      .flatMap(([, same]) =>
        same.slice(0, 1).map(({ object }) => ({ object, nodes: total(same.map(({ nodes }) => nodes)) })),
      ),
    ...nodeCounts(changes),
    dataDeleted: unique(outcomes.flatMap(({ violations }) => violations.flatMap(({ destroys = [] }) => destroys))).map(
      nameOfObject,
    ),
    fields: changes.flatMap(fieldChanges),
    images: changes.flatMap(imageChanges),
  };
}
