// Pairs the parts of an updated object with those of the stored one, as the server does.
import { equal, get, type Json, type Path } from "../../base/json.js";
import { childOf, type Schema } from "./schema.js";

/** What identifies an item of a `map` or `set` list. */
export function itemKey(item: Json | undefined, { listMapKeys, items }: Schema): string {
  const keyField = (key: string): Json => get(item, [key]) ?? childOf(items, key)?.default ?? null;
  return JSON.stringify(listMapKeys ? listMapKeys.map(keyField) : item);
}

/** Finds each item's stored counterpart. Only the items of a `map` list have one. */
export function counterparts(old: Json | undefined, list: Schema): (item: Json | undefined) => Json | undefined {
  if (list.listType !== "map" || !Array.isArray(old)) return () => undefined;
  const byKey = new Map(old.map((item) => [itemKey(item, list), item]));
  return (item) => byKey.get(itemKey(item, list));
}

/** Validation ratcheting: an update may keep an invalid value, if it leaves that value or a list around it as it is. */
export function isUntouched(path: Path, schema: Schema | undefined, value?: Json, old?: Json): boolean {
  if (old === undefined) return false;
  const [segment, ...rest] = path;
  if (segment === undefined || (typeof segment === "number" && schema?.listType !== "map")) return equal(value, old);
  const child = get(value, [segment]);
  const oldChild = schema && typeof segment === "number" ? counterparts(old, schema)(child) : get(old, [segment]);
  return isUntouched(rest, childOf(schema, segment), child, oldChild);
}
