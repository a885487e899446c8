import { finderBy } from "../base/collections.js";
import { kindDefinedBy, type KubeObject } from "./object.js";

/** Where a fact came from. `after` marks a prediction that merges Git with live state. */
export type Source = "base" | "head" | "live" | "after";

export interface Unknown {
  status: "unknown";
  /** Completes "… is unknown, because …". */
  reason: string;
  /** What is known points to absence, but cannot prove it. That supports a warning at most. */
  likelyAbsent?: boolean;
}

export type Lookup<T = KubeObject> = { status: "found"; value: T } | { status: "absent" } | Unknown;

export interface Listing {
  items: readonly KubeObject[];
  /** Set when there may be more items than these. */
  incomplete?: Unknown | undefined;
}

export const inNamespace = finderBy(({ metadata }: KubeObject) => metadata.namespace);

/** Among CRDs, those that define a kind. */
export const defining = finderBy<KubeObject>(kindDefinedBy);

export const ABSENT: Lookup<never> = { status: "absent" };

export function found<T>(value: T): Lookup<T> {
  return { status: "found", value };
}

export function unknown(reason: string, likelyAbsent = false): Unknown {
  return { status: "unknown", reason, likelyAbsent };
}

/** For callers that treat absent and unknown alike. */
export function valueOf<T>(lookup: Lookup<T>): T | undefined {
  return lookup.status === "found" ? lookup.value : undefined;
}
