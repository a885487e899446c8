import { getOrAdd } from "../../base/collections.js";
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { childOf, type Schema } from "./schema.js";

const defaultedFields = new WeakMap<object, [string, Schema][]>();

function fieldsWithDefaults({ properties }: Schema): [string, Schema][] {
  if (!properties) return [];
  return getOrAdd(defaultedFields, properties, () =>
    [...properties].filter(([, field]) => field.default !== undefined),
  );
}

function filled(value: Json | undefined, schema: Schema | undefined, keepsNulls: boolean): Json | undefined {
  if (!schema) return value;
  const isUnset = value === undefined || (value === null && !schema.nullable);
  const given = isUnset ? (schema.default ?? (keepsNulls ? value : undefined)) : value;
  if (Array.isArray(given)) return given.map((item) => filled(item, schema.items, keepsNulls) ?? null);
  return isObject(given) ? withDefaults(given, schema, keepsNulls) : given;
}

/**
 * A copy as the server decodes it: a null that is not nullable is unset, and every unset field has its default.
 * Server-side apply `keepsNulls` that have no default, and validation then refuses them.
 */
export function withDefaults<T extends JsonObject>(object: T, schema: Schema, keepsNulls = false): T {
  const given = Object.keys(object).map((key) => [key, filled(object[key], childOf(schema, key), keepsNulls)] as const);
  const added = fieldsWithDefaults(schema)
    .filter(([key]) => !Object.hasOwn(object, key))
    .map(([key, field]) => [key, filled(undefined, field, false)] as const);
  return Object.fromEntries([...given, ...added].filter(([, value]) => value !== undefined)) as T;
}
