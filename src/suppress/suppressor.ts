import type { ObjectName, SuppressedFinding } from "../api/report.js";

/** Anything that says a finding is accepted. */
export interface Suppressor {
  by: SuppressedFinding["suppression"]["by"];
  reason: string;
  /** The last day on which it counts, as YYYY-MM-DD. */
  expires?: string | undefined;
  /** Where it is written, for people. */
  place(): string;
}

/** A suppressor that covers one finding. */
export interface Match {
  suppressor: Suppressor;
  /** Base had nothing of this sort in force for the finding. */
  isNew: boolean;
}

export function hasExpired({ expires }: Pick<Suppressor, "expires">): boolean {
  return expires !== undefined && expires < new Date().toISOString().slice(0, 10);
}

export const isInForce = (suppressor: Pick<Suppressor, "expires">): boolean => !hasExpired(suppressor);

/** `Kind/namespace/name`, or `Kind/name` for a cluster-scoped object. */
export function objectId({ kind, namespace, name }: Omit<ObjectName, "apiVersion">): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

export function expiryNotice(suppressor: Pick<Suppressor, "expires" | "place">, rule: string): string {
  return `${suppressor.place()}: the suppression of ${rule} expired after ${suppressor.expires ?? ""}; renew or remove it`;
}
