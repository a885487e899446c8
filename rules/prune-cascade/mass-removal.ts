import {
  type Change,
  compareText,
  type Context,
  count,
  describe,
  getNumber,
  keyOf,
  listOf,
  refOf,
  type Violation,
} from "../../src/rule-kit/index.js";
import { proviso, tally } from "./wording.js";

/**
 * A target that loses most of its objects, as when a template or path goes wrong. `accounted` holds the objects that
 * other findings already count.
 */
export function massRemoval(accounted: ReadonlySet<string>, context: Context): [Change, Violation] | undefined {
  const deleted = context.changes
    .filter(({ deletes, object }) => deletes && !accounted.has(keyOf(object)))
    .sort((a, b) => compareText(keyOf(a.object), keyOf(b.object)));
  // Objects that come back under other names are no loss.
  const lost = deleted.length - context.changes.filter(({ type }) => type === "created").length;
  const [first] = deleted;
  if (!first || lost < (getNumber(context.options, "minObjects") ?? 0)) return undefined;
  const total = context.declaredCount("base");
  if (lost * 100 <= total * (getNumber(context.options, "percent") ?? 0)) return undefined;

  const editedOwner = first.applier.owner && context.changeOf(refOf(first.applier.owner));
  const isOwnersDoing = editedOwner?.type === "modified";
  const cause = isOwnersDoing ? editedOwner : first;
  const objects = deleted.map(({ object }) => object);
  return [
    cause,
    {
      severity: "warning",
      ...(isOwnersDoing && { path: "spec" }),
      key: "most of the target",
      message: `The change deletes ${deleted.length} of the target's ${count(total, "object")}: ${tally(objects)}${proviso(first.applier)}`,
      remedy: "check that no path, template or resource list has gone wrong",
      evidence: [{ object: first.object, path: "metadata.name", note: `deleted: ${listOf(objects.map(describe))}` }],
    },
  ];
}
