import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

export interface Program {
  path: string;
  /** Changes when the program is replaced, and so belongs in cache keys. */
  identity: string;
  /** Arguments with which a working copy prints something. */
  probe: string[];
}

export function findProgram(name: string, probe = ["version"]): Program | undefined {
  // A relative entry would let the repository supply the program.
  for (const folder of (process.env.PATH ?? "").split(delimiter).filter((entry) => isAbsolute(entry))) {
    const path = join(folder, process.platform === "win32" ? `${name}.exe` : name);
    try {
      accessSync(path, constants.X_OK);
      const stat = statSync(path);
      if (stat.isFile()) return { path, identity: `${path} ${stat.size} ${stat.mtimeMs}`, probe };
    } catch {
      continue;
    }
  }
  return undefined;
}
