import type { Rule } from "../api/rule.js";
import { isDate } from "../base/date.js";
import { unknownRule } from "../base/hints.js";
import { wordsRequiredBy } from "../suppress/entry-index.js";
import { coverage, EVERY_RULE, type Entry } from "../suppress/entry.js";
import type { Checked } from "./checked-yaml.js";
import type { ConfigFile } from "./config-file.js";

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
        words: [object, path, field, target].flatMap((pattern) => wordsRequiredBy(pattern ?? "")),
        covers: coverage(fields, isSuppression),
      };
    }),
  );
}
