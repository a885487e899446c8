import { paceOf } from "../../src/rule-kit/index.js";
import type { Entry } from "./ledger.js";

/** `stuck`: it cannot finish. `no surge`: it goes on only by stopping old pods first. `slow`: part of the surge fits. */
export type Squeeze = "stuck" | "no surge" | "slow";

export interface Shortfall {
  squeeze: Squeeze;
  /** The usage at which the whole surge would fit. */
  needs: bigint;
}

/** How a rollout fares under a limit, given what everything else in the namespace uses. */
export function shortfallOf({ workload, was, is }: Entry, others: bigint, hard: bigint): Shortfall | undefined {
  const pace = paceOf(workload, Number(is.pods));
  if (!pace || was.pods === 0n || is.pods === 0n || is.each === 0n) return undefined;
  const old = was.pods < is.pods ? was.pods : is.pods;
  // Usage moves in a straight line from the first new pod to the last, so one of the two is the tightest.
  const peak = (extra: bigint): bigint => {
    const oldAtFirst = is.pods + extra - 1n < old ? is.pods + extra - 1n : old;
    const first = (oldAtFirst > 0n ? oldAtFirst : 0n) * was.each + is.each;
    const last = is.pods * is.each + (extra > 0n ? was.each : 0n);
    return others + (first > last ? first : last);
  };
  const tightest = peak(1n - pace.unavailable);
  const surge = pace.surge < is.pods ? pace.surge : is.pods;
  const full = surge > 0n ? others + old * was.each + surge * is.each : tightest;
  const needs = [full, tightest, surge > 0n ? peak(1n) : 0n].reduce((a, b) => (a > b ? a : b));
  if (tightest > hard) return { squeeze: "stuck", needs };
  if (needs <= hard) return undefined;
  return { squeeze: peak(1n) > hard ? "no surge" : "slow", needs };
}
