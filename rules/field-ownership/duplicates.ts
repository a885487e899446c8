import {
  type Change,
  type Context,
  CRD,
  describe,
  differences,
  formatPath,
  get,
  holdsUnresolved,
  isApplierSetting,
  isObject,
  isUnresolved,
  keyOf,
  type Path,
} from "../../src/rule-kit/index.js";

type Declared = ReturnType<Context["declarationsOf"]>[number];

interface Clash {
  first: Declared;
  second: Declared;
  /** Where they disagree, if they do. */
  path: Path | undefined;
  /** Whether each is applied by a reconciler of its own. */
  isRivalry: boolean;
}

function disagreement({ object: a }: Declared, { object: b }: Declared): Path | undefined {
  for (const path of differences(a, b)) {
    const [one, other] = [get(a, path), get(b, path)];
    const only = one ?? other;
    const keys = isObject(only) ? Object.keys(only) : [String(path.at(-1))];
    const isSetting = path[0] === "metadata" && keys.every(isApplierSetting);
    const isBlank = only === undefined || keys.length === 0;
    if (!isSetting && !isBlank && !holdsUnresolved([one ?? null, other ?? null])) return path;
  }
  return undefined;
}

/** The worst pair that the last declaration makes with another. One that is only created, or never applied, is no rival. */
function clashIn(declarations: readonly Declared[]): Clash | undefined {
  const active = declarations.filter(({ applier }) => applier.applies === "always");
  const second = active.at(-1);
  if (!second) return undefined;
  const clashes = active.slice(0, -1).map((first): Clash => {
    const [a, b] = [first.applier.owner, second.applier.owner];
    return { first, second, path: disagreement(first, second), isRivalry: !!a && !!b && keyOf(a) !== keyOf(b) };
  });
  return clashes.sort((a, b) => weightOf(b) - weightOf(a))[0];
}

const weightOf = (clash: Clash | undefined): number => (clash ? 1 + Number(clash.isRivalry) + (clash.path ? 2 : 0) : 0);

function originOf({ applier: { owner }, file }: Declared, { isRivalry }: Clash): string {
  return isRivalry && owner ? describe(owner) : file;
}

function consequenceOf({ path, isRivalry }: Clash): string {
  if (path)
    return `${isRivalry ? "each will keep undoing the other's" : "whichever is applied last decides"} ${formatPath(path)}`;
  return isRivalry
    ? "each will keep claiming it, and whichever drops it first may prune it"
    : "an edit to one copy will be undone by the other";
}

/** Reports two declarations of one object for one cluster. Returns whether there are two. */
export function checkDuplicates(change: Change, context: Context): boolean {
  // The server gives each a name of its own.
  if (change.isDeclaredOnce || (change.object.metadata.generateName && isUnresolved(change.ref.name))) return false;
  const declarations = context.declarationsOf(change.ref, "head");
  const clash = declarations.length > 1 ? clashIn(declarations) : undefined;
  if (!clash) return false;
  // Each app that declares its shared Namespace alike is how most repositories are laid out.
  if (!clash.path && change.ref.kind === "Namespace") return true;
  if (!context.all && weightOf(clashIn(context.declarationsOf(change.ref, "base"))) >= weightOf(clash)) return true;
  const { first, second, path, isRivalry } = clash;
  const [one, other] = [originOf(first, clash), originOf(second, clash)];
  const name = describe(change.object);
  context.report({
    severity: path || (isRivalry && change.ref.kind !== CRD) ? "warning" : "info",
    message: `${one === other ? `${one} declares ${name} twice` : `${one} and ${other} both declare ${name}`}, so ${consequenceOf(clash)}`,
    remedy: `keep one declaration${isRivalry ? ", with pruning turned off for it before the other goes" : ""}`,
    path: path ?? "metadata.name",
    key: "declared twice",
    evidence: path ? [first, second].map(({ object }) => ({ object, path })) : [],
  });
  return true;
}
