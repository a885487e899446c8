import { append, getOrAdd, unique } from "../base/collections.js";
import { getObjects, getString, getStrings, type JsonObject } from "../base/json.js";
import { groupKind, groupOf, isKubeObject, type GroupKind, type KubeObject } from "../kube/object.js";
import type { Answer, Connection } from "./connection.js";
import { CLUSTER_WIDE } from "./unknowns.js";

/** One kind at one apiVersion. */
export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** False for kinds that are never stored, such as TokenReview. */
  listable: boolean;
}

/** A group's kinds, each with its versions. The preferred one comes first. */
export type Kinds = Map<GroupKind, Resource[]>;

export const FORBIDDEN = "forbidden";

const PAGE_SIZE = 10_000;
/** How the server speaks for an aggregated API that is down or closed to us. */
const GROUP_UNAVAILABLE = new Set([403, 404, 503]);

/** Even at the 500 objects to a page that some proxies allow, this is more than any cluster holds of one kind. */
const MAX_PAGES = 2000;

/** A proxy's own 404 says nothing about the object. */
const isNotFound = ({ status, body }: Answer): boolean => status === 404 && body?.kind === "Status";

const rootOf = (apiVersion: string): string => `/${groupOf(apiVersion) === "" ? "api" : "apis"}/${apiVersion}`;

/** No object has any other name. The server decodes an escaped slash, so one could lead to another resource. */
export function isPathSegment(name: string): boolean {
  return !/^\.{0,2}$|[/%\p{Cs}]/u.test(name);
}

function pathOf({ apiVersion, plural }: Resource, scope: string): string {
  if (apiVersion === "v1" && plural === "secrets") throw new Error("Secrets must never be requested");
  return `${rootOf(apiVersion)}${scope === CLUSTER_WIDE ? "" : `/namespaces/${encodeURIComponent(scope)}`}/${plural}`;
}

/** The reads that we make of the Kubernetes API. A `scope` is a namespace, or CLUSTER_WIDE. */
export class Api {
  private readonly kindsByGroup = new Map<string, Promise<Kinds | undefined>>();

  private constructor(
    private readonly connection: Connection,
    /** Each group's apiVersions. */
    readonly groups: ReadonlyMap<string, readonly string[]>,
  ) {}

  /** Makes the first request, so that a cluster that cannot be read fails the run even if no rule needs it. */
  static async open(connection: Connection): Promise<Api> {
    try {
      const answer = await connection.get("/apis");
      if (getObjects(connection.bodyOf(answer, "/apis"), "groups").length === 0)
        throw connection.failure(answer, "/apis");
      const groups = getObjects(answer.body, "groups").map((group): [string, string[]] => {
        const versions = [...getObjects([group.preferredVersion ?? null], ""), ...getObjects(group, "versions")];
        return [
          getString(group, "name") ?? "",
          unique(versions.flatMap((version) => getString(version, "groupVersion") ?? [])),
        ];
      });
      return new Api(connection, new Map([...groups, ["", ["v1"]]]));
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** Undefined where the server answers with one of the `tolerated` statuses. */
  private async read(path: string, tolerated: ReadonlySet<number>): Promise<JsonObject | undefined> {
    const answer = await this.connection.get(path);
    return tolerated.has(answer.status) ? undefined : this.connection.bodyOf(answer, path);
  }

  async serverVersion(): Promise<string | undefined> {
    return getString(await this.read("/version", GROUP_UNAVAILABLE), "gitVersion");
  }

  /** Undefined where the group does not answer. */
  kindsOf(group: string): Promise<Kinds | undefined> {
    return getOrAdd(this.kindsByGroup, group, async () => {
      const apiVersions = this.groups.get(group) ?? [];
      const tolerated = group === "" ? new Set<number>() : GROUP_UNAVAILABLE;
      const lists = await Promise.all(apiVersions.map((apiVersion) => this.read(rootOf(apiVersion), tolerated)));
      // A served version always has resources, so an empty reply is no proof that a kind is absent.
      if (lists.some((list) => getObjects(list, "resources").length === 0)) return undefined;
      const kinds: Kinds = new Map();
      apiVersions.forEach((apiVersion, index) => {
        for (const resource of getObjects(lists[index], "resources")) {
          const [plural = "", kind = ""] = [getString(resource, "name"), getString(resource, "kind")];
          const [namespaced, listable] = [resource.namespaced === true, getStrings(resource, "verbs").includes("list")];
          if (isPathSegment(plural))
            append(kinds, groupKind(group, kind), { apiVersion, kind, plural, namespaced, listable });
        }
      });
      return kinds;
    });
  }

  serves(apiVersion: string): boolean {
    return this.groups.get(groupOf(apiVersion))?.includes(apiVersion) === true;
  }

  /** The schemas of a served apiVersion, if the server publishes them. */
  async openApi(apiVersion: string): Promise<JsonObject | undefined> {
    const document = await this.read(`/openapi/v3${rootOf(apiVersion)}`, GROUP_UNAVAILABLE);
    return document && { ...document, paths: undefined };
  }

  async get(resource: Resource, scope: string, name: string): Promise<KubeObject | undefined | typeof FORBIDDEN> {
    const path = `${pathOf(resource, scope)}/${encodeURIComponent(name)}`;
    const answer = await this.connection.get(path);
    if (answer.status === 403) return FORBIDDEN;
    if (isNotFound(answer)) return undefined;
    const object = this.connection.bodyOf(answer, path);
    if (!isKubeObject(object)) throw this.connection.failure(answer, path);
    return object;
  }

  async list(resource: Resource, scope: string, paged = true): Promise<KubeObject[] | typeof FORBIDDEN> {
    const { apiVersion, kind } = resource;
    const path = pathOf(resource, scope);
    const pages: JsonObject[][] = [];
    const tokens = new Set<string>();
    for (let token = ""; ;) {
      const query = paged ? `?limit=${PAGE_SIZE}${token && `&continue=${encodeURIComponent(token)}`}` : "";
      const answer = await this.connection.get(path + query);
      if (answer.status === 403) return FORBIDDEN;
      if (isNotFound(answer) && token === "") return [];
      // The token has expired. One unpaged list cannot expire, and is still a consistent view.
      if (answer.status === 410 && paged) return this.list(resource, scope, false);
      const page = this.connection.bodyOf(answer, path);
      token = getString(page, "metadata.continue") ?? "";
      if (page.items === undefined || tokens.has(token) || pages.length >= MAX_PAGES)
        throw this.connection.failure(answer, path);
      tokens.add(token);
      pages.push(getObjects(page, "items"));
      // The items of a built-in kind's list leave out their type.
      if (token === "")
        return pages
          .flat()
          .map((item) => ({ apiVersion, kind, ...item }))
          .filter(isKubeObject);
    }
  }

  close(): void {
    this.connection.close();
  }
}
