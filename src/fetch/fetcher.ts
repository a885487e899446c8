import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import pLimit from "p-limit";
import { Cache } from "../base/cache.js";
import { getOrAdd } from "../base/collections.js";
import { digest } from "../base/digest.js";
import { codeOf, messageOf } from "../base/errors.js";
import { Tree } from "../git/tree.js";
import { isUnresolved } from "../kube/unresolved.js";
import { Access, type Route } from "./access.js";
import type { FetchOptions, Trust } from "./options.js";
import { hasStatus, Missing, type Download, type Fetched, type Unfetched } from "./outcome.js";
import type * as Protocols from "./protocols.js";
import {
  describeChart,
  describeTree,
  isArtifact,
  shown,
  type ArtifactReference,
  type RemoteChart,
  type TreeSource,
} from "./source.js";
import { Store, type Stored } from "./store.js";

const AT_ONCE = 8;
const protocols = (): Promise<typeof Protocols> => import("./protocols.js");

/** One thing to fetch. */
interface Wanted {
  /** For people. */
  what: string;
  address: string;
  /** The part of the address that a manifest names. */
  source?: string;
  /** The caller has named it, so it needs no permission. */
  isCallers?: boolean;
  /** All that decides the content. */
  key: string;
}

const wantedChart = (chart: RemoteChart): Wanted => ({
  what: describeChart(chart),
  address: chart.repository.startsWith("oci:")
    ? `${chart.repository.replace(/\/+$/, "")}/${chart.name}`
    : chart.repository,
  source: chart.repository,
  key: digest(chart),
});

const wantedTree = (source: TreeSource): Wanted => ({
  what: describeTree(source),
  address: source.url,
  key: digest(source),
});

function unfetched({ what, key }: Wanted, error: unknown, route: Route): Unfetched {
  const cause = shown(messageOf(error) || (codeOf(error) ?? "")).slice(0, 200);
  // A folder may simply be behind.
  if (error instanceof Missing && route.folder === undefined)
    return {
      reason: `${what} does not exist: ${cause}`,
      remedy: "name a version that the source has published",
      key,
      isMissing: true,
    };
  const remedy = hasStatus(error, 401, 403, 404)
    ? "check the address; for a private source that base names, log in and pass --remote-credentials"
    : "run again once the source answers, or pass --mirror";
  return { reason: `${what} could not be fetched: ${cause}`, remedy, key, passing: true };
}

/** Brings remote charts, trees and files, each at most once in a run. No method rejects for a source's fault. */
export class Fetcher {
  private readonly access: Access;
  private readonly store: Store;
  private readonly limit = pLimit(AT_ONCE);
  private readonly results = new Map<string, Promise<Fetched<unknown>>>();
  private readonly repositories = new Map<string, Protocols.ChartRepository>();

  constructor(
    private readonly options: FetchOptions,
    private readonly trust: Trust,
  ) {
    this.access = new Access(options, trust);
    this.store = new Store(new Cache(options.cache !== false, "sources"));
  }

  /** False where no address at all may be fetched. */
  get isOn(): boolean {
    return this.access.allowsAny;
  }

  private routeOf({ what, address, source, key, isCallers }: Wanted): Route | Unfetched {
    const route = this.access.route(address, source, isCallers);
    return "reason" in route ? { ...route, reason: `${what} ${route.reason}`, key } : route;
  }

  /** Why a source will not even be tried, if that is so. The reason lacks its subject. */
  refusalOf(source: RemoteChart | TreeSource): Pick<Unfetched, "reason" | "remedy"> | undefined {
    const { address, source: named } = "repository" in source ? wantedChart(source) : wantedTree(source);
    const route = this.access.route(address, named);
    return "reason" in route ? route : undefined;
  }

  private once<T>(wanted: Wanted, obtain: (route: Route) => Promise<Fetched<T>>): Promise<Fetched<T>> {
    const route = this.routeOf(wanted);
    if ("reason" in route) return Promise.resolve({ gap: route });
    return getOrAdd(this.results, wanted.key, () =>
      obtain(route).catch((error: unknown) => ({ gap: unfetched(wanted, error, route) })),
    ) as Promise<Fetched<T>>;
  }

