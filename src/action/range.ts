import { RunError } from "../base/errors.js";
import { get, getString } from "../base/json.js";
import type { Clone } from "./clone.js";
import { commitAt, type PullRequest, type WorkflowEvent } from "./event.js";

/** The two commits to compare, as they are: no merge base is left to find. */
export interface Range {
  base: string;
  head: string;
  /** The branch that base is on, where that is known. */
  branch?: string | undefined;
  notice?: string;
}

function unreachable(what: string): never {
  throw new RunError(`${what} cannot be fetched; give actions/checkout fetch-depth: 0, and the job contents: read`);
}

async function exactly(clone: Clone, base: string, head: string, branch?: string): Promise<Range> {
  return (await clone.obtain(base)) ? { base, head, branch } : unreachable(`the base commit ${base}`);
}

/** From where head left a branch. `lastSeen` stands in for a branch that is gone. */
async function sinceBranch(clone: Clone, branch: string | undefined, head: string, lastSeen?: string): Promise<Range> {
  await clone.deepen(head);
  let tip = branch === undefined ? undefined : await clone.branch(branch);
  if (!tip && lastSeen && (await clone.obtain(lastSeen))) await clone.deepen((tip = lastSeen));
  if (!tip) unreachable(`the branch ${branch ?? "to compare with"}`);
  const base = clone.mergeBase(tip, head);
  if (base) return { base, head, branch };
  return {
    ...(await sinceNothing(clone, head)),
    notice: `This branch shares no history with ${branch ?? tip}, so everything in it counts as new.`,
  };
}

async function sinceNothing(clone: Clone, head: string): Promise<Range> {
  await clone.deepen(head);
  const first = clone.firstCommit(head);
  return clone.parentsOf(first).length === 0 ? { base: `${first}^`, head } : unreachable(`the history of ${head}`);
}

async function ofPullRequest(
  clone: Clone,
  event: WorkflowEvent,
  request: PullRequest,
  checkedOut: string,
): Promise<Range> {
  const { baseBranch, baseCommit, headCommit } = request;
  const [first, second] = clone.parentsOf(checkedOut);
  const isDefaultCheckout = checkedOut === event.commit;
  const checksOutBase = isDefaultCheckout && event.name === "pull_request_target";
  const isTestMerge = checkedOut !== headCommit && !checksOutBase && (isDefaultCheckout || second === headCommit);
  // The payload's base can lag behind the branch, which would blame this change for other people's.
  if (first && second && isTestMerge) return exactly(clone, first, checkedOut, baseBranch);
  const head = checksOutBase && headCommit ? headCommit : checkedOut;
  if (!(await clone.obtain(head))) unreachable(`the pull request's commit ${head}`);
  return sinceBranch(clone, baseBranch, head, baseCommit);
}

async function ofPush(clone: Clone, { payload }: WorkflowEvent, head: string): Promise<Range> {
  if (get(payload, "deleted") === true) return { base: head, head };
  const before = commitAt(payload, "before");
  const trunk = getString(payload, "repository.default_branch");
  const isSideBranch = trunk !== undefined && getString(payload, "ref") !== `refs/heads/${trunk}`;
  // After a rebase, the difference from `before` would be mostly the default branch's own work.
  const wasRebased = isSideBranch && get(payload, "forced") === true;
  if (before && !wasRebased && (await clone.obtain(before))) return { base: before, head };
  if (isSideBranch) return sinceBranch(clone, trunk, head);
  const [parent] = clone.parentsOf(head);
  if (!before || !parent) return sinceNothing(clone, head);
  const notice = `The commit before this push, ${before.slice(0, 7)}, is gone, so only the last commit was judged.`;
  return { ...(await exactly(clone, parent, head)), notice };
}

async function ofInput(clone: Clone, base: string, head: string): Promise<Range> {
  await clone.deepen(head);
  if (/^[0-9a-f]{40,64}$/.test(base)) return sinceBranch(clone, undefined, head, base);
  const named = clone.find(base);
  return sinceBranch(clone, named ? undefined : base.replace(/^origin\//, ""), head, named);
}

/** Works out what the event changes. `base` is the input of that name. */
export async function findRange(clone: Clone, event: WorkflowEvent, base: string | undefined): Promise<Range> {
  const head = clone.find("HEAD");
  if (!head) throw new RunError("there is no Git checkout here; run actions/checkout before this step");
  const { name, payload, pullRequest } = event;
  if (base !== undefined) return ofInput(clone, base, head);
  if (pullRequest) return ofPullRequest(clone, event, pullRequest, head);
  if (name === "push") return ofPush(clone, event, head);
  const queued = commitAt(payload, "merge_group.base_sha");
  if (queued)
    return exactly(clone, queued, head, getString(payload, "merge_group.base_ref")?.replace("refs/heads/", ""));
  const trunk = getString(payload, "repository.default_branch");
  const ref = getString(payload, "ref");
  return trunk && ref && ref !== `refs/heads/${trunk}` ? sinceBranch(clone, trunk, head) : { base: head, head };
}
