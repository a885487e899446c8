import { unique } from "../base/collections.js";
import { RunError } from "../base/errors.js";
import { listOf } from "../base/prose.js";
import { splitKind, type GroupKind } from "../kube/object.js";
import { SECRET } from "../live/unknowns.js";

export interface KindFlags {
  kind?: string[];
  excludeKind?: string[];
}

/** Finds the kind that a flag names, in any case, and with no group where only one has such a kind. */
function resolveKind(name: string, known: readonly GroupKind[]): GroupKind | undefined {
  const is = (kind: string): boolean => kind.toLowerCase() === name.toLowerCase();
  const matches = known.some(is) ? known.filter(is) : known.filter((kind) => is(splitKind(kind).kind));
  if (matches.length > 1) throw new RunError(`${name} is in several groups; name one of ${listOf(matches)}`);
  return matches[0];
}

/** `kinds`, widened and narrowed by the flags. `otherwise` judges a name that is not among the `known` kinds. */
export function applyKindFlags(
  kinds: readonly GroupKind[],
  { kind: added = [], excludeKind = [] }: KindFlags,
  known: readonly GroupKind[],
  otherwise: (name: string) => GroupKind,
): GroupKind[] {
  if (added.some((name) => /^secrets?$/i.test(name))) {
    throw new RunError("Secrets are never read from a cluster; leave out that --kind");
  }
  const resolve = (name: string): GroupKind => resolveKind(name, known) ?? otherwise(name);
  const excluded = new Set([SECRET, ...excludeKind.map(resolve)]);
  return unique([...kinds, ...added.map(resolve)])
    .filter((kind) => !excluded.has(kind))
    .sort();
}
