import type { Json } from "../base/json.js";

const QUANTITY = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** One whole unit, in the billionths that `parseQuantity` returns. */
export const UNIT = 1_000_000_000n;

/** A quantity in billionths, rounded away from zero as the server does. Undefined if it is no quantity. */
export function parseQuantity(value: Json | undefined): bigint | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const parts = QUANTITY.exec(String(value).trim());
  if (!parts) return undefined;
  const [, sign, whole = "", fraction = "", binary, decimal, exponent] = parts;
  const digits = BigInt(whole + fraction) * (binary ? 1024n ** BigInt("KMGTPE".indexOf(binary) + 1) : 1n);
  const power = 9 - fraction.length + (DECIMAL_EXPONENTS[decimal ?? ""] ?? Number(exponent ?? 0));
  const scale = 10n ** BigInt(Math.abs(power));
  const magnitude = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === "-" ? -magnitude : magnitude;
}
