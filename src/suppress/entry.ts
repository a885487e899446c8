import type { Finding } from "../api/report.js";
import type { Rule } from "../api/rule.js";
import { isDate } from "../base/date.js";
import { matchesAny, matchesPaths, type Matcher } from "../base/globs.js";
import { unknownRule } from "../base/hints.js";
import type { Checked } from "../config/checked-yaml.js";
import type { ConfigFile, EntryFields } from "../config/config-file.js";
import { kindOf } from "../kube/object.js";
import { objectId, type Suppressor } from "./suppressor.js";

const EVERY_RULE = "*";

/** An item of the configuration's `suppressions` or `acknowledge`. */
export interface Entry extends Suppressor {
  rule: string;
  /** Equal for entries that cover the same findings. */
  reach: string;
  covers(finding: Finding): boolean;
}

function coverage({ rule, object, path, field, target }: EntryFields, withGlobs: boolean): Entry["covers"] {
  const matcher = (pattern: string): Matcher => {
    const isMatch = withGlobs ? matchesAny([pattern]) : undefined;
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

export function entriesOf(document: Checked<ConfigFile>, rules: readonly Rule[]): Entry[] {
  return (["suppressions", "acknowledge"] as const).flatMap((list) =>
    (document.value[list] ?? []).map((fields, index): Entry => {
      const { rule, object, path, field, target, reason, expires } = fields;
      const isSuppression = list === "suppressions";
      const mistake = isSuppression && rule === EVERY_RULE ? undefined : unknownRule(rule, rules);
      if (mistake) document.reject([list, index, "rule"], mistake);
      if (expires !== undefined && !isDate(expires)) {
        document.reject([list, index, "expires"], `there is no such day as ${expires}; write YYYY-MM-DD`);
      }
      return {
        by: isSuppression ? "configuration" : "acknowledge",
        rule,
        reason: reason.trim(),
        expires,
        reach: JSON.stringify([list, rule, object, path, field, target]),
        place: () => document.placeOf([list, index]),
        covers: coverage(fields, isSuppression),
      };
    }),
  );
}
