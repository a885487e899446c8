import type { Json } from "../base/json.js";

export type Version = readonly [major: number, minor: number, patch: number];

/** Reads `v1.31.2`, `1.31` and `v1.31.2+rke2r1` alike. What follows the patch number is dropped. */
export function parseVersion(text: Json | undefined): Version | undefined {
  const parts = typeof text === "string" ? /^v?(\d+)\.(\d+)(?:\.(\d+))?(?:[-+].*)?$/.exec(text) : null;
  return parts ? [Number(parts[1]), Number(parts[2]), Number(parts[3] ?? 0)] : undefined;
}

export function isOlder(a: Version, b: Version): boolean {
  return (a[0] - b[0] || a[1] - b[1] || a[2] - b[2]) < 0;
}

export function formatVersion(version: Version): string {
  return `v${version.join(".")}`;
}
