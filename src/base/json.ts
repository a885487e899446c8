export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

/** Keys and list indexes, from the root of an object. */
export type Path = readonly (string | number)[];
/** A path, or its dotted form where no key holds a dot: `spec.replicas`. */
export type PathLike = Path | string;

const dottedPaths = new Map<string, Path>();

export function toPath(path: PathLike): Path {
  if (typeof path !== "string") return path;
  let segments = dottedPaths.get(path);
  if (!segments) dottedPaths.set(path, (segments = path === "" ? [] : path.split(".")));
  return segments;
}

/** `spec.containers[0].image`, or `metadata.labels["a.b/c"]`. */
export function formatPath(path: PathLike): string {
  return toPath(path)
    .map((segment, index) => {
      if (typeof segment === "number") return `[${segment}]`;
      if (!/^[\w$-]+$/.test(segment)) return `[${JSON.stringify(segment)}]`;
      return index === 0 ? segment : `.${segment}`;
    })
    .join("");
}

/** A JSON pointer's segments. */
export function segmentsOf(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Undefined where the text is not JSON. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value at a path. Null reads as unset, as it does for the API server. */
export function get(root: Json | undefined, path: PathLike): Json | undefined {
  const segments = toPath(path);
  let value = root;
  // Rules call this millions of times in a large run, where an iterator shows in the profile.
  for (let depth = 0, segment; (segment = segments[depth]) !== undefined; depth++) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, segment)) return undefined;
    value = (value as JsonObject)[segment];
  }
  return value ?? undefined;
}

export function getString(root: Json | undefined, path: PathLike): string | undefined {
  const value = get(root, path);
  return typeof value === "string" ? value : undefined;
}

export function getNumber(root: Json | undefined, path: PathLike): number | undefined {
  const value = get(root, path);
  return typeof value === "number" ? value : undefined;
}

export function getObject(root: Json | undefined, path: PathLike): JsonObject | undefined {
  const value = get(root, path);
  return isObject(value) ? value : undefined;
}

export function getList(root: Json | undefined, path: PathLike): Json[] {
  const value = get(root, path);
  return Array.isArray(value) ? value : [];
}

export function getObjects(root: Json | undefined, path: PathLike): JsonObject[] {
  return getList(root, path).filter(isObject);
}

/** The items of a list that are maps, each with its path. */
export function itemsAt(object: JsonObject | undefined, path: PathLike): { item: JsonObject; path: Path }[] {
  return getList(object, path).flatMap((item, index) =>
    isObject(item) ? { item, path: [...toPath(path), index] } : [],
  );
}

export function getStrings(root: Json | undefined, path: PathLike): string[] {
  return getList(root, path).filter((item) => typeof item === "string");
}

export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return Object.is(a, b);
  if (Array.isArray(a) || Array.isArray(b)) {
    return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => equal(item, b[i]));
  }
  for (const key in a) if (!equal(a[key], b[key])) return false;
  for (const key in b) if (b[key] !== undefined && a[key] === undefined) return false;
  return true;
}

/** The deepest paths at which two values differ: those that `after` sets, in its order, then those that it drops. */
export function* differences(before: Json | undefined, after: Json | undefined, at: Path = []): Generator<Path> {
  if (equal(before, after)) return;
  if (isObject(before) && isObject(after)) {
    for (const key of new Set([...Object.keys(after), ...Object.keys(before)])) {
      yield* differences(before[key], after[key], [...at, key]);
    }
  } else if (Array.isArray(before) && Array.isArray(after)) {
    for (let index = 0; index < Math.max(before.length, after.length); index++) {
      yield* differences(before[index], after[index], [...at, index]);
    }
  } else yield at;
}

/** The path that a JSON pointer names within a value, which tells an index from a key that looks like one. */
export function pathOfPointer(pointer: string, root: Json | undefined): Path {
  return segmentsOf(pointer).reduce<Path>(
    (path, key) => [...path, Array.isArray(get(root, path)) ? Number(key) : key],
    [],
  );
}

/** Maps merge key by key, and anything else replaces. */
export function deepMerge(under: Json | undefined, over: Json | undefined): Json | undefined {
  if (!isObject(under) || !isObject(over)) return over ?? under;
  const keys = new Set([...Object.keys(under), ...Object.keys(over)]);
  return Object.fromEntries([...keys].map((key) => [key, deepMerge(get(under, [key]), get(over, [key]))]));
}

/** The same value with every string in it replaced, keys too. */
export function mapTexts(value: Json | undefined, map: (text: string) => string): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, map) ?? null);
  if (!isObject(value)) return typeof value === "string" ? map(value) : value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [map(key), mapTexts(item, map)]));
}
