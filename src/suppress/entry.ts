import type { Finding } from "../api/report.js";
import { matchesAny, matchesPaths, type Matcher } from "../base/globs.js";
import { kindOf } from "../kube/object.js";
import { objectId, type Suppressor } from "./suppressor.js";

export interface EntryFields {
  rule: string;
  object?: string;
  path?: string;
  field?: string;
  target?: string;
  reason: string;
  expires?: string;
}

export const EVERY_RULE = "*";

/** An item of the configuration's `suppressions` or `acknowledge`. */
export interface Entry extends Suppressor {
  rule: string;
  /** Equal for entries that cover the same findings. */
  reach: string;
  /** Words that every finding which it covers has in its names. */
  words: string[];
  covers(finding: Finding): boolean;
}

export function coverage({ rule, object, path, field, target }: EntryFields, withGlobs: boolean): Entry["covers"] {
  const matcher = (pattern: string): Matcher => {
    const isMatch = withGlobs && /[^\w./-]/.test(pattern) ? matchesAny([pattern]) : undefined;
    return (text) => text === pattern || isMatch?.(text) === true;
  };
  const [isObject, isTarget] = [object, target].map((pattern) =>
    pattern === undefined ? undefined : matcher(pattern),
  );
  const isFile = path === undefined ? undefined : matchesPaths([path]);
  const namesOf = ({ object: named }: Finding): string[] =>
    named ? [named.kind, kindOf(named)].map((kind) => objectId({ ...named, kind })) : [];
  return (finding) =>
    (rule === EVERY_RULE || rule === finding.rule) &&
    (!isObject || namesOf(finding).some(isObject)) &&
    (!isTarget || finding.targets.some(isTarget)) &&
    (!isFile || isFile(finding.location.file)) &&
    (field === undefined || [".", "["].some((next) => `${finding.path ?? ""}.`.startsWith(field + next)));
}
