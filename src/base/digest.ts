import { hash } from "node:crypto";

/** Fingerprints, comment keys and cache keys are cut from this, and baselines hold on to the first. */
export function digest(value: unknown): string {
  return hash("sha256", JSON.stringify(value));
}
