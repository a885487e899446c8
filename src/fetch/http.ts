import { once } from "node:events";
import { get as httpGet, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { get as httpsGet } from "node:https";
import { gunzipSync } from "node:zlib";
import pRetry from "p-retry";
import { codeOf } from "../base/errors.js";
import { agentFor, checkingName, hostOf, isLoopback, proxyFor } from "../base/proxy.js";
import { checkedAddresses } from "./address.js";
import { hasStatus, HttpError } from "./outcome.js";

export const FETCH_LIMITS = { bytes: 100 * 1024 * 1024, seconds: 120, idleSeconds: 20, redirects: 10, retries: 2 };

export interface Request {
  headers?: Record<string, string>;
  /** Sent to the first address's origin alone. */
  authorization?: string | undefined;
}

export interface Answer {
  /** Where the redirects ended. */
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export const isConfidential = (url: URL): boolean => url.protocol === "https:" || isLoopback(hostOf(url));

async function bodyOf(response: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if (Math.max((size += chunk.length), Number(response.headers["content-length"] ?? 0)) > FETCH_LIMITS.bytes)
      throw new Error(`it is larger than ${FETCH_LIMITS.bytes >> 20} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function send(
  url: URL,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<Answer & { status: number }> {
  const proxy = proxyFor(url);
  const addresses = await checkedAddresses(url, proxy !== undefined);
  const agent = await agentFor(url, proxy);
  try {
    const request = (url.protocol === "https:" ? httpsGet : httpGet)(url, {
      ...{ agent, signal, headers: { "user-agent": "lint-manifests", ...headers } },
      ...checkingName(hostOf(url)),
      timeout: FETCH_LIMITS.idleSeconds * 1000,
      lookup: (_host, { all }, answer) =>
        answer(null, all ? addresses : (addresses[0]?.address ?? ""), addresses[0]?.family),
    });
    request.on("timeout", () => request.destroy(new Error(`the server was silent for ${FETCH_LIMITS.idleSeconds} s`)));
    const [response] = (await once(request, "response")) as [IncomingMessage];
    // From here on, reading the body reports the fault.
    request.on("error", () => undefined);
    const body = await bodyOf(response);
    const isPacked = "accept-encoding" in headers && response.headers["content-encoding"] === "gzip";
    return {
      url,
      status: response.statusCode ?? 0,
      headers: response.headers,
      body: isPacked ? gunzipSync(body, { maxOutputLength: FETCH_LIMITS.bytes }) : body,
    };
  } finally {
    agent.destroy();
  }
}

async function follow(first: URL, { headers = {}, authorization }: Request, signal: AbortSignal): Promise<Answer> {
  for (let url = first, hop = 0; hop <= FETCH_LIMITS.redirects; hop++) {
    const isHome = url.origin === first.origin;
    const isEntitled = authorization !== undefined && isHome;
    const { status, ...response } = await send(url, { ...headers, ...(isEntitled && { authorization }) }, signal);
    if (status === 200) return response;
    const { location, "www-authenticate": challenge } = response.headers;
    if (status < 300 || status >= 400 || location === undefined)
      throw new HttpError(status, isHome ? challenge : undefined);
    url = new URL(location, url);
  }
  throw new Error(`it redirects more than ${FETCH_LIMITS.redirects} times`);
}

const mayPass = (error: unknown): boolean =>
  hasStatus(error, 408, 429, 500, 502, 503, 504) || /^(ECONNRESET|EPIPE|EAI_AGAIN)$/.test(codeOf(error) ?? "");

/** Every hop's address is checked. Rejects on any status but 200. */
export async function download(url: URL, request: Request = {}): Promise<Answer> {
  const signal = AbortSignal.timeout(FETCH_LIMITS.seconds * 1000);
  try {
    return await pRetry(() => follow(url, request, signal), {
      retries: FETCH_LIMITS.retries,
      minTimeout: 250,
      shouldRetry: ({ error }) => mayPass(error),
    });
  } catch (error) {
    throw signal.aborted ? new Error(`it took more than ${FETCH_LIMITS.seconds} s`) : error;
  }
}
