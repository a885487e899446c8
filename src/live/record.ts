import { compareText } from "../base/collections.js";
import { isObject, type Json, type JsonObject } from "../base/json.js";
import { keyOf, type KubeObject } from "../kube/object.js";
import { FORBIDDEN, type Api, type Resource } from "./api.js";
import { ServerFault } from "./connection.js";
import type { RecordedKind } from "./snapshot-format.js";
import { CLUSTER_WIDE } from "./unknowns.js";

export interface Reach {
  /** Read only these namespaces. */
  only: readonly string[] | undefined;
  /** The namespaces to try one by one, where the cluster-wide list is forbidden. */
  fallback(): Promise<readonly string[]>;
}

type Listed = [scope: string, objects: KubeObject[] | typeof FORBIDDEN];

const listIn = (api: Api, resource: Resource, scopes: readonly string[]): Promise<Listed[]> =>
  Promise.all(scopes.map(async (scope): Promise<Listed> => [scope, await api.list(resource, scope)]));

const objectsIn = (lists: Listed[]): KubeObject[] =>
  lists
    .flatMap(([, objects]) => (objects === FORBIDDEN ? [] : objects))
    .sort((a, b) => compareText(keyOf(a), keyOf(b)));

/** Reads one kind at every version that is served, since a change may move to any of them. */
export async function recordKind(
  api: Api,
  versions: readonly Resource[],
  reach: Reach,
  warn: (text: string) => void,
): Promise<RecordedKind> {
  const [preferred, ...others] = versions.filter(({ listable }) => listable);
  if (!preferred) return { objects: {} };
  const only = preferred.namespaced ? reach.only : undefined;
  const lists = await listIn(api, preferred, only ?? [CLUSTER_WIDE]);
  if (!only && preferred.namespaced && lists[0]?.[1] === FORBIDDEN) {
    lists.push(...(await listIn(api, preferred, await reach.fallback())));
  }
  const read = lists.flatMap(([scope, objects]) => (objects === FORBIDDEN ? [] : scope));
  const forbidden = lists.flatMap(([scope, objects]) => (objects === FORBIDDEN ? scope : []));
  const objects = { [preferred.apiVersion]: objectsIn(lists) };
  for (const resource of objects[preferred.apiVersion]?.length ? others : []) {
    try {
      objects[resource.apiVersion] = objectsIn(await listIn(api, resource, read));
    } catch (error) {
      // A broken conversion webhook spoils only the versions that need it.
      if (!(error instanceof ServerFault)) throw error;
      warn(`${resource.kind} is not recorded as ${resource.apiVersion}: ${error.message}`);
    }
  }
  return {
    namespaces: read.includes(CLUSTER_WIDE) ? undefined : read,
    forbidden: forbidden.length > 0 ? forbidden : undefined,
    objects,
  };
}

/** Keys under which a schema holds data, and keys under which it holds schemas by name. */
const DATA = new Set(["default", "enum", "example"]);
const NAMED_SCHEMAS = new Set(["properties", "schemas"]);

/** Descriptions are most of an OpenAPI document, and no rule reads them. */
export function withoutDescriptions(schema: JsonObject, holdsNames = false): JsonObject {
  const strip = (value: Json, names: boolean): Json =>
    Array.isArray(value)
      ? value.map((item) => strip(item, false))
      : isObject(value)
        ? withoutDescriptions(value, names)
        : value;
  return Object.fromEntries(
    Object.entries(schema).flatMap(([key, value]) => {
      if (value === undefined || (!holdsNames && key === "description")) return [];
      return [[key, !holdsNames && DATA.has(key) ? value : strip(value, !holdsNames && NAMED_SCHEMAS.has(key))]];
    }),
  );
}
