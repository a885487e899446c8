import { get, isObject, toPath, type Json, type JsonObject, type Path, type PathLike } from "./json.js";

function copyWith(root: Json | undefined, [segment, ...rest]: Path, value: Json | undefined): Json | undefined {
  if (segment === undefined) return value;
  const inner = copyWith(get(root, [segment]), rest, value);
  if (Array.isArray(root)) {
    return /^\d+$/.test(String(segment))
      ? root.toSpliced(Number(segment), 1, ...(inner === undefined ? [] : [inner]))
      : root;
  }
  const map = isObject(root) ? root : {};
  if (inner !== undefined) return { ...map, [segment]: inner };
  return Object.fromEntries(Object.entries(map).filter(([key]) => key !== String(segment)));
}

/** `root` with one value set, or removed if it is undefined. Only the maps and lists on the way are copied. */
export function withValue<T extends JsonObject>(root: T, path: PathLike, value: Json | undefined): T {
  return get(root, path) === value ? root : (copyWith(root, toPath(path), value) as T);
}
