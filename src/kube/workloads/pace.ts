import { get, getString } from "../../base/json.js";
import { scaledValue } from "../int-or-percent.js";
import type { KubeObject } from "../object.js";

/** How a workload replaces its pods: how many it adds first, and how many it may stop first. */
interface Pace {
  surge: bigint;
  unavailable: bigint;
}

export function paceOf(workload: KubeObject, pods: number): Pace | undefined {
  const isDeployment = workload.kind === "Deployment";
  const strategy = get(workload, isDeployment ? "spec.strategy" : "spec.updateStrategy");
  const type = getString(strategy, "type");
  if (workload.kind === "ReplicaSet" || type === "OnDelete" || get(workload, "spec.paused") === true) return undefined;
  if (type === "Recreate") return { surge: 0n, unavailable: BigInt(pods) };
  const surge = scaledValue(get(strategy, "rollingUpdate.maxSurge") ?? (isDeployment ? "25%" : 0), pods, "up");
  const limit = get(strategy, "rollingUpdate.maxUnavailable") ?? (isDeployment ? "25%" : 1);
  const unavailable = scaledValue(limit, pods, isDeployment ? "down" : "up");
  if (surge === undefined || unavailable === undefined || !Number.isInteger(surge + unavailable)) return undefined;
  // When both round to zero, the controller stops one pod so as to get anywhere.
  return {
    surge: BigInt(Math.trunc(surge)),
    unavailable: surge === 0 && unavailable === 0 ? 1n : BigInt(Math.trunc(unavailable)),
  };
}
