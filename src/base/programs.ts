import { accessSync, closeSync, constants, openSync, readSync, type Stats, statSync } from "node:fs";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { digest } from "./digest.js";

export interface Program {
  path: string;
  /** Changes when the program is replaced, and so belongs in cache keys. */
  identity: string;
  /** Arguments with which a working copy prints something. */
  probe: string[];
}

/** A binary goes by its start, which holds its build id, since each CI job downloads it anew. A script may start anything. */
function identityOf(path: string, { size, mtimeMs }: Stats): string {
  const [file, start] = [openSync(path, "r"), Buffer.alloc(8192)];
  try {
    readSync(file, start);
  } finally {
    closeSync(file);
  }
  return start.toString("latin1", 0, 2) === "#!"
    ? `${path} ${size} ${mtimeMs}`
    : digest([basename(path), size, start.toString("base64")]);
}

export function findProgram(name: string, probe = ["version"]): Program | undefined {
  // A relative entry would let the repository supply the program.
  for (const folder of (process.env.PATH ?? "").split(delimiter).filter((entry) => isAbsolute(entry))) {
    const path = join(folder, process.platform === "win32" ? `${name}.exe` : name);
    try {
      accessSync(path, constants.X_OK);
      const stat = statSync(path);
      if (stat.isFile()) return { path, identity: identityOf(path, stat), probe };
    } catch {
      continue;
    }
  }
  return undefined;
}