  /** The route is part of the request, so what credentials brought is not handed to a run without them. */
  private async stored(
    wanted: Wanted,
    route: Route,
    pull: (tools: typeof Protocols) => Promise<Download>,
  ): Promise<Stored> {
    const request = digest([wanted.key, route]);
    const known = route.folder === undefined ? this.store.read(request) : undefined;
    if (known && (known.isPinned || this.options.offline)) return known;
    if (this.options.offline && route.folder === undefined)
      throw new Error("it is not in the cache, and --offline is set");
    return this.limit(async () => {
      this.options.onProgress?.(`fetching ${wanted.what}`);
      return this.store.write(request, await pull(await protocols()));
    });
  }

  private async pullChart(chart: RemoteChart, route: Route, tools: typeof Protocols): Promise<Download> {
    const fromRegistry = (url: string, reference: ArtifactReference, withCredentials: boolean): Promise<Download> =>
      new tools.Registry(url, withCredentials, chart.insecure === true).pull(reference, tools.CHART_LAYER);
    if (chart.repository.startsWith("oci:")) {
      if (route.folder === undefined)
        return fromRegistry(route.url, { ...chart, version: chart.version || "*" }, route.withCredentials);
      route = { ...route, folder: dirname(route.folder) };
    }
    const mirrored = (url: string): Route | undefined => {
      const found = this.access.route(url);
      return "isMirrored" in found && found.isMirrored ? found : undefined;
    };
    const offline = this.options.offline === true;
    const pulled = await getOrAdd(
      this.repositories,
      digest(route),
      () => new tools.ChartRepository(route, mirrored, offline),
    ).pull(chart);
    if (typeof pulled !== "string") return pulled;
    const [, url = "", version] = /^(.*):([^/:]+)$/.exec(pulled) ?? [];
    return { ...(await fromRegistry(mirrored(url)?.url ?? url, { version }, false)), isPinned: false };
  }

  /** A chart's archive. */
  chart(chart: RemoteChart): Promise<Fetched<Download>> {
    const wanted = wantedChart(chart);
    return this.once(wanted, async (route) => {
      if (isUnresolved(chart.version) || isUnresolved(chart.name)) throw new Error("it holds a variable");
      const value = await this.stored(wanted, route, (tools) => this.pullChart(chart, route, tools));
      return { value, id: value.digest };
    });
  }

  private async inClone(folder: string, revision: string | undefined): Promise<Fetched<Tree> | undefined> {
    const { commitInClone, treeOfCommit } = await protocols();
    const commit = commitInClone(folder, revision);
    if (commit === undefined) return undefined;
    const read = async (): Promise<Fetched<Tree>> => ({ value: await treeOfCommit(folder, commit), id: commit });
    return getOrAdd(this.results, commit, read) as Promise<Fetched<Tree>>;
  }

  async tree(source: TreeSource): Promise<Fetched<Tree>> {
    const own = !isArtifact(source) && source.isOwn && (await this.inClone(this.trust.root, source.revision));
    if (own) return own;
    const wanted = wantedTree(source);
    return this.once(wanted, async (route) => {
      if (isUnresolved(wanted.what)) throw new Error("it holds a variable");
      if (route.folder !== undefined) {
        const found = isArtifact(source) ? undefined : await this.inClone(route.folder, source.revision);
        if (!found) throw new Error("its mirror is no clone with that revision");
        return found;
      }
      const { url, withCredentials } = route;
      const { bytes, digest: id } = await this.stored(wanted, route, ({ Registry, pullCommit }) =>
        isArtifact(source)
          ? new Registry(url, withCredentials, source.insecure === true).pull(source)
          : pullCommit(url, source.revision, withCredentials),
      );
      return { value: await (await protocols()).treeOfArchive(bytes), id };
    });
  }

  /** One file at a URL. No credentials go with it, as none do from Kustomize or kubeconform. */
  file(address: string, isCallers = false): Promise<Fetched<Buffer>> {
    const wanted = { what: shown(address), address, key: digest(address), isCallers };
    return this.once(wanted, async (route) => {
      const { bytes, digest: id } = await this.stored(wanted, route, async ({ download }) => {
        if (route.folder !== undefined) return { bytes: await readFile(route.folder), isPinned: false };
        const { body } = await download(new URL(route.url)).catch((error: unknown) => {
          throw hasStatus(error, 404) ? new Missing(error.message) : error;
        });
        return { bytes: body, isPinned: /[/@-](v?\d+\.\d+\.\d+|[0-9a-f]{40})\b/.test(new URL(route.url).pathname) };
      });
      return { value: bytes, id };
    });
  }
}
