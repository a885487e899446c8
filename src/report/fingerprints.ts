import type { Finding } from "../api/report.js";

/** Gives out each fingerprint once, since the services that read reports drop a finding whose fingerprint repeats. */
export function uniqueFingerprints(): (finding: Finding) => string {
  const uses = new Map<string, number>();
  return ({ fingerprint }) => {
    const earlier = uses.get(fingerprint) ?? 0;
    uses.set(fingerprint, earlier + 1);
    return earlier === 0 ? fingerprint : `${fingerprint}-${earlier}`;
  };
}
