import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Cache } from "../base/cache.js";
import { digest } from "../base/digest.js";
import type { Program } from "../base/programs.js";
import type { Sandbox } from "../base/sandbox.js";
import type { KubeObject } from "../kube/object.js";
import { parseObjects } from "../manifest/objects.js";

export interface RemoteChart {
  /** An HTTP chart repository, or an `oci://` prefix. */
  repository: string;
  name: string;
  version: string | undefined;
}

export interface FetchContext {
  sandbox: Sandbox;
  cache: Cache;
  allowRemote: boolean;
}

/** Why a source was not fetched. */
export interface Unfetched {
  reason: string;
  /** Differs where the source does. */
  key: string;
  /** Another run may do better, as after a network fault. */
  passing?: boolean;
}

export type Fetched<T> = { value: T; gap?: undefined } | { value?: undefined; gap: Unfetched };

const PINNED = /(^|[=/@-])(v?\d+\.\d+\.\d+|[0-9a-f]{40})/;

/** What may move, such as a branch or a version range, is fetched again each day. */
export function freshness(reference: string | undefined): string {
  const isPinned = reference !== undefined && PINNED.test(reference) && !/[*^~<> ]/.test(reference);
  return isPinned ? "" : new Date().toISOString().slice(0, 10);
}

/** Hides a password or token in a URL. */
const shown = (url: string): string => url.replace(/\/\/[^/@]+@/, "//");

function notFetched(what: string): Unfetched {
  return { reason: `${shown(what)} is remote; pass --allow-remote to fetch it`, key: what };
}

function failedFetch(what: string, errors: string): Fetched<never> {
  const cause = errors.trim().split("\n").at(-1)?.slice(-200) ?? "";
  return { gap: { reason: shown(`${what} could not be fetched: ${shown(cause)}`), key: what, passing: true } };
}

export const describeChart = ({ repository, name, version }: RemoteChart): string =>
  `chart ${name}${version ? ` ${version}` : ""} from ${repository}`;

/** A chart's archive, in base64. */
export function fetchChart(context: FetchContext, chart: RemoteChart, helm: () => Program): Promise<Fetched<string>> {
  const { repository, name, version } = chart;
  const what = describeChart(chart);
  if (!context.allowRemote) return Promise.resolve({ gap: notFetched(what) });
  if (!/^(https?|oci):\/\//.test(repository) || !/^\w[\w./-]*$/.test(name)) {
    return Promise.resolve({ gap: { reason: `${shown(what)} is not at an HTTP or OCI address`, key: what } });
  }
  const address = repository.startsWith("oci:")
    ? [`${repository.replace(/\/$/, "")}/${name}`]
    : [`--repo=${repository}`, name];
  const pull = (): Promise<Fetched<string>> =>
    context.sandbox.use(shown(what), [], async (workdir) => {
      const { ok, errors } = await workdir.run(helm(), [
        "pull",
        ...(version ? [`--version=${version}`] : []),
        ...address,
      ]);
      const [archive] = readdirSync(workdir.folder);
      return ok && archive
        ? { value: readFileSync(join(workdir.folder, archive), "base64") }
        : failedFetch(what, errors);
    });
  return context.cache.once(digest(["chart", chart, freshness(version)]), pull, ({ gap }) => !gap);
}

/** The objects of a remote Kustomize base or manifest. */
export function fetchBase(
  context: FetchContext,
  url: string,
  kustomize: () => { program: Program; command: string },
): Promise<Fetched<KubeObject[]>> {
  if (!context.allowRemote) return Promise.resolve({ gap: notFetched(url) });
  const { program, command } = kustomize();
  const build = (): Promise<Fetched<KubeObject[]>> =>
    context.sandbox.use(shown(url), [["kustomization.yaml", JSON.stringify({ resources: [url] })]], async (workdir) => {
      // With the default load restrictor, so that what is fetched cannot read this machine's files.
      const { ok, output, errors } = await workdir.run(program, [command, "."]);
      return ok ? { value: parseObjects(output).objects.map(({ object }) => object) } : failedFetch(url, errors);
    });
  return context.cache.once(digest(["base", url, freshness(url), program.identity]), build, ({ gap }) => !gap);
}
