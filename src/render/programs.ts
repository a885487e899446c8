import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { RunError } from "../base/errors.js";

export interface Program {
  path: string;
  /** Changes when the program is replaced, and so belongs in cache keys. */
  identity: string;
}

function findProgram(name: string): Program | undefined {
  // A relative entry would let the repository supply the program.
  for (const folder of (process.env.PATH ?? "").split(delimiter).filter((entry) => isAbsolute(entry))) {
    const path = join(folder, process.platform === "win32" ? `${name}.exe` : name);
    try {
      accessSync(path, constants.X_OK);
      const stat = statSync(path);
      if (stat.isFile()) return { path, identity: `${path} ${stat.size} ${stat.mtimeMs}` };
    } catch {
      continue;
    }
  }
  return undefined;
}

export function kustomizeProgram(): { program: Program; command: string } {
  const kustomize = findProgram("kustomize");
  if (kustomize) return { program: kustomize, command: "build" };
  const kubectl = findProgram("kubectl");
  if (kubectl) return { program: kubectl, command: "kustomize" };
  throw new RunError("this change needs a Kustomize build; install kustomize or kubectl, and put it on PATH");
}

export function helmProgram(): Program {
  const helm = findProgram("helm");
  if (!helm) throw new RunError("this change needs a Helm chart rendered; install helm, and put it on PATH");
  return helm;
}
