// What Git can tell of the unchanged files, without our reading them.
import { spawnSync } from "node:child_process";
import { parentOf, resolveInside } from "../base/paths.js";
import { environment, git, tryGit } from "./run.js";

const MAX_NAMED_FILES = 200;
const LINK = /(?<![^\0])120000 (?:blob )?(\w+)[^\t]*\t([^\0]*)/g;

/** Where the unchanged files are listed: in the index, which is quicker to read, or else in this tree. */
export type Catalogue = { cwd: string; tree: string | undefined };

/** Each record is the mode and other fields, a tab, the path and a NUL. Searching this is quicker than splitting it. */
export function listFiles({ cwd, tree }: Catalogue): string {
  return tree === undefined
    ? git(cwd, "ls-files", "-z", "--stage", "--full-name", ":/")
    : git(cwd, "ls-tree", "-z", "-r", "--full-tree", tree);
}

export interface Line {
  file: string;
  line: string;
}

/** The lines that hold one of these words, in the given files at least, or else in all. Undefined where Git cannot tell. */
export function linesWith(
  words: readonly string[],
  { cwd, tree }: Catalogue,
  files: readonly string[] = [],
): Line[] | undefined {
  const { output, complaint } = tryGit(
    cwd,
    ...["grep", "-z", "-a", "-F", "--full-name", "--no-color", "--no-line-number", "--no-column"],
    // Git reads its objects under a lock, so more threads only slow it down.
    ...["--threads=1", "--no-recurse-submodules", ...words.flatMap((word) => ["-e", word]), tree ?? "--cached", "--"],
    ...(files.length === 0 || files.length > MAX_NAMED_FILES ? [":/"] : files.map((file) => `:(top,literal)${file}`)),
  );
  if (complaint !== "") return undefined;
  const start = tree === undefined ? 0 : tree.length + 1;
  return Array.from(output.matchAll(/([^\0]*)\0([^\n]*)\n/g), ([, file = "", line = ""]) => ({
    file: file.slice(start),
    line,
  }));
}

/** Where the links in a listing lead, in the repository. */
export function linkTargets(listing: string, { cwd }: Catalogue): string[] {
  const links = listing.includes("120000 ") ? [...listing.matchAll(LINK)] : [];
  if (links.length === 0) return [];
  const input = links.map(([, id = ""]) => `${id}\n`).join("");
  const options = { cwd, env: environment(), input, encoding: "utf8", maxBuffer: Infinity } as const;
  const [, ...targets] = spawnSync("git", ["cat-file", "--batch=//"], options).stdout.split(/^\/\/\n/m);
  // A link that cannot be read may lead anywhere.
  if (targets.length !== links.length) return [""];
  return links.flatMap(([, , path = ""], at) => resolveInside(parentOf(path), targets[at]?.slice(0, -1) ?? "") ?? []);
}
