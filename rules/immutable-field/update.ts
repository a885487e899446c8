import {
  differences,
  get,
  holdsUnresolved,
  isObject,
  isUnresolved,
  parseQuantity,
  PLACEHOLDERS,
  toPath,
  type ApplyMode,
  type Change,
  type Context,
  type Json,
  type KubeObject,
  type Path,
  type PathLike,
} from "../../src/rule-kit/index.js";

/** An update as the API server's validation sees it: both objects have their defaults. */
export interface Update {
  old: KubeObject;
  next: KubeObject;
  /** False where base stands in for the stored object, so that whatever the cluster filled in is unknown. */
  isLive: boolean;
  mode: ApplyMode | undefined;
  /** The object is sent whole, so that it loses what the cluster filled in. */
  replaces: boolean;
  /** Leaves out a difference that may be none, for a reason that only the caller knows. */
  mayBeSame?: (path: Path) => boolean;
  change: Change;
  context: Context;
}

export interface Refusal {
  /** The deepest field that differs. */
  path: Path;
  /** Completes "… will refuse this update, because …". */
  because: string;
  /** An unknown that would clear it. Completes "…, unless …". */
  unless?: string | undefined;
  /** In place of the kind's own. */
  remedy?: string | undefined;
}

export type Check = (update: Update) => Refusal | undefined;

const QUANTITY_MAPS = new Set<unknown>(["requests", "limits", "overhead", "capacity"]);
const QUANTITY_FIELDS = new Set<unknown>(["sizeLimit", "divisor"]);

function isSameQuantity(path: Path, a: Json | undefined, b: Json | undefined): boolean {
  if (!QUANTITY_MAPS.has(path.at(-2)) && !QUANTITY_FIELDS.has(path.at(-1))) return false;
  const amount = parseQuantity(a);
  return amount !== undefined && amount === parseQuantity(b);
}

/** Whether two different values may turn out equal once their placeholders are filled in. */
function mayResolveAlike(a: Json | undefined, b: Json | undefined): boolean {
  if (!isUnresolved(a) && !isUnresolved(b)) {
    // A map or list that only one side has differs whatever it holds, unless its very keys are unknown.
    return [a, b].some((value) => isObject(value) && holdsUnresolved(Object.keys(value)));
  }
  if (typeof a !== "string" || typeof b !== "string") return true;
  // The same variables get the same values, so the text around them decides.
  if (String(a.match(PLACEHOLDERS)) === String(b.match(PLACEHOLDERS))) return false;
  const [first, second] = [a.split(PLACEHOLDERS), b.split(PLACEHOLDERS)];
  const [startA = "", startB = "", endA = "", endB = ""] = [first[0], second[0], first.at(-1), second.at(-1)];
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}

/** Whether a path lies at or under a dotted pattern, in which `*` stands for any one key or index. */
export function isUnder(path: Path, pattern: string): boolean {
  return toPath(pattern).every((segment, index) => index < path.length && (segment === "*" || segment === path[index]));
}

/** The first place at or under `field` whose meaning changes, leaving out those that `isFree` accepts. */
export function firstChange(update: Update, field: PathLike, isFree?: (path: Path) => boolean): Path | undefined {
  const { old, next, context, mayBeSame } = update;
  for (const path of differences(get(old, field), get(next, field), toPath(field))) {
    const [was, is] = [get(old, path), get(next, path)];
    if (isFree?.(path) || isSameQuantity(path, was, is) || mayBeSame?.(path)) continue;
    const isQuantityTemplate = QUANTITY_MAPS.has(path.at(-2)) && holdsUnresolved([was ?? null, is ?? null]);
    if (!isQuantityTemplate && !path.some(isUnresolved) && !mayResolveAlike(was, is)) return path;
    context.skip("an immutable field holds a value that is filled in later");
  }
  return undefined;
}

export function refusalAt(
  path: PathLike | undefined,
  because: string,
  rest?: Pick<Refusal, "unless" | "remedy">,
): Refusal | undefined {
  return path === undefined ? undefined : { path: toPath(path), because, ...rest };
}

/** A field that never changes, but for the parts that match `except`. */
export function fixed(field: string, except: readonly string[] = []): Check {
  const isFree = (path: Path): boolean => except.some((pattern) => isUnder(path, `${field}.${pattern}`));
  return (update) => refusalAt(firstChange(update, field, isFree), `${field} cannot change`);
}

export function allFixed(parent: string, fields: string): Check[] {
  return fields.split(" ").map((field) => fixed(parent ? `${parent}.${field}` : field));
}

/** A field that can be set once. `filler` names what sets it where Git does not. */
export function fixedOnceSet(field: string, filler?: string): Check {
  return (update) => {
    const because = `${field} cannot change once it is set`;
    if (get(update.old, field) !== undefined) return refusalAt(firstChange(update, field), because);
    if (update.isLive || filler === undefined) return undefined;
    return refusalAt(firstChange(update, field), because, { unless: `${filler} has left it unset or set this value` });
  };
}

/** A field that may be set or changed, but not removed. */
export function notRemovable(field: string): Check {
  return (update) =>
    get(update.next, field) === undefined
      ? refusalAt(firstChange(update, field), `${field} cannot be removed once it is set`)
      : undefined;
}

export function when(holds: (update: Update) => boolean, check: Check): Check {
  return (update) => (holds(update) ? check(update) : undefined);
}
