import { getOrAdd } from "../base/collections.js";
import type { JsonObject } from "../base/json.js";
import { lazy, type Lazy } from "../base/pending.js";
import { ABSENT, found, type Listing, type Lookup } from "../kube/lookup.js";
import { splitKind, type GroupKind, type Ref } from "../kube/object.js";
import { FORBIDDEN, type Api, type Kinds, type Resource } from "./api.js";
import { Collection } from "./collection.js";
import type { ClusterContext } from "./kubeconfig.js";
import type { LiveSource } from "./source.js";
import { Gaps, NO_SERVER_VERSION, noSchemas, SECRET, SECRETS_UNREAD, unresolvedIn } from "./unknowns.js";

/** A cluster, read on demand. */
export class Cluster implements LiveSource {
  readonly label: string;
  readonly names: string[];
  readonly defaultNamespace: string | undefined;
  private readonly groups = new Map<string, Lazy<Kinds | undefined>>();
  private readonly schemas = new Map<string, Lazy<JsonObject | undefined>>();
  private readonly collections = new Map<Resource, Collection>();
  private readonly version = lazy(() => this.api.serverVersion());
  private readonly unread = new Gaps();

  constructor(
    private readonly api: Api,
    { name, namespace }: ClusterContext,
    private readonly onProgress?: (activity: string) => void,
  ) {
    this.label = name === undefined ? "this pod's cluster" : `context ${name}`;
    this.names = name === undefined ? [] : [name];
    this.defaultNamespace = namespace;
  }

  private resourcesOf(kind: GroupKind): Lookup<Resource[]> {
    const { group } = splitKind(kind);
    if (!this.api.groups.has(group)) return ABSENT;
    const kinds = getOrAdd(this.groups, group, () => lazy(() => this.api.kindsOf(group))).get();
    if (!kinds) return this.unread.undiscovered(group);
    const resources = kinds.get(kind);
    return resources ? found(resources) : ABSENT;
  }

  private collectionOf(kind: GroupKind, apiVersion: string | undefined): Lookup<Collection> {
    if (kind === SECRET) return SECRETS_UNREAD;
    const served = this.resourcesOf(kind);
    if (served.status !== "found") return served;
    const resource = served.value.find((candidate) => candidate.apiVersion === apiVersion) ?? served.value[0];
    if (!resource) return ABSENT;
    return found(getOrAdd(this.collections, resource, () => new Collection(this.api, resource, this.onProgress)));
  }

  get({ kind, namespace, name }: Ref, apiVersion?: string): Lookup {
    const collection = unresolvedIn(namespace, name) ?? this.collectionOf(kind, apiVersion);
    if (collection.status !== "found") return collection;
    const object = collection.value.get(namespace, name);
    if (object === FORBIDDEN) return this.unread.forbidden(kind);
    return object ? found(object) : ABSENT;
  }

  list(kind: GroupKind, namespace: string | undefined, apiVersion?: string): Listing {
    const collection = unresolvedIn(namespace) ?? this.collectionOf(kind, apiVersion);
    if (collection.status === "unknown") return { items: [], incomplete: collection };
    const items = collection.status === "found" ? collection.value.list(namespace) : [];
    return items === FORBIDDEN ? { items: [], incomplete: this.unread.forbidden(kind) } : { items };
  }

  serverVersion(): Lookup<string> {
    const version = this.version.get();
    return version === undefined ? NO_SERVER_VERSION : found(version);
  }

  servedVersions(kind: GroupKind): Lookup<readonly string[]> {
    const served = this.resourcesOf(kind);
    return served.status === "found" ? found(served.value.map(({ apiVersion }) => apiVersion)) : served;
  }

  openApi(apiVersion: string): Lookup<JsonObject> {
    if (!this.api.serves(apiVersion)) return ABSENT;
    const document = getOrAdd(this.schemas, apiVersion, () => lazy(() => this.api.openApi(apiVersion))).get();
    return document ? found(document) : noSchemas(apiVersion);
  }

  gaps = (): string[] => this.unread.list();
  close = (): void => this.api.close();
}
