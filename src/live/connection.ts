import { setMaxListeners } from "node:events";
import { get as httpGet, type IncomingMessage } from "node:http";
import { get as httpsGet } from "node:https";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import pLimit from "p-limit";
import { codeOf, messageOf, RunError } from "../base/errors.js";
import { getString, isObject, type JsonObject } from "../base/json.js";
import { packageVersion } from "../base/package-root.js";
import { logIn, type Credentials } from "./credentials.js";
import type { ClusterContext } from "./kubeconfig.js";

export interface Answer {
  status: number;
  /** Undefined where the body is not a JSON object. */
  body: JsonObject | undefined;
  retryAfter: string | undefined;
}

/** The server is there, and fails on this request. */
export class ServerFault extends RunError {}

const DEFAULT_TIMEOUT_SECONDS = 60;
const PARALLEL_REQUESTS = 8;
const RETRIES = 4;
const FIRST_RETRY_SECONDS = 0.2;
const LONGEST_WAIT_SECONDS = 60;
const DROPPED_CONNECTION = new Set(["ECONNRESET", "EPIPE"]);

function parseBody(bytes: Buffer, encoding: string | undefined): JsonObject | undefined {
  try {
    const body: unknown = JSON.parse((encoding === "gzip" ? gunzipSync(bytes) : bytes).toString());
    return isObject(body) ? body : undefined;
  } catch {
    return undefined;
  }
}

/** Retry-After holds seconds or a date. */
function secondsToWait(retryAfter: string | undefined, retries: number): number {
  const asked = /^\d+$/.test(retryAfter ?? "")
    ? Number(retryAfter)
    : (Date.parse(retryAfter ?? "") - Date.now()) / 1000;
  return Number.isNaN(asked) ? FIRST_RETRY_SECONDS * 2 ** retries : Math.max(asked, 0);
}

function serverUrl(server: string): URL {
  const url = URL.parse(server.includes("://") ? server : `https://${server}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new RunError(`the server ${server} is not an HTTPS address; check the kubeconfig`);
}

/** The only code that talks to an API server. It can send nothing but GET, and follows no redirect. */
export class Connection {
  private readonly server: URL;
  private readonly limit = pLimit(PARALLEL_REQUESTS);
  private readonly closing = new AbortController();
  private readonly logins: Promise<Credentials>[] = [];
  private readonly userAgent = `lint-manifests/${packageVersion()}`;
  /** A login that is refused after it was accepted has expired, and is worth renewing. */
  private wasAccepted = false;

  constructor(
    private readonly context: ClusterContext,
    private readonly seconds = DEFAULT_TIMEOUT_SECONDS,
  ) {
    if (!(seconds > 0)) throw new RunError("--request-timeout must be a number of seconds above 0");
    this.server = serverUrl(context.cluster.server);
    setMaxListeners(0, this.closing.signal);
  }

  /** Retries what may pass. The caller judges the status that is left, and `failure` words a bad one. */
  get(path: string): Promise<Answer> {
    return this.limit(async () => {
      for (let retries = 0; ; retries++) {
        const answer = await this.authorised(path).catch((error: unknown) => {
          if (retries < RETRIES && DROPPED_CONNECTION.has(codeOf(error) ?? "")) return undefined;
          throw error instanceof RunError ? error : this.unreachable(error);
        });
        const wait = secondsToWait(answer?.retryAfter, retries);
        const mayPass = !answer || answer.status === 429 || answer.status >= 500;
        if (answer && (!mayPass || retries === RETRIES || wait > LONGEST_WAIT_SECONDS)) return answer;
        await sleep(wait * 1000, undefined, { signal: this.closing.signal });
      }
    });
  }

  /** The body of a good answer. */
  bodyOf(answer: Answer, path: string): JsonObject {
    if (answer.status === 200 && answer.body) return answer.body;
    throw this.failure(answer, path);
  }

  failure({ status, body }: Answer, path: string): RunError {
    const message = getString(body, "message")
      ?.replace(/\p{Cc}+/gu, " ")
      .slice(0, 300);
    const said = `${this.server.origin} answered ${status} to GET ${path.split("?")[0] ?? ""}${message ? ` (${message})` : ""}`;
    if (status === 429 || status >= 500) return new ServerFault(`${said}; try again when the cluster is well`);
    if (status === 403) return new RunError(`${said}; check that the kubeconfig has credentials for this cluster`);
    const oddity =
      status === 200
        ? ", but not as an API server would"
        : status >= 300 && status < 400
          ? ", a redirect that credentials must not follow"
          : "";
    return new RunError(`${said}${oddity}; check the server's address in the kubeconfig`);
  }

  close(): void {
    this.closing.abort();
    for (const login of this.logins) login.then(({ agent }) => agent.destroy()).catch(() => undefined);
  }

  private logIn(): Promise<Credentials> {
    const login = logIn(
      { ...this.context, cluster: { ...this.context.cluster, server: this.server.href } },
      this.seconds,
    );
    this.logins.push(login);
    return login;
  }

  private async authorised(path: string, mayRenew = true): Promise<Answer> {
    const login = this.logins.at(-1) ?? this.logIn();
    const answer = await this.send(path, await login);
    if (answer.status !== 401) {
      this.wasAccepted = true;
      return answer;
    }
    if (!mayRenew || !this.wasAccepted) {
      throw new RunError(`${this.server.origin} refused the credentials (401); log in again, or renew the token`);
    }
    if (login === this.logins.at(-1)) await this.logIn();
    return this.authorised(path, false);
  }

  private async send(path: string, credentials: Credentials): Promise<Answer> {
    const timeout = AbortSignal.timeout(Math.ceil(this.seconds * 1000));
    const options = {
      ...credentials,
      path: this.server.pathname.replace(/\/$/, "") + path,
      headers: {
        ...credentials.headers,
        accept: "application/json",
        "accept-encoding": "gzip",
        "user-agent": this.userAgent,
      },
      signal: AbortSignal.any([timeout, this.closing.signal]),
    };
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        (this.server.protocol === "http:" ? httpGet : httpsGet)(this.server, options, resolve).on("error", reject);
      });
      const { statusCode = 0, headers } = response;
      const body = parseBody(await buffer(response), headers["content-encoding"]);
      return { status: statusCode, body, retryAfter: headers["retry-after"] };
    } catch (error) {
      if (!timeout.aborted) throw error;
      throw new RunError(
        `${this.server.origin} did not answer in ${this.seconds} s; check the network, or raise --request-timeout`,
      );
    }
  }

  private unreachable(error: unknown): RunError {
    const cause = messageOf(error).split("\n")[0] || codeOf(error);
    const cure = /CERT|SSL|TLS|SIGNATURE/.test(codeOf(error) ?? "")
      ? "the certificates"
      : "the network, and the address";
    return new RunError(
      `${this.server.origin} cannot be reached (${cause ?? "no answer"}); check ${cure} in the kubeconfig`,
    );
  }
}
