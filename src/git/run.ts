import { execFile, spawnSync } from "node:child_process";
import { codeOf, RunError } from "../base/errors.js";

export interface GitResult {
  ok: boolean;
  output: string;
  /** Git's own first line of complaint. */
  complaint: string;
}

// Without optional locks, Git never refreshes the user's index.
export const environment = (): NodeJS.ProcessEnv => ({
  ...process.env,
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  LC_ALL: "C",
});

const failed = (args: string[], complaint: string): RunError =>
  new RunError(`git ${args[0] ?? ""} failed: ${complaint}`);

const complaintIn = (errors: string): string => errors.split("\n")[0]?.replace(/^(fatal|error): /, "") ?? "";

/** Blocks, since that starts a process in half the time and nothing else can proceed without the answer. */
export function tryGit(cwd: string, ...args: string[]): GitResult {
  const { error, status, stdout, stderr } = spawnSync("git", args, {
    cwd,
    env: environment(),
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (error)
    throw codeOf(error) === "ENOENT" ? new RunError("git is not installed; install it, or use --base-dir") : error;
  return { ok: status === 0, output: stdout, complaint: complaintIn(stderr) };
}

export function git(cwd: string, ...args: string[]): string {
  const { ok, output, complaint } = tryGit(cwd, ...args);
  if (!ok) throw failed(args, complaint);
  return output;
}

/** Runs Git beside other work, for output that is short. */
export function gitAlongside(cwd: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile("git", args, { cwd, env: environment(), maxBuffer: Infinity }, (error, output, errors) => {
      if (error) reject(failed(args, complaintIn(errors)));
      else resolve(output);
    });
  });
}

/** The records of `-z` output. */
export function records(output: string): string[] {
  return output.split("\0").slice(0, -1);
}
