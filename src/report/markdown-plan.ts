import type { ObjectName, TargetPlan } from "../api/report.js";
import { count, listOf } from "../base/prose.js";
import { asCodeSpan, asMarkdownText } from "./markdown-text.js";
import { nameOf } from "./wording.js";

const MAX_NAMES = 50;

export const PLAN_HEADER = [
  "| Target | Created | Changed | Deleted | Pods restarted | Nodes replaced |",
  "| --- | --: | --: | --: | --: | --: |",
].join("\n");

export function doesSomething({ created, changed, deleted, abandoned, replacements, isPartial }: TargetPlan): boolean {
  return isPartial === true || [created, changed, deleted, abandoned, replacements].some((list) => list.length > 0);
}

/** `6`, or `6, and all of 1 workload` where some counts are unknown. */
function totalOf(amounts: (number | undefined)[], holder: string): string {
  const known = amounts.reduce<number>((sum, amount) => sum + (amount ?? 0), 0);
  const uncounted = amounts.filter((amount) => amount === undefined).length;
  if (uncounted === 0) return String(known);
  return `${known > 0 ? `${known}, and ` : ""}those of ${count(uncounted, holder)}`;
}

export function planRow({
  target,
  created,
  changed,
  deleted,
  abandoned,
  restarts,
  replacements,
  isPartial,
}: TargetPlan): string {
  const left = abandoned.length > 0 ? ` (${abandoned.length} left running)` : "";
  const amount = (known: string | number): string =>
    isPartial ? (String(known) === "0" ? "unknown" : `at least ${known}`) : String(known);
  const cells = [
    asMarkdownText(target),
    amount(created.length),
    amount(changed.length),
    amount(deleted.length > 0 ? `**${deleted.length}**` : 0) + left,
    amount(
      totalOf(
        restarts.map(({ pods }) => pods),
        "workload",
      ),
    ),
    amount(
      totalOf(
        replacements.map(({ nodes }) => nodes),
        "pool",
      ),
    ),
  ];
  return `| ${cells.join(" | ")} |`;
}

/** The names behind a row. Every deletion is named; other lists stop at a length that people still read. */
export function planDetails(plan: TargetPlan): string {
  const named = (object: ObjectName): string => asCodeSpan(nameOf(object));
  const sized = (object: ObjectName, amount: number | undefined, unit: string): string =>
    named(object) + (amount === undefined ? "" : ` (${count(amount, unit)})`);
  const lists = {
    deletes: plan.deleted.map(named),
    "leaves running, though Git drops": plan.abandoned.map(named),
    "replaces the nodes of": plan.replacements.map(({ object, nodes }) => sized(object, nodes, "node")),
    "removes nodes from": (plan.removals ?? []).map(({ object, nodes }) => sized(object, nodes, "node")),
    "adds nodes to": (plan.additions ?? []).map(({ object, nodes }) => sized(object, nodes, "node")),
    restarts: plan.restarts.map(({ object, pods }) => sized(object, pods, "pod")),
    creates: plan.created.map(named),
    changes: plan.changed.map(named),
  };
  const lines = Object.entries(lists).flatMap(([verb, names]) =>
    names.length > 0 ? `  - ${verb} ${listOf(names, verb === "deletes" ? Infinity : MAX_NAMES)}` : [],
  );
  return [`- ${asCodeSpan(plan.target)}`, ...lines].join("\n");
}
