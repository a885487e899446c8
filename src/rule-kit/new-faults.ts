import type { Change, Context, Violation } from "../api/rule.js";
import type { KubeObject } from "../kube/object.js";

/** Reports the violations that `after` has and `before` had not, told apart by their keys. Under `--all`, every one. */
export function reportNew(change: Change, context: Context, faultsOf: (object: KubeObject) => Violation[]): void {
  const faults = change.head && change.after ? faultsOf(change.after) : [];
  const old = faults.length > 0 && !context.all ? change.before : undefined;
  const standing = new Set(old && faultsOf(old).map(({ key }) => key));
  for (const fault of faults) if (!standing.has(fault.key)) context.report(fault);
}
