import type { Json } from "../base/json.js";

// A Flux or shell variable, a Go template, an Argo CD Vault placeholder, or SOPS ciphertext.
const PLACEHOLDER = /\$\{[^}]+\}|\{\{.*?\}\}|<path:[^>]+>|^ENC\[.*/;
/** For taking a text apart. */
export const PLACEHOLDERS = new RegExp(PLACEHOLDER, "gs");

/** Whether a value stands for one that is filled in later. Such a value is unknown, and never a fault. */
export function isUnresolved(value: Json | undefined): boolean {
  return typeof value === "string" && PLACEHOLDER.test(value);
}

export function holdsUnresolved(value: Json | undefined): boolean {
  if (typeof value !== "object" || value === null) return isUnresolved(value);
  if (Array.isArray(value)) return value.some(holdsUnresolved);
  return Object.entries(value).some(([key, item]) => isUnresolved(key) || holdsUnresolved(item));
}

/** Stands for what differs on every render. An object with this in its name is a new one each time. */
export const UNFORESEEABLE = "${random}";
