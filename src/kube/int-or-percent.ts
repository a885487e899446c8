import type { Json } from "../base/json.js";

/** A count, or a percentage of `total`. Undefined for anything else, such as an unresolved variable. */
export function scaledValue(value: Json | undefined, total: number, round: "up" | "down"): number | undefined {
  if (typeof value === "number") return value;
  if (typeof value !== "string" || !/^\d+%$/.test(value)) return undefined;
  const share = (Number.parseInt(value, 10) * total) / 100;
  return round === "up" ? Math.ceil(share) : Math.floor(share);
}
