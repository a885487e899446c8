import {
  equal,
  get,
  getObject,
  getObjects,
  getString,
  isObject,
  parseJson,
  toPath,
  type Json,
  type JsonObject,
  type PathLike,
} from "../../base/json.js";
import { annotation, type KubeObject } from "../object.js";
import { LAST_APPLIED } from "../secrets/redact.js";
import type { Applier, ApplyMode } from "./applier.js";

/** One entry of `metadata.managedFields`, or the part of it that lies at some path. */
export interface Manager {
  name: string;
  /** `Apply` for server-side apply, `Update` for every other write. */
  operation: string;
  subresource: string | undefined;
  time: string | undefined;
  /** A FieldsV1 tree: `f:<field>`, `k:<keys of a list item>`, `v:<member of a set>` and `.` for the node itself. */
  fields: JsonObject;
}

/** Empty where the object was read without managedFields, which leaves ownership unknown. */
export function managersOf(object: KubeObject): Manager[] {
  return getObjects(object, "metadata.managedFields").map((entry) => ({
    name: getString(entry, "manager") ?? "",
    operation: getString(entry, "operation") ?? "",
    subresource: getString(entry, "subresource"),
    time: getString(entry, "time"),
    fields: getObject(entry, "fieldsV1") ?? {},
  }));
}

/** The items that a manager holds in a list merged by key. A list that is owned whole has none. */
export function keyedItems(fields: JsonObject): { key: JsonObject; fields: JsonObject }[] {
  return Object.entries(fields).flatMap(([member, inner]) => {
    const key = member.startsWith("k:") ? parseJson(member.slice(2)) : undefined;
    return isObject(key) && isObject(inner) ? [{ key, fields: inner }] : [];
  });
}

function fieldsOfItem(fields: JsonObject, item: Json | undefined): JsonObject | undefined {
  if (!isObject(item)) return getObject(fields, [`v:${JSON.stringify(item)}`]);
  return keyedItems(fields).find(({ key }) => Object.keys(key).every((name) => equal(key[name], item[name])))?.fields;
}

/** Whether these managers hold a map or list as one value, rather than part by part. */
export function ownedWhole(managers: readonly Manager[]): boolean {
  return managers.length > 0 && managers.every(({ fields }) => Object.keys(fields).length === 0);
}

/** Narrows the managers of a map or list to those of one field or item, which `container` holds at `segment`. */
export function ownersWithin(
  managers: readonly Manager[],
  container: Json | undefined,
  segment: string | number,
): readonly Manager[] {
  if (ownedWhole(managers)) return managers;
  return managers.flatMap((manager) => {
    const fields =
      typeof segment === "string"
        ? getObject(manager.fields, [`f:${segment}`])
        : fieldsOfItem(manager.fields, get(container, [segment]));
    return fields ? [{ ...manager, fields }] : [];
  });
}

/** The managers that own a path, a part of it, or an atomic value around it. Their `fields` start at the path. */
export function ownersAt(object: KubeObject, path: PathLike): readonly Manager[] {
  let managers: readonly Manager[] = managersOf(object).filter(({ fields }) => Object.keys(fields).length > 0);
  let container: Json | undefined = object;
  for (const segment of toPath(path)) {
    managers = ownersWithin(managers, container, segment);
    container = get(container, [segment]);
  }
  return managers;
}

/** Makes a test for the managers of `live` whose fields count as the applier's own. */
export function actsFor(applier: Applier, live: KubeObject): (manager: Manager) => boolean {
  const isOwn = applier.behaviour.ownManagersOf(live, applier);
  return ({ name, subresource }) => subresource === undefined && isOwn(name);
}

/** From the applier's settings, else from the traces on the live object. Undefined where neither tells. */
export function applyMode(applier: Applier, live: KubeObject | undefined): ApplyMode | undefined {
  if (applier.serverSide !== undefined) return applier.serverSide ? "server-side" : "client-side";
  const { mode } = applier.behaviour;
  if (mode !== undefined || !live) return mode;
  if (annotation(live, LAST_APPLIED) !== undefined) return "client-side";
  const own = managersOf(live).filter(actsFor(applier, live));
  if (own.length === 0) return undefined;
  return own.some(({ operation }) => operation === "Apply") ? "server-side" : "client-side";
}

/** What client-side apply last sent. Undefined where that is not recorded, or was withheld as a Secret's is. */
export function lastApplied(live: KubeObject): JsonObject | undefined {
  const sent = parseJson(annotation(live, LAST_APPLIED) ?? "");
  return isObject(sent) && sent.kind !== undefined ? sent : undefined;
}
