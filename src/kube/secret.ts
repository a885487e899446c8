import { createHash } from "node:crypto";
import { isObject, type Json, type JsonObject } from "../base/json.js";
import type { KubeObject } from "./object.js";
import { isUnresolved } from "./unresolved.js";

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

const digest = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("base64");

/** A stand-in that is equal where the values are, and is wrong in the same way where the value is wrong. */
function standIn(value: Json | undefined, encoding: "base64" | "utf8"): Json {
  if (typeof value !== "string") return value === null || value === undefined ? null : 0;
  if (isUnresolved(value)) return "ENC[unknown]";
  const unwrapped = value.replace(/[\r\n]/g, "");
  const readable = encoding === "utf8" || (unwrapped.length % 4 === 0 && BASE64.test(unwrapped));
  const hashed = digest(Buffer.from(value, readable ? encoding : "utf8"));
  return readable ? hashed : `(not base64) ${hashed}`;
}

function standIns(values: Json | undefined, encoding: "base64" | "utf8"): JsonObject {
  return isObject(values)
    ? Object.fromEntries(Object.entries(values).map(([key, value]) => [key, standIn(value, encoding)]))
    : {};
}

export function isSecret(object: { apiVersion?: Json; kind?: Json }): boolean {
  return object.kind === "Secret" && object.apiVersion === "v1";
}

/**
 * Replaces a Secret's values, in place, so that no later step can print or store them.
 * A `stringData` value gets the same stand-in as its base64 form under `data`.
 */
export function redactSecret(secret: KubeObject): void {
  for (const [field, encoding] of [["data", "base64"] as const, ["stringData", "utf8"] as const]) {
    const values = secret[field];
    if (values !== undefined) secret[field] = isObject(values) ? standIns(values, encoding) : standIn(values, "utf8");
  }
  const { annotations } = secret.metadata;
  if (isObject(annotations) && LAST_APPLIED in annotations) annotations[LAST_APPLIED] = "{}";
}
