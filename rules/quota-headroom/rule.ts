import {
  CLAIM,
  type Context,
  defineRule,
  groupBy,
  keyOf,
  STATEFUL_SET,
  type Violation,
  worstFirst,
} from "../../src/rule-kit/index.js";
import { ledgersOf, SCALED_KINDS } from "./ledger.js";
import { objectViolations } from "./objects.js";
import { quotaViolation, workloadViolation } from "./verdicts.js";

const QUOTA = "ResourceQuota";

/** An edit to one of these can take more storage, or more node ports. */
const STORED_KINDS = ["Service", CLAIM, STATEFUL_SET];

/** Judges each quota of a namespace once, and files what it finds under the object that causes it. */
function violationsIn(namespace: string | undefined, context: Context): Map<string, Violation[]> {
  const ledgers = context.after.list(QUOTA, namespace).items.flatMap((quota) => ledgersOf(quota, context));
  const violations = ledgers.flatMap((ledger) => {
    const own = quotaViolation(ledger, context);
    const workloads = ledger.entries?.flatMap((entry) => workloadViolation(entry, ledger) ?? []) ?? [];
    if (!own) return workloads;
    // A lowered limit is the cause of whatever then fails to fit.
    const isLowered = ledger.hard !== ledger.hardBefore;
    const isExplained =
      isLowered && (own.severity === "error" || workloads.every(({ severity }) => severity !== "error"));
    return isExplained || workloads.length === 0 ? own : workloads;
  });
  violations.sort(worstFirst);
  return groupBy(violations, ({ object }) => (object ? keyOf(object) : ""));
}

export default defineRule({
  id: "quota-headroom",
  summary: "A ResourceQuota leaves no room for a rollout, for more pods, or for what already runs",
  kinds: "all",
  reads: [QUOTA, ...SCALED_KINDS, "LimitRange"],
  check(change, context) {
    const { kind, namespace } = change.ref;
    if (change.type === "removed") return;
    if (
      namespace !== undefined &&
      (change.type === "created" || (STORED_KINDS.includes(kind) && change.touches("spec")))
    ) {
      const violation = context
        .memo(`objects in ${namespace}`, () => objectViolations(namespace, context))
        .get(keyOf(change.object));
      if (violation) context.report(violation);
    }
    if (kind !== QUOTA && !SCALED_KINDS.includes(kind)) return;
    const mayMatter =
      kind === QUOTA
        ? context.all || change.touches("spec.hard")
        : change.type !== "unchanged" && change.touches("spec.replicas", "spec.template");
    if (!mayMatter) return;
    const byCause = context.memo(`in ${namespace ?? ""}`, () => violationsIn(namespace, context));
    // Several resources often run out together. The worst speaks for them.
    const [worst, ...others] = byCause.get(keyOf(change.object)) ?? [];
    if (!worst) return;
    const notes = others.map(({ message }) => ({ object: change.object, path: "metadata.name", note: message }));
    context.report({ ...worst, evidence: [...(worst.evidence ?? []), ...notes] });
  },
});
