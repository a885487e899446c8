import { RunError } from "../base/errors.js";
import type { GitOptions } from "./options.js";
import { git, gitAlongside, records, tryGit } from "./run.js";

export const NO_FILE = "000000";

/** What head has at a changed path. With no id, the content is in the working tree. */
export interface Changed {
  path: string;
  modes: [base: string, head: string];
  id: string | undefined;
}

// Plumbing only: `git diff` and `git status` may rewrite the index.
const RAW = ["--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty"];

function changesIn(diff: string): Changed[] {
  const changes: Changed[] = [];
  for (let fields = records(diff), at = 0; at < fields.length; at += 2) {
    const [from = "", to = "", , id = "", status] = fields[at]?.slice(1).split(" ") ?? [];
    const path = fields[at + 1] ?? "";
    if (status === "U") throw new RunError(`${path} has a merge conflict; resolve it and run git add`);
    changes.push({ path, modes: [from, to], id: /^0+$/.test(id) ? undefined : id });
  }
  return changes;
}

const staging = (base: string): string[] => ["diff-index", ...RAW, "--cached", base, "--"];

/** The index against HEAD, from any folder. Undefined where there is no repository, or no commit yet. */
export function stagedChanges(cwd: string): Changed[] | undefined {
  const { ok, output } = tryGit(cwd, ...staging("HEAD"));
  return ok ? changesIn(output) : undefined;
}

export async function listChanges(root: string, base: string, { head, staged }: GitOptions): Promise<Changed[]> {
  if (staged) return changesIn(git(root, ...staging(base)));
  if (head !== undefined) return changesIn(git(root, "diff-tree", "-r", ...RAW, "--end-of-options", base, head, "--"));
  const [untracked, diff] = await Promise.all([
    gitAlongside(root, "ls-files", "-z", "--others", "--exclude-standard"),
    Promise.resolve().then(() => git(root, "diff-index", ...RAW, base, "--")),
  ]);
  return changesIn(diff).concat(
    records(untracked).map((path) => ({ path, modes: [NO_FILE, "100644"], id: undefined })),
  );
}
