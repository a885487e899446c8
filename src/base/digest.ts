import { createHash } from "node:crypto";

/** Fingerprints, comment keys and cache keys are cut from this, and baselines hold on to the first. */
export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}
