import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { onExit } from "signal-exit";
import { codeOf, messageOf } from "../base/errors.js";
import { programEnvironment } from "../base/program-environment.js";
import { proxyFor } from "../base/proxy.js";
import { tryGit } from "../git/run.js";
import { checkedAddresses } from "./address.js";
import { gitLogin } from "./credentials.js";
import { download, FETCH_LIMITS, isConfidential } from "./http.js";
import { Missing, type Download } from "./outcome.js";
import { highestWithin, isRange } from "./versions.js";

const COMMIT = /^[0-9a-f]{40}$/;

/** The ref that a revision means, among `git show-ref`'s lines. Undefined for a commit. */
function refFor(revision: string, listing: string): string | undefined {
  const refs = listing.split("\n").flatMap((line) => line.split(/\s/)[1]?.replace(/\^\{\}$/, "") ?? []);
  const named = ["", "refs/tags/", "refs/heads/", "refs/remotes/origin/"]
    .map((prefix) => prefix + revision)
    .find((ref) => refs.includes(ref));
  if (named !== undefined || /^[0-9a-f]{7,40}$/.test(revision)) return named;
  const tags = refs.flatMap((ref) => /^refs\/tags\/(.*)/.exec(ref)?.[1] ?? []);
  const tag = isRange(revision) ? highestWithin(revision, tags) : undefined;
  if (tag === undefined) throw new Missing(`it has no branch or tag ${revision}`);
  return `refs/tags/${tag}`;
}

/** The commit that a revision means in a clone. A clone may be shallow or stale, so nothing is ever Missing. */
export function commitInClone(folder: string, revision = "HEAD"): string | undefined {
  try {
    const ref = refFor(revision, tryGit(folder, "show-ref", "--head").output) ?? revision;
    const { ok, output } = tryGit(folder, "rev-parse", "--verify", "--quiet", `${ref}^{commit}`);
    return ok ? output.trim() : undefined;
  } catch (error) {
    if (error instanceof Missing) return undefined;
    throw error;
  }
}

/** We follow the redirects and check the addresses. Git is then held to what we found. */
async function settingsFor(address: string, withCredentials: boolean): Promise<{ url: string; settings: string[][] }> {
  const first = new URL(`${address.replace(/\/+$/, "")}/info/refs?service=git-upload-pack`);
  const authorization = withCredentials && isConfidential(first) ? gitLogin(new URL(address)) : undefined;
  const { url } = await download(first, { authorization, headers: { "git-protocol": "version=2" } });
  const proxy = proxyFor(url);
  const addresses = (await checkedAddresses(url, proxy !== undefined)).map(({ address: ip, family }) =>
    family === 6 ? `[${ip}]` : ip,
  );
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  return {
    url: url.href.replace(/\/info\/refs\b.*/, ""),
    settings: [
      ["http.followRedirects", "false"],
      ["http.proxy", proxy ?? ""],
      ["http.lowSpeedLimit", "1"],
      ["http.lowSpeedTime", String(FETCH_LIMITS.idleSeconds)],
      ...(proxy === undefined ? [["http.curloptResolve", `${url.hostname}:${port}:${addresses.join()}`]] : []),
      ...(authorization && url.origin === first.origin
        ? [["http.extraHeader", `Authorization: ${authorization}`]]
        : []),
    ],
  };
}

function gitIn(folder: string, settings: string[][]): (...args: string[]) => Promise<Buffer> {
  const { GIT_SSL_CAINFO, SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const env: NodeJS.ProcessEnv = {
    ...programEnvironment(folder),
    // Away from .netrc.
    HOME: folder,
    GIT_SSL_CAINFO: GIT_SSL_CAINFO ?? SSL_CERT_FILE,
    NODE_EXTRA_CA_CERTS,
    GIT_CONFIG_COUNT: String(settings.length),
  };
  settings.forEach(([key, value], index) =>
    Object.assign(env, { [`GIT_CONFIG_KEY_${index}`]: key, [`GIT_CONFIG_VALUE_${index}`]: value }),
  );
  const signal = AbortSignal.timeout(FETCH_LIMITS.seconds * 1000);
  const options = { cwd: folder, env, signal, encoding: "buffer", maxBuffer: FETCH_LIMITS.bytes } as const;
  return (...args) =>
    promisify(execFile)("git", args, options).then(
      ({ stdout }) => stdout,
      (error: unknown) => {
        if (signal.aborted) throw new Error(`it took more than ${FETCH_LIMITS.seconds} s`);
        if (codeOf(error)?.includes("MAXBUFFER")) throw new Error(`it is larger than ${FETCH_LIMITS.bytes >> 20} MiB`);
        throw new Error(messageOf(error).trim().split("\n").at(-1));
      },
    );
}

/** One commit of a repository on a server, as a tar archive. */
export async function pullCommit(
  address: string,
  revision: string | undefined,
  withCredentials: boolean,
): Promise<Download> {
  const { url, settings } = await settingsFor(address, withCredentials);
  const folder = mkdtempSync(join(tmpdir(), "lint-manifests-"));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const stopWatching = onExit(remove);
  try {
    const run = gitIn(folder, settings);
    await run("init", "--bare", "--quiet");
    // Appliers check the files out, and so pay these attributes no heed.
    writeFileSync(join(folder, "info/attributes"), "* -export-ignore -export-subst\n");
    const wanted = revision ?? "HEAD";
    const isComplete = COMMIT.test(wanted) || wanted === "HEAD" || wanted.startsWith("refs/");
    const ref = isComplete ? wanted : refFor(wanted, String(await run("ls-remote", "--heads", "--tags", "--", url)));
    // A server cannot be asked for an abbreviated commit.
    await run(
      "fetch",
      "--quiet",
      ...(ref ? ["--no-tags", "--depth=1"] : []),
      "--",
      url,
      ref?.replace(/:.*/s, "") ?? "+refs/heads/*:refs/heads/*",
    );
    const commit = String(await run("rev-parse", "--verify", `${ref ? "FETCH_HEAD" : wanted}^{commit}`)).trim();
    return {
      bytes: await run("archive", "--format=tar.gz", commit),
      isPinned: commit.startsWith(wanted) || (ref === `refs/tags/${wanted}` && /\d+\.\d+\.\d+/.test(wanted)),
      revision: commit,
    };
  } finally {
    remove();
    stopWatching();
  }
}
