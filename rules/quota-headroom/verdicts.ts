import {
  type Context,
  describe,
  type Fact,
  formatAmount,
  listOf,
  refOf,
  type Severity,
  type Violation,
} from "../../src/rule-kit/index.js";
import { type Entry, growthOf, type Ledger } from "./ledger.js";
import { shortfallOf, type Squeeze } from "./rollout.js";

const SQUEEZES: Record<Squeeze, { severity: Severity; effect: string }> = {
  stuck: { severity: "error", effect: "its rollout will stall" },
  "no surge": { severity: "warning", effect: "its rollout can only go on by stopping old pods first" },
  slow: { severity: "info", effect: "only part of its surge fits, and its rollout will be slower" },
};

/** Only usage that the cluster reports can carry an error. */
const atMost = (severity: Severity, isCertain: boolean): Severity =>
  severity === "error" && !isCertain ? "warning" : severity;

function evidenceOf({ quota, resource, used, meter }: Ledger): Fact[] {
  const note = `no live usage is known; the workloads in sight add up to ${resource} ${formatAmount(used, resource)}`;
  return [
    { object: quota, path: ["spec", "hard", resource] },
    meter ? { object: meter, path: ["status", "used", resource] } : { object: quota, path: "status.used", note },
  ];
}

/** What the namespace uses besides one workload, taking the change's other rollouts as finished. */
const othersThan = ({ is }: Entry, { settled }: Ledger): bigint => settled - is.pods * is.each;

/** A limit that is lowered or new, and under `--all` any limit. */
export function quotaViolation(ledger: Ledger, context: Context): Violation | undefined {
  const { quota, resource, hard, hardBefore, settled, entries, meter } = ledger;
  const path = ["spec", "hard", resource];
  const isLowered = context.changeOf(refOf(quota))?.touches(path) === true && (hardBefore ?? hard + 1n) > hard;
  if (!isLowered && !context.all) return undefined;
  const amount = (value: bigint): string => formatAmount(value, resource);
  const limits = `${describe(quota)} will limit ${resource} to ${amount(hard)}`;
  const violation = (severity: Severity, message: string, needs: bigint): Violation => ({
    object: quota,
    path,
    severity,
    message,
    remedy: `set ${resource} to at least ${amount(needs)}`,
    evidence: evidenceOf(ledger),
  });
  const stalled = (entries ?? []).flatMap((entry) => {
    const atRest = { ...entry, was: entry.is };
    const shortfall = shortfallOf(atRest, othersThan(entry, ledger), hard);
    return shortfall?.squeeze === "stuck" ? { name: describe(entry.workload), needs: shortfall.needs } : [];
  });
  const needs = stalled.reduce((most, one) => (one.needs > most ? one.needs : most), settled);
  if (settled > hard) {
    const effect = entries ? "new and replacement pods are refused" : "nothing that adds to it can be created";
    const severity = atMost("error", isLowered && entries !== undefined && meter !== undefined);
    return violation(severity, `${limits}, below the ${amount(settled)} in use, so ${effect}`, needs);
  }
  if (stalled.length > 0) {
    const names = listOf(
      stalled.map(({ name }) => name),
      3,
    );
    const message = `${limits} with ${amount(settled)} in use, which leaves no room for the next rollout of ${names}`;
    return violation("warning", message, needs);
  }
  const isFull = isLowered && entries?.length === 0 && settled === hard && hard > 0n;
  return isFull
    ? violation("warning", `${limits}, all of which is in use, so no rollout can surge`, hard * 2n)
    : undefined;
}

/** A workload that grows or rolls out. */
export function workloadViolation(entry: Entry, ledger: Ledger): Violation | undefined {
  const { workload, change, was, is, isUnderstated } = entry;
  const { quota, resource, hard, settled, meter } = ledger;
  if (!change?.head) return undefined;
  const violation = (severity: Severity, path: string, needs: bigint, effect: string): Violation => ({
    object: workload,
    path,
    severity: atMost(severity, meter !== undefined && !isUnderstated),
    message: `${describe(workload)} needs ${resource} to reach ${formatAmount(needs, resource)}, and ${describe(quota)} allows ${formatAmount(hard, resource)}, so ${effect}`,
    remedy: `first raise ${resource} in the quota to ${formatAmount(needs, resource)}`,
    evidence: evidenceOf(ledger),
  });
  const rolls = change.type === "modified" && change.touches("spec.template");
  const shortfall = rolls ? shortfallOf(entry, othersThan(entry, ledger), hard) : undefined;
  if (settled > hard && growthOf(entry) > 0n) {
    const path = is.pods > was.pods && change.type === "modified" ? "spec.replicas" : "spec.template.spec";

    return violation("error", path, shortfall?.needs ?? settled, "some of its pods will be refused");
  }
  if (!shortfall) return undefined;
  const { severity, effect } = SQUEEZES[shortfall.squeeze];

  return violation(severity, "spec.template", shortfall.needs, effect);
}
