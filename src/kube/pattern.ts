import { RE2JS } from "re2js";
import { getOrAdd } from "../base/collections.js";

const compiled = new Map<string, RE2JS | undefined>();

/** A regular expression as Go reads it, which matches in linear time. Undefined if Go would refuse it. */
export function goPattern(source: string): RE2JS | undefined {
  return getOrAdd(compiled, source, () => {
    try {
      return RE2JS.compile(source);
    } catch {
      return undefined;
    }
  });
}
