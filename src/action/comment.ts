import { uncheckedIn } from "../api/fail-on.js";
import type { Report } from "../api/report.js";
import { getNumber, getObjects, getString, type Json, type JsonObject } from "../base/json.js";
import { toMarkdown, type MarkdownOptions } from "../report/markdown.js";
import { newlySuppressed } from "../report/wording.js";

export interface Thread {
  apiUrl: string;
  repository: string;
  number: number;
  token: string;
  key: string | undefined;
  /** The login that the token comments as, where the API cannot tell. */
  author: string | undefined;
}

export class ApiRefusal extends Error {
  constructor(
    readonly status: number,
    readonly isRateLimit: boolean,
  ) {
    super(isRateLimit ? "GitHub's rate limit is reached" : `GitHub answered ${status}`);
  }
}

const LONGEST_COMMENT = 65_536;
const PAGE_SIZE = 100;
const TIMEOUT_MILLISECONDS = 30_000;
const WORKFLOW_BOT = "github-actions[bot]";
const RESOLVED = "**Resolved.** The findings that stood here are gone from this change.\n\n";

async function call({ apiUrl, token }: Thread, method: string, path: string, body?: JsonObject): Promise<Response> {
  const response = await fetch(apiUrl + path, {
    method,
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/vnd.github+json",
      "content-type": "application/json",
      "user-agent": "lint-manifests",
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
  });
  if (response.ok) return response;
  const { status, headers } = response;
  const isSpent = /rate limit/i.test(await response.text()) || headers.get("x-ratelimit-remaining") === "0";
  throw new ApiRefusal(status, status === 429 || (status === 403 && isSpent));
}

async function authorOf(thread: Thread): Promise<string> {
  try {
    return getString((await (await call(thread, "GET", "/user")).json()) as Json, "login") ?? WORKFLOW_BOT;
  } catch (error) {
    // A workflow's token is no user's.
    if (error instanceof ApiRefusal && error.status < 500 && !error.isRateLimit) return WORKFLOW_BOT;
    throw error;
  }
}

/** Anyone can write the marker, so the author must be ours too. */
async function findOwn(thread: Thread, comments: string, marker: string): Promise<JsonObject | undefined> {
  const author = thread.author ?? (await authorOf(thread));
  for (let page = 1; ; page++) {
    const response = await call(thread, "GET", `${comments}?per_page=${PAGE_SIZE}&page=${page}`);
    const own = getObjects((await response.json()) as Json, "").find(
      (comment) => getString(comment, "user.login") === author && getString(comment, "body")?.startsWith(marker),
    );
    if (own || !response.headers.get("link")?.includes('rel="next"')) return own;
  }
}

/** Keeps the one comment up to date. A change that was always clean gets none. */
export async function updateComment(thread: Thread, report: Report, { linkTo }: MarkdownOptions): Promise<void> {
  const key = thread.key === undefined ? "" : ` ${encodeURIComponent(thread.key).replaceAll("--", "-%2D")}`;
  const marker = `<!-- lint-manifests${key} -->`;
  const issues = `/repos/${thread.repository}/issues`;
  const comments = `${issues}/${thread.number}/comments`;
  const own = await findOwn(thread, comments, marker);
  const isClean = report.findings.length + uncheckedIn(report).length === 0 && newlySuppressed(report).length === 0;
  if (isClean && !own) return;
  const opening = `${marker}\n\n${isClean ? RESOLVED : ""}`;
  const body = opening + toMarkdown(report, { limit: LONGEST_COMMENT - opening.length, linkTo });
  if (body === own?.body) return;
  const [method, path] = own ? ["PATCH", `${issues}/comments/${getNumber(own, "id") ?? ""}`] : ["POST", comments];
  await (await call(thread, method, path, { body })).body?.cancel();
}
