import { getOrAdd } from "./collections.js";

/** A shorter text costs less to read again than to look up. */
const WORTH_KEEPING = 1000;
const KEPT_CHARACTERS = 8_000_000;

/**
 * Remembers a pure function's results for recent long texts, such as a dashboard that every cluster gets a copy of.
 * Callers share a result, and must not alter it.
 */
export function oncePerText<T>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  let kept = 0;
  const computeAndCount = (text: string): T => {
    if (kept > KEPT_CHARACTERS) known.clear();
    kept = (known.size === 0 ? 0 : kept) + text.length;
    return compute(text);
  };
  return (text) => (text.length < WORTH_KEEPING ? compute(text) : getOrAdd(known, text, () => computeAndCount(text)));
}
