// Tells, from names alone, a change that cannot alter any object. Nothing else is loaded for such a change.
import { ancestorsOf, childOf, nameOf, parentOf } from "../base/paths.js";
import { CHART_FILE, isDeclarationPath, isOpaqueName, KUSTOMIZATION_NAMES } from "../manifest/file-names.js";
import { NO_FILE, type Changed } from "./changes.js";
import { git, tryGit } from "./run.js";

const ORDINARY_FILE = /^(100...|000000)$/;
const MANY_FILES = 200;
/** These may read a file of any name. */
const PROGRAMS = [".jsonnet", ".libsonnet", ".gotmpl"];

const isDeletion = ({ modes }: Changed): boolean => modes[1] === NO_FILE;

/** Where the unchanged files are listed: in the index, which is quicker to read, or else in this tree. */
export type Catalogue = { cwd: string; tree: string | undefined };

/** Each record is the mode and other fields, a tab, the path and a NUL. Searching this is quicker than splitting it. */
function listFiles({ cwd, tree }: Catalogue): string {
  return tree === undefined
    ? git(cwd, "ls-files", "-z", "--stage", "--full-name", ":/")
    : git(cwd, "ls-tree", "-z", "-r", "--full-tree", tree);
}

const anywhere = (names: readonly string[]): string[] => names.map((name) => `:/*${name}`);

/** The index answers this in half the time that listing it takes. */
function surelyLacksRenderers({ cwd, tree }: Catalogue): boolean {
  return (
    tree === undefined && git(cwd, "ls-files", ...anywhere([CHART_FILE, ...KUSTOMIZATION_NAMES, ...PROGRAMS])) === ""
  );
}

/** Whether a folder has a file that the change neither adds nor deletes. Appliers name and match folders. */
function isLasting(folder: string, listing: string, fleeting: ReadonlySet<string>): boolean {
  const start = `\t${childOf(folder, "")}`;
  for (let at = listing.indexOf(start); at >= 0; at = listing.indexOf(start, at + 1)) {
    if (!fleeting.has(listing.slice(at + 1, listing.indexOf("\0", at)))) return true;
  }
  return false;
}

function mentions(words: string[], names: readonly string[], { cwd, tree }: Catalogue): boolean {
  const patterns = words.flatMap((word) => ["-e", word]);
  const query = ["-q", "-i", "-F", ...patterns, tree ?? "--cached", "--", ...anywhere(names)];
  const { ok, complaint } = tryGit(cwd, "grep", ...query);
  return ok || complaint !== "";
}

/** A kustomization names the files that it reads, unless its `generators` leave that to other YAML. */
function isReadByKustomize(names: string[], catalogue: Catalogue): boolean {
  return (
    mentions([...names, "generators"], KUSTOMIZATION_NAMES, catalogue) &&
    mentions(names, [...KUSTOMIZATION_NAMES, ".yaml", ".yml", ".json"], catalogue)
  );
}

export function mayTouchManifests(changes: readonly Changed[], catalogue: Catalogue): boolean {
  if (changes.length === 0) return false;
  const isPlainlyInput = ({ path, modes }: Changed): boolean =>
    isDeclarationPath(path) || !modes.every((mode) => ORDINARY_FILE.test(mode));
  if (changes.some(isPlainlyInput)) return true;
  if (!changes.some(isDeletion) && surelyLacksRenderers(catalogue)) return false;
  if (changes.length > MANY_FILES) return true;

  const listing = listFiles(catalogue);
  const hasNamed = (name: string): boolean => listing.includes(`${name}\0`);
  const names = changes.map(({ path }) => nameOf(path));
  if (PROGRAMS.some(hasNamed) && mentions(names, PROGRAMS, catalogue)) return true;
  const hasKustomizations = KUSTOMIZATION_NAMES.some(hasNamed);
  const hasRenderers = hasKustomizations || hasNamed(CHART_FILE);
  const fleeting = new Set(changes.filter(({ modes }) => modes.includes(NO_FILE)).map(({ path }) => path));
  // A new folder with no manifest in it matters only as the name of a build.
  const movesFolder = (change: Changed): boolean =>
    (hasRenderers ? fleeting.has(change.path) : isDeletion(change)) &&
    !isLasting(parentOf(change.path), listing, fleeting);
  if (changes.some(movesFolder)) return true;
  if (!hasRenderers) return false;
  if (!changes.every(({ path }) => isOpaqueName(nameOf(path)))) return true;

  // Any link may lead to a changed file.
  const links = Array.from(listing.matchAll(/(?<![^\0])120000 [^\t]*\t([^\0]*)/g), ([, path = ""]) => path);
  const paths = [...changes.map(({ path }) => path), ...links];
  const isInChart = (path: string): boolean =>
    [...ancestorsOf(path)].some((folder) => hasNamed(`\t${childOf(folder, CHART_FILE)}`));
  if (links.length > MANY_FILES || links.some(isDeclarationPath) || paths.some(isInChart)) return true;
  return hasKustomizations && isReadByKustomize(paths.map(nameOf), catalogue);
}
