import type { Json } from "../base/json.js";

/** Far above real input: the largest CRD bundles are about 10 MiB, and nest about 40 deep. */
export const LIMITS = { fileBytes: 64 * 1024 * 1024, depth: 200, expandedValues: 5_000_000 };

/** From this length on, a file is worth keeping decoded, and handling document by document. */
export const LONG_TEXT = 100_000;

/** Names the limit that a file passes once its aliases are expanded. Visits each shared node once. */
export function passedLimit(documents: Json[]): string | undefined {
  const measured = new Map<object, { size: number; depth: number }>();
  const measure = (value: Json | undefined): { size: number; depth: number } => {
    if (typeof value !== "object" || value === null) return { size: 1, depth: 0 };
    const known = measured.get(value);
    if (known) return known;
    // Met again while it is being measured, the node contains itself.
    measured.set(value, { size: Infinity, depth: 0 });
    const total = { size: 1, depth: 1 };
    for (const item of Object.values(value)) {
      const { size, depth } = measure(item);
      total.size += size;
      total.depth = Math.max(total.depth, depth + 1);
    }
    measured.set(value, total);
    return total;
  };
  const { size, depth } = measure(documents);
  if (size > LIMITS.expandedValues) return `aliases expand to more than ${LIMITS.expandedValues} values`;
  return depth > LIMITS.depth + 1 ? `aliases nest deeper than ${LIMITS.depth} levels` : undefined;
}
