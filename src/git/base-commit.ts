import { RunError } from "../base/errors.js";
import type { GitOptions } from "./options.js";
import { git, tryGit } from "./run.js";

export interface BaseCommit {
  /** Undefined before the first commit. */
  commit: string | undefined;
  label: string;
  notice?: string;
  /** Set where the clone has no base, so that finding no change proves nothing. */
  refusal?: string;
}

const USUAL_DEFAULT_BRANCHES = ["main", "master", "trunk"];

export function isShallow(root: string): boolean {
  return git(root, "rev-parse", "--is-shallow-repository").trim() === "true";
}

export function findCommit(root: string, ref: string): string | undefined {
  const { ok, output } = tryGit(root, "rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
  return ok ? output.trim() : undefined;
}

function resolveCommit(root: string, ref: string): string {
  const commit = findCommit(root, ref);
  if (commit) return commit;
  if (/[~^]/.test(ref) && isShallow(root)) {
    throw new RunError(`this shallow clone does not reach ${ref}; run: git fetch --unshallow`);
  }
  if (findCommit(root, `origin/${ref}`)) throw new RunError(`there is no revision ${ref}; use origin/${ref}`);
  const branch = ref.replace(/^origin\//, "");
  const fetch = `git fetch ${isShallow(root) ? "--unshallow " : ""}origin ${branch}:${ref === branch ? ref : `refs/remotes/${ref}`}`;
  throw new RunError(`there is no revision ${ref}; check the name, or run: ${fetch}`);
}

function mergeBase(root: string, head: string, bases: string[], label: string): BaseCommit {
  const { ok, output } = tryGit(root, "merge-base", "--end-of-options", head, ...bases);
  if (ok) return { commit: output.trim(), label };
  for (const ref of [head, ...bases]) resolveCommit(root, ref);
  throw new RunError(
    isShallow(root)
      ? `this shallow clone has no merge base with ${label}; run: git fetch --unshallow`
      : `${label} shares no history with head; name another revision with --base`,
  );
}

/** The default branch's name and refs, local and remote, and whether it is checked out. */
function defaultBranch(root: string): { name: string; refs: string[]; current: boolean } | undefined {
  const format = "--format=%(refname) %(symref) %(HEAD)";
  const listing = git(root, "for-each-ref", format, "refs/heads", "refs/remotes/origin");
  const known = new Map(listing.split("\n").map((line) => [line.split(" ")[0], line.split(" ").slice(1)]));
  const named = known.get("refs/remotes/origin/HEAD")?.[0]?.replace("refs/remotes/origin/", "");
  for (const name of named ? [named] : USUAL_DEFAULT_BRANCHES) {
    const refs = [`refs/heads/${name}`, `refs/remotes/origin/${name}`].filter((ref) => known.has(ref));
    if (refs.length > 0) return { name, refs, current: known.get(`refs/heads/${name}`)?.[1] === "*" };
  }
  return undefined;
}

/** `C^`, where C is a first commit. */
function isBeforeFirstCommit(root: string, ref: string): boolean {
  const child = /^(.+)(?:\^1?|~1?)$/.exec(ref)?.[1];
  const commit = child === undefined ? undefined : findCommit(root, child);
  return commit !== undefined && !/^parent /m.test(git(root, "cat-file", "commit", commit));
}

/** `checkedOut` is the commit at HEAD, if there is one. */
export function findBase(root: string, checkedOut: string | undefined, options: GitOptions): BaseCommit {
  const { base, head = checkedOut } = options;
  if (base !== undefined) {
    try {
      if (head && !options.exactBase) return mergeBase(root, head, [base], base);
      if (head) resolveCommit(root, head);
      return { commit: resolveCommit(root, base), label: base };
    } catch (error) {
      if (isBeforeFirstCommit(root, base)) return { commit: undefined, label: "nothing" };
      throw error;
    }
  }
  const atHead = { commit: checkedOut, label: checkedOut ? "HEAD" : "nothing" };
  if (options.staged || !head) return atHead;
  const branch = defaultBranch(root);
  if (!branch) {
    if (options.head !== undefined) throw new RunError("no default branch was found; name the base with --base");
    const notice = "No default branch was found, so only uncommitted changes count. Pass --base.";
    if (options.all || git(root, "remote").trim() === "") return { ...atHead, notice };
    const fetch = `git fetch ${isShallow(root) ? "--unshallow " : ""}origin '+refs/heads/*:refs/remotes/origin/*'`;
    return {
      ...atHead,
      notice,
      refusal: `this clone has no default branch to compare with; pass --base, or run: ${fetch}`,
    };
  }
  if (!branch.current || options.head !== undefined) return mergeBase(root, head, branch.refs, branch.name);
  if (options.all || !isShallow(root)) return atHead;
  return {
    ...atHead,
    refusal: `this shallow clone of ${branch.name} has no change to check; pass --all, or run git fetch --deepen=1 and pass --base HEAD^`,
  };
}
