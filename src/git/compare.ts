import { existsSync, realpathSync } from "node:fs";
import { RunError } from "../base/errors.js";
import type { Comparison } from "./comparison.js";
import type { GitOptions } from "./options.js";
import { compareInRepository, compareStaged, findRepository } from "./repository.js";

export function workingDirectory({ cwd = process.cwd() }: GitOptions): string {
  if (!existsSync(cwd)) throw new RunError(`the working directory ${cwd} does not exist`);
  return realpathSync(cwd);
}

/** Works out which two states the options name. `hasInput`: head's manifests come from standard input. */
export async function compare(options: GitOptions, hasInput = false): Promise<Comparison> {
  const cwd = workingDirectory(options);
  const namesRevision = options.base !== undefined || options.head !== undefined || options.staged === true;
  if (options.head !== undefined && options.staged) throw new RunError("--head and --staged both name head; pass one");
  if (options.baseDir !== undefined && namesRevision) {
    throw new RunError("--base-dir compares folders; leave out --base, --head and --staged");
  }
  const staged = options.staged && options.base === undefined && !options.paths?.length && compareStaged(cwd);
  if (staged) return staged;
  const repository = options.baseDir === undefined ? findRepository(cwd) : undefined;
  if (repository) return compareInRepository(repository, cwd, options);
  if (options.baseDir === undefined && (namesRevision || !(options.all || hasInput))) {
    throw new RunError(
      `${cwd} is not in a Git repository; use --all to check every file, or --base-dir DIR to compare`,
    );
  }
  const { compareFolders } = await import("./folders.js");
  return compareFolders(cwd, options, hasInput && options.baseDir === undefined);
}
