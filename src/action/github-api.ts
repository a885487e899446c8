import { getObjects, getString, type Json, type JsonObject } from "../base/json.js";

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

const PAGE_SIZE = 100;
const TIMEOUT_MILLISECONDS = 30_000;
const WORKFLOW_BOT = "github-actions[bot]";

export async function call(
  { apiUrl, token }: Thread,
  method: string,
  path: string,
  body?: JsonObject,
): Promise<Response> {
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

export async function* itemsOf(thread: Thread, list: string): AsyncGenerator<JsonObject> {
  for (let page = 1; ; page++) {
    const response = await call(thread, "GET", `${list}?per_page=${PAGE_SIZE}&page=${page}`);
    yield* getObjects((await response.json()) as Json, "");
    if (!response.headers.get("link")?.includes('rel="next"')) return;
  }
}

/** Anyone can write a marker, so only our own comments count. */
export async function* ownComments(thread: Thread, list: string): AsyncGenerator<JsonObject> {
  const author = thread.author ?? (await authorOf(thread));
  for await (const comment of itemsOf(thread, list)) if (getString(comment, "user.login") === author) yield comment;
}
