import { getOrAdd } from "../base/collections.js";
import { Pending } from "../base/pending.js";
import type { KubeObject } from "../kube/object.js";
import { FORBIDDEN, isPathSegment, type Api, type Resource } from "./api.js";
import { ObjectIndex } from "./object-index.js";
import { CLUSTER_WIDE } from "./unknowns.js";

// Both count over the whole run, so that a check which asks for one thing after another is bounded too.
const MOST_NAMES_TO_GET = 4;
const MOST_NAMESPACES_TO_VISIT = 4;

/** What is known, and wanted, of one namespace or of the whole cluster. */
class Scope {
  listed: ObjectIndex | typeof FORBIDDEN | undefined;
  wantsList = false;
  mayGet = true;
  readonly named = new Map<string, KubeObject | undefined>();
  readonly wantedNames = new Set<string>();

  constructor(readonly name: string) {}
}

/**
 * The objects of one resource. Lookups note what they lack and throw Pending. Its `load` then fetches all that was
 * noted, with a number of requests that does not grow with the number of objects.
 */
export class Collection {
  private readonly everywhere = new Scope(CLUSTER_WIDE);
  private readonly namespaces = new Map<string, Scope>();
  private loading: Promise<void> = Promise.resolve();
  private readonly load = (): Promise<void> => (this.loading = this.loading.then(() => this.fetchWanted()));

  constructor(
    private readonly api: Api,
    private readonly resource: Resource,
    private readonly onProgress: ((activity: string) => void) | undefined,
  ) {}

  /** Undefined where no object can be. */
  private scopeOf(namespace: string | undefined): Scope | undefined {
    if (!this.resource.listable) return undefined;
    if (namespace === undefined || !this.resource.namespaced) return this.everywhere;
    if (namespace === CLUSTER_WIDE || !isPathSegment(namespace)) return undefined;
    return getOrAdd(this.namespaces, namespace, () => new Scope(namespace));
  }

  private indexFor(scope: Scope): ObjectIndex | undefined {
    return [scope.listed, this.everywhere.listed].find((listed) => listed instanceof ObjectIndex);
  }

  get(namespace: string | undefined, name: string): KubeObject | undefined | typeof FORBIDDEN {
    const scope = this.resource.namespaced && namespace === undefined ? undefined : this.scopeOf(namespace);
    if (!scope || !isPathSegment(name)) return undefined;
    if (scope.named.has(name)) return scope.named.get(name);
    const index = this.indexFor(scope);
    if (index) return index.get(namespace, name);
    if (scope.listed === FORBIDDEN && !scope.mayGet) return FORBIDDEN;
    scope.wantedNames.add(name);
    throw new Pending(this.load);
  }

  list(namespace: string | undefined): readonly KubeObject[] | typeof FORBIDDEN {
    const scope = this.scopeOf(namespace);
    if (!scope) return [];
    const index = this.indexFor(scope);
    if (index) return index.list(namespace);
    if (scope.listed === FORBIDDEN) return FORBIDDEN;
    scope.wantsList = true;
    throw new Pending(this.load);
  }

  private async fetchWanted(): Promise<void> {
    const { everywhere, namespaces } = this;
    if (namespaces.size > MOST_NAMESPACES_TO_VISIT) everywhere.wantsList = true;
    await this.fetchIn(everywhere);
    await Promise.all([...namespaces.values()].map((scope) => this.fetchIn(scope)));
  }

  private async fetchIn(scope: Scope): Promise<void> {
    const names = [...scope.wantedNames];
    scope.wantedNames.clear();
    const isMany = scope.named.size + names.length > MOST_NAMES_TO_GET;
    if (scope.wantsList || isMany) await this.fetchList(scope);
    if (this.indexFor(scope)) return;
    // A role may grant one verb and not the other. One name finds that out, before all the others are asked for.
    for (const batch of isMany ? [names.slice(0, 1), names.slice(1)] : [names]) {
      if (scope.mayGet) await Promise.all(batch.map((name) => this.fetchNamed(scope, name)));
    }
    if (!scope.mayGet) await this.fetchList(scope);
  }

  private async fetchList(scope: Scope): Promise<void> {
    if (scope.listed || this.indexFor(scope)) return;
    this.onProgress?.(`Listing ${this.resource.plural}`);
    const objects = await this.api.list(this.resource, scope.name);
    scope.listed = objects === FORBIDDEN ? FORBIDDEN : new ObjectIndex(objects);
  }

  private async fetchNamed(scope: Scope, name: string): Promise<void> {
    const object = await this.api.get(this.resource, scope.name, name);
    if (object === FORBIDDEN) scope.mayGet = false;
    else scope.named.set(name, object);
  }
}
