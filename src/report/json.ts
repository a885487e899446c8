import type { Report } from "../api/report.js";
import { safeJson } from "./plain.js";

export function toJson(report: Report): string {
  return safeJson(report);
}
