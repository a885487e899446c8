import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { codeOf, messageOf, RunError } from "../base/errors.js";
import type { Side } from "../base/side.js";
import { decode } from "../manifest/decode.js";
import { pathInside, type Revisions } from "./comparison.js";
import type { Tree } from "./tree.js";

/** A file of this tool's own: the configuration or the baseline. */
export interface OwnFile {
  /** For messages. Relative to the repository where it lies inside. */
  name: string;
  /** Undefined where that revision has no such file. */
  read(side: Side): Promise<string | undefined>;
}

/** Undefined for a missing file. One that is there and cannot be read must not pass for missing. */
export async function readFromTree(tree: Tree, path: string): Promise<string | undefined> {
  const text = await tree.read(path);
  if (text !== undefined) return text;
  const obstacle = tree.whyOpaque(path) ?? (tree.files.has(path) ? "it is too large" : undefined);
  if (obstacle) throw new RunError(`${path} cannot be read, because ${obstacle}; keep a plain file in the repository`);
  return undefined;
}

export function isInEither({ base, head }: Revisions, path: string): boolean {
  return [base, head].some((tree) => tree.files.has(path) || tree.isFolder(path) || tree.whyOpaque(path));
}

export function inRepository(revisions: Revisions, path: string): OwnFile {
  return { name: path, read: (side) => readFromTree(revisions[side], path) };
}

/** A file that a flag names. If either revision has it, the change may have written it, so it is read from Git. */
export async function namedByCaller(revisions: Revisions, cwd: string, path: string, flag: string): Promise<OwnFile> {
  const inside = pathInside(revisions.root, cwd, path);
  if (inside !== undefined && isInEither(revisions, inside) && !revisions.head.isFolder(inside)) {
    return inRepository(revisions, inside);
  }
  try {
    const text = decode(await readFile(resolve(cwd, path)));
    return { name: inside ?? path, read: () => Promise.resolve(text) };
  } catch (error) {
    throw new RunError(`cannot read ${flag} ${path} (${codeOf(error) ?? messageOf(error)}); check the path`);
  }
}
