import { posix } from "node:path";

// Paths here are relative to the repository, with forward slashes. The root is "".

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function childOf(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

/** Whether `path` is `folder` or lies beneath it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "" || (path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/"));
}

/** A path as seen from a folder that it lies beneath. */
export function beneath(folder: string, path: string): string {
  return folder === "" ? path : path.slice(folder.length + 1);
}

/** The folders above a path, nearest first, ending with the root. */
export function* ancestorsOf(path: string): Generator<string> {
  for (let folder = path; folder !== "";) yield (folder = parentOf(folder));
}

/** Undefined where the reference is absolute, or climbs out of the repository. */
export function resolveInside(folder: string, reference: string): string | undefined {
  if (/^([/\\]|[A-Za-z]:[/\\])/.test(reference)) return undefined;
  const path = posix.join(folder || ".", reference.replaceAll("\\", "/")).replace(/\/$/, "");
  if (path === ".." || path.startsWith("../")) return undefined;
  return path === "." ? "" : path;
}

/** A path as an applier writes it, where a leading slash means the root. Undefined where it climbs out. */
export function fromRoot(path: string): string | undefined {
  return resolveInside("", path.replace(/^\/+/, ""));
}
