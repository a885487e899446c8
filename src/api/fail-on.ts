import type { Report } from "./report.js";

export const FAIL_ON = ["error", "warning", "never"] as const;
export type FailOn = (typeof FAIL_ON)[number];

export function fails({ summary }: Report, failOn: FailOn): boolean {
  return failOn !== "never" && summary.errors + (failOn === "warning" ? summary.warnings : 0) > 0;
}
