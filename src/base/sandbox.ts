import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { onExit } from "signal-exit";
import { getOrAdd } from "./collections.js";
import { RunError } from "./errors.js";
import { resolveInside } from "./paths.js";
import { pinnedVersions, programEnvironment } from "./program-environment.js";
import type { Program } from "./programs.js";

export interface Ran {
  ok: boolean;
  output: string;
  /** Standard error, without the temporary folder's path. */
  errors: string;
}

/** A temporary folder that holds one renderer's input. */
export interface Workdir {
  folder: string;
  run(program: Program, args: string[], cwd?: string): Promise<Ran>;
}

export type Files = Iterable<readonly [path: string, content: Buffer | string]>;

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Runs renderers on temporary copies, a few at a time, and leaves nothing behind. */
export class Sandbox {
  /** One more than the cores, since a slot stays taken while this thread reads another's output. */
  private readonly limit = pLimit(availableParallelism() + 1);
  private readonly running = new Set<ChildProcess>();
  private readonly probes = new Map<string, Promise<Ran>>();
  private root: string | undefined;
  private closed = false;
  private stopWatching: (() => void) | undefined;

  constructor(
    private readonly timeoutSeconds: number,
    private readonly project = process.cwd(),
    private readonly onProgress?: (activity: string) => void,
  ) {}

  use<T>(what: string, files: Files, work: (workdir: Workdir) => Promise<T>): Promise<T> {
    return this.limit(async () => {
      if (this.closed) throw new RunError("the run has ended");
      this.onProgress?.(`rendering ${what}`);
      const scratch = mkdtempSync(join(this.open(), "r"));
      const folder = join(scratch, "copy");
      try {
        mkdirSync(folder);
        for (const [path, content] of files) {
          // Git lets a crafted tree hold a path such as `../x`.
          if (resolveInside("", path) === undefined) continue;
          mkdirSync(dirname(join(folder, path)), { recursive: true });
          writeFileSync(join(folder, path), content);
        }
        return await work({
          folder,
          run: (program, args, cwd = "") => this.runChecked(what, program, args, scratch, cwd),
        });
      } finally {
        // `close` removes whatever this leaves.
        void rm(scratch, { recursive: true, force: true }).catch(() => undefined);
      }
    });
  }

  /** A program that cannot run at all fails for base too, and would pass for a fault that was there before. */
  private async runChecked(what: string, program: Program, args: string[], scratch: string, cwd: string): Promise<Ran> {
    const ran = await this.run(what, program, args, scratch, cwd);
    if (ran.ok && ran.output !== "") return ran;
    const probe = await getOrAdd(this.probes, program.path, () =>
      this.run(what, program, program.probe, scratch, ".."),
    );
    if (probe.ok && probe.output !== "") return ran;
    const cause = probe.errors.trim().split("\n")[0]?.slice(0, 200) || "it prints nothing";
    throw new RunError(`${program.path} cannot run (${cause}); repair it, or put one that works first on PATH`);
  }

  private run(what: string, program: Program, args: string[], scratch: string, cwd: string): Promise<Ran> {
    const folder = join(scratch, "copy");
    const env = programEnvironment(scratch);
    return new Promise((resolve, reject) => {
      // Its own process group lets us end whatever it starts, too.
      const child = spawn(program.path, args, {
        cwd: join(folder, cwd),
        env,
        stdio: ["ignore", "pipe", "pipe"],
        detached: process.platform !== "win32",
      });
      this.running.add(child);
      const giveUp = (reason: string): void => {
        kill(child);
        reject(new RunError(`rendering ${what} ${reason}`));
      };
      const timer = setTimeout(
        () => giveUp(`took more than ${this.timeoutSeconds} s; raise --render-timeout, or exclude it`),
        this.timeoutSeconds * 1000,
      );
      const [output, errors]: [Buffer[], Buffer[]] = [[], []];
      let size = 0;
      const collectInto = (chunks: Buffer[]) => (chunk: Buffer) => {
        if ((size += chunk.length) <= MAX_OUTPUT_BYTES) chunks.push(chunk);
        else giveUp(`gave more than ${MAX_OUTPUT_BYTES >> 20} MiB; split it, or exclude it`);
      };
      child.stdout.on("data", collectInto(output));
      child.stderr.on("data", collectInto(errors));
      child.on("error", (error) => reject(new RunError(`cannot run ${program.path} (${error.message}); reinstall it`)));
      child.on("close", (status, signal) => {
        clearTimeout(timer);
        this.running.delete(child);
        if (signal) reject(new RunError(`rendering ${what} was ended by ${signal}; check the machine's memory`));
        const complaints = Buffer.concat(errors).toString().replaceAll(`${folder}/`, "").replaceAll(folder, ".");
        resolve({ ok: status === 0, output: Buffer.concat(output).toString(), errors: complaints });
      });
    });
  }

  private open(): string {
    if (this.root === undefined) {
      this.stopWatching = onExit(this.close);
      this.root = realpathSync(mkdtempSync(join(tmpdir(), "lint-manifests-")));
      const pins = pinnedVersions(this.project);
      if (pins !== "") writeFileSync(join(this.root, ".tool-versions"), pins);
    }
    return this.root;
  }

  readonly close = (): void => {
    this.closed = true;
    this.running.forEach(kill);
    if (this.root !== undefined) rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
    this.stopWatching?.();
  };
}

function kill(child: ChildProcess): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
  } catch {
    child.kill("SIGKILL");
  }
}
