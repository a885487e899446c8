import { Optional } from "@marcbachmann/cel-js";
import { Duration, UnsignedInt } from "@marcbachmann/cel-js/evaluator";
import type { Json, JsonObject } from "../../base/json.js";
import { formatKey, parseSchemaDuration } from "../schema/formats.js";
import { childOf, type Schema } from "../schema/schema.js";
import { isUnresolved } from "../unresolved.js";
import { spend, spendOnText } from "./budget.js";
import { CelUnknown } from "./errors.js";

/** A value as CEL holds it: an int is a bigint, a double a number. */
export type CelValue = null | boolean | bigint | number | string | object;

/** Stands for `${VAR}` or ciphertext. No operator takes it, so whatever depends on it is unknown. */
export class Unresolved {
  readonly reason = "it reads a value that is filled in later";
}

export const UNRESOLVED = new Unresolved();

/** Lists of type `set` or `map`, whose order equality ignores. */
const unordered = new WeakSet<object>();
const convertedByValue = new WeakMap<object, CelValue>();

export const isList = (value: unknown): value is CelValue[] => Array.isArray(value);

export function entriesOf(value: CelValue): [CelValue, CelValue][] | undefined {
  if (value instanceof Map) return [...(value as Map<CelValue, CelValue>)];
  const isLiteral = typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
  return isLiteral ? Object.entries(value as Record<string, CelValue>) : undefined;
}

export function durationOf(nanoseconds: number): Duration {
  return new Duration(BigInt(Math.trunc(nanoseconds / 1e9)), nanoseconds % 1e9);
}

function fromText(text: string, { format = "" }: Schema = {}): CelValue {
  if (isUnresolved(text)) return UNRESOLVED;
  switch (formatKey(format)) {
    case "byte":
      return Buffer.from(text, "base64");
    case "date":
    case "datetime":
      return new Date(text);
    case "duration":
      return durationOf(parseSchemaDuration(text) ?? 0);
    default:
      return text;
  }
}

function fromCollection(value: Json[] | JsonObject, schema: Schema | undefined): CelValue {
  if (Array.isArray(value)) {
    const items = value.map((item) => toCel(item, schema?.items));
    if (schema?.listType === "set" || schema?.listType === "map") unordered.add(items);
    return items;
  }
  const map = new Map<string, CelValue>();
  for (const [key, item] of Object.entries(value)) {
    if (isUnresolved(key)) return UNRESOLVED;
    // A field that is null is not set. A map may hold null where its schema allows that.
    if (item === undefined || (item === null && !schema?.additionalProperties?.nullable)) continue;
    map.set(key, toCel(item, childOf(schema, key)));
  }
  return map;
}

/** The schema tells a double from an int, and a timestamp from a string. With none, a whole number is an int. */
export function toCel(value: Json | undefined, schema?: Schema): CelValue {
  if (value === undefined || value === null || typeof value === "boolean") return value ?? null;
  if (typeof value === "string") return fromText(value, schema);
  if (typeof value === "number") return schema?.type !== "number" && Number.isInteger(value) ? BigInt(value) : value;
  if (schema) return fromCollection(value, schema);
  const converted = convertedByValue.get(value) ?? fromCollection(value, undefined);
  convertedByValue.set(value, converted);
  return converted;
}

export function optionalOf(value: CelValue | undefined): CelValue {
  return value === undefined ? Optional.none() : Optional.of(value);
}

export function known(value: CelValue): CelValue {
  if (value instanceof Unresolved) throw new CelUnknown(value.reason);
  return value;
}

/** An empty optional becomes null, and a type that JSON lacks its text. */
export function toJson(value: CelValue): Json {
  spend(1);
  if (typeof value === "bigint" || value instanceof UnsignedInt) return Number(value);
  if (typeof value === "string") spendOnText(value.length);
  if (typeof value !== "object" || value === null) return value;
  if (isList(value)) return value.map(toJson);
  if (value instanceof Optional) return value.hasValue() ? toJson(value.value() as CelValue) : null;
  if (value instanceof Date) return value.toISOString().replace(/\.?0*Z$/, "Z");
  const entries = entriesOf(value);
  if (!entries) return (known(value) as { toString(): string }).toString();
  return Object.fromEntries(entries.map(([key, item]) => [textOf(key), toJson(item)]));
}

export function textOf(value: CelValue): string {
  const json = typeof value === "bigint" ? value.toString() : toJson(value);
  return typeof json === "string" ? json : JSON.stringify(json);
}

function numeric(value: CelValue): number | bigint | undefined {
  if (value instanceof UnsignedInt) return value.value;
  return typeof value === "number" || typeof value === "bigint" ? value : undefined;
}

/** Equal values, and only they, have equal keys. That keeps work on sets linear. */
export function identityOf(value: CelValue): string {
  spend(1);
  const number = numeric(known(value));
  if (number !== undefined) return String(number);
  if (isList(value)) {
    const items = value.map(identityOf);
    return `[${(unordered.has(value) ? items.sort() : items).join()}]`;
  }
  if (value instanceof Optional) return `?(${value.hasValue() ? identityOf(value.value() as CelValue) : ""})`;
  if (value instanceof Uint8Array) {
    spendOnText(value.length);
    return `b(${Buffer.from(value).toString("hex")})`;
  }
  const entries = entriesOf(value)?.map(([key, item]) => `${identityOf(textOf(key))}:${identityOf(item)}`);
  if (entries) return `{${entries.sort().join()}}`;
  const type = typeof value === "object" && value !== null ? value.constructor.name : "";
  return type + JSON.stringify(toJson(value));
}

export function same(a: CelValue, b: CelValue): boolean {
  if (typeof a === "string" && typeof b === "string") return a === b;
  if (known(a) === null || known(b) === null) return a === b;
  if (isList(a) && isList(b) && (a.length !== b.length || unordered.has(a))) {
    return a.length === b.length && a.map(identityOf).sort().join() === b.map(identityOf).sort().join();
  }
  if (isList(a) && isList(b)) return a.every((item, index) => (spend(1), same(item, b[index] ?? null)));
  return identityOf(a) === identityOf(b);
}

/** Orders numbers, strings, booleans, durations and timestamps. */
export function order(a: CelValue, b: CelValue): number {
  const [left, right] = [known(a) as number, known(b) as number];
  return left < right ? -1 : left > right ? 1 : 0;
}
