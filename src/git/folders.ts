import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { RunError } from "../base/errors.js";
import { childOf } from "../base/paths.js";
import { Blobs, type Entry } from "./blobs.js";
import { pathInside, revisionsOf, scopeOf, type Comparison } from "./comparison.js";
import type { GitOptions } from "./options.js";
import { Tree } from "./tree.js";

const NEVER_MANIFESTS = new Set([".git", "node_modules"]);

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

function listEntries(root: string, blobs: Blobs, without?: string): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  const visit = (folder: string): void => {
    for (const item of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = childOf(folder, item.name);
      if (NEVER_MANIFESTS.has(item.name) || join(root, path) === without) continue;
      if (item.isDirectory()) {
        visit(path);
        continue;
      }
      const entry = blobs.addFile(join(root, path));
      if (entry) entries.set(path, entry);
    }
  };
  visit("");
  return entries;
}

/** A lone folder among the arguments is head itself, unless base's files line up better with the working directory. */
function headFolder(cwd: string, paths: readonly string[], baseFiles: string[] | undefined): string | undefined {
  const [path] = paths;
  if (path === undefined || paths.length > 1 || !isFolder(resolve(cwd, path))) return undefined;
  const folder = realpathSync(resolve(cwd, path));
  if (!baseFiles) return pathInside(cwd, cwd, folder) === undefined ? folder : undefined;
  const overlap = (root: string): number => baseFiles.filter((file) => existsSync(join(root, file))).length;
  return overlap(folder) >= overlap(cwd) ? folder : undefined;
}

/** Compares `baseDir` with a head folder. With no `baseDir`, the folder is both. With `empty`, neither has files. */
export function compareFolders(cwd: string, { baseDir, paths = [] }: GitOptions, empty: boolean): Comparison {
  if (baseDir !== undefined && !isFolder(resolve(cwd, baseDir))) {
    throw new RunError(`--base-dir ${baseDir} is not a folder; check the path`);
  }
  const baseRoot = baseDir === undefined ? undefined : realpathSync(resolve(cwd, baseDir));
  const blobs = new Blobs(cwd);
  const before = baseRoot === undefined ? undefined : listEntries(baseRoot, blobs);
  const named = headFolder(cwd, paths, before && [...before.keys()]);
  const root = named ?? cwd;
  return {
    labels: { base: baseDir ?? "nothing", head: named === undefined ? "working directory" : paths.join("") },
    notices: [],
    mayTouchManifests: () => true,
    async open() {
      const head = await Tree.of(empty ? new Map<string, Entry>() : listEntries(root, blobs, baseRoot), blobs);
      return revisionsOf({
        root,
        scope: named === undefined ? scopeOf(root, cwd, paths) : [],
        base: before ? await Tree.of(before, blobs) : head,
        head,
        remoteUrls: () => [],
      });
    },
  };
}
