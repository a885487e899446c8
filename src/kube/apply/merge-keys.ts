import { isObject, type Json, type Path } from "../../base/json.js";
import { isBuiltIn } from "../groups.js";
import type { KubeObject } from "../object.js";

/** The lists of built-in kinds that are merged item by item, and the fields that identify an item. */
const KEYS_BY_LIST = new Map<string | number | undefined, readonly string[]>([
  ...[
    "containers",
    "initContainers",
    "ephemeralContainers",
    "env",
    "volumes",
    "imagePullSecrets",
    "schedulingGates",
    "resourceClaims",
    "secrets",
    "webhooks",
    "matchConditions",
    "variables",
  ].map((list) => [list, ["name"]] as const),
  ["volumeMounts", ["mountPath"]],
  ["volumeDevices", ["devicePath"]],
  ["hostAliases", ["ip"]],
  ["topologySpreadConstraints", ["topologyKey", "whenUnsatisfiable"]],
]);

/** The maps of built-in kinds that server-side apply replaces whole. */
const ATOMIC_MAP = /^(selector|\w+Selector|roleRef|dataSource|(secret|configMap)KeyRef|(resourceF|f)ieldRef)$/;

/** The fields that identify an item of a list. None for a set of scalars, and undefined for an atomic list. */
export function knownMergeKeys(object: KubeObject, path: Path): readonly string[] | undefined {
  const list = path.at(-1);
  if (path.length === 2 && path[0] === "metadata") return list === "ownerReferences" ? ["uid"] : [];
  // Custom resources get no strategic merge: client-side apply replaces each of their lists.
  if (!isBuiltIn(object)) return undefined;
  if (list !== "ports") return KEYS_BY_LIST.get(list);
  if (object.kind === "Service") return ["port", "protocol"];
  return /containers$/i.test(String(path.at(-3))) ? ["containerPort", "protocol"] : undefined;
}

export function isKnownAtomicMap(object: KubeObject, path: Path): boolean {
  return ATOMIC_MAP.test(String(path.at(-1))) && !path.includes("metadata") && isBuiltIn(object);
}

/** The position of each item by its identity. Undefined where two items share one. */
export function indexItems(list: Json | undefined, keys: readonly string[]): Map<string, number> | undefined {
  const items = Array.isArray(list) ? list : [];
  const identify = (item: Json): string =>
    JSON.stringify(
      isObject(item) && keys.length > 0 ? keys.map((key) => item[key] ?? (key === "protocol" ? "TCP" : null)) : item,
    );
  const index = new Map(items.map((item, position) => [identify(item), position]));
  return index.size === items.length ? index : undefined;
}
