import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { onExit } from "signal-exit";
import { getOrAdd } from "./collections.js";
import { digest } from "./digest.js";
import { RunError } from "./errors.js";
import { crashIn, isMachineFault, machineError, soundsLikeMachine } from "./machine.js";
import { resolveInside } from "./paths.js";
import { pinnedVersions, programEnvironment } from "./program-environment.js";
import { findProgram, Program } from "./programs.js";
import { commandsOf, type RendererName } from "./renderer-commands.js";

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

const firstLineOf = (errors: string): string => errors.trim().split("\n")[0]?.slice(0, 200) ?? "";

function writeCopy(folder: string, files: Files): void {
  mkdirSync(folder);
  const made = new Set([folder]);
  for (const [path, content] of files) {
    // Git lets a crafted tree hold a path such as `../x`.
    if (resolveInside("", path) === undefined) continue;
    const file = join(folder, path);
    if (!made.has(dirname(file))) mkdirSync(dirname(file), { recursive: true });
    made.add(dirname(file));
    writeFileSync(file, content);
  }
}

/** Runs renderers on temporary copies, a few at a time, and leaves nothing behind. */
export class Sandbox {
  /** One more than the cores, since a slot stays taken while this thread reads another's output. */
  private readonly limit = pLimit(availableParallelism() + 1);
  private readonly running = new Set<ChildProcess>();
  private readonly programs = new Map<string, Promise<Program | undefined>>();
  private readonly versions = new Map<string, Promise<string>>();
  private root: string | undefined;
  private closed = false;
  private stopWatching: (() => void) | undefined;

  constructor(
    private readonly timeoutSeconds: number,
    private readonly project = process.cwd(),
    private readonly onProgress?: (activity: string) => void,
  ) {}

  use<T>(what: string, files: Files, work: (workdir: Workdir) => Promise<T>): Promise<T> {
    return this.limit(() => {
      this.onProgress?.(`rendering ${what}`);
      return this.inCopy(files, (scratch) =>
        work({
          folder: join(scratch, "copy"),
          run: (program, args, cwd = "") =>
            this.runChecked(what, program, () => this.run(what, program, args, scratch, cwd)),
        }),
      );
    });
  }

  /** The renderer on PATH. Its identity covers the program that really runs, with the versions that the project pins. */
  find(name: RendererName): Promise<Program | undefined> {
    return getOrAdd(this.programs, name, async () => {
      const program = findProgram(name);
      if (!program?.mayBeWrapper) return program;
      return new Program(name, program.path, digest([program.identity, await this.versionOf(program)]), true);
    });
  }

  /** What the program prints when it is asked. One that cannot even do that would fail for base too, and pass unseen. */
  versionOf(program: Program): Promise<string> {
    return getOrAdd(this.versions, program.path, async () => {
      const { version } = commandsOf(program);
      const what = `with ${program.name}`;
      const { ok, output, errors } = await this.inCopy([], (scratch) => this.run(what, program, version, scratch, ""));
      if (ok && output !== "") return output;
      const cause = firstLineOf(errors) || "it prints nothing";
      if (soundsLikeMachine(cause)) throw machineError(`${program.path} cannot run`, cause);
      throw new RunError(`${program.path} cannot run (${cause}); repair it, or put one that works first on PATH`);
    });
  }

  private async inCopy<T>(files: Files, work: (scratch: string) => Promise<T>): Promise<T> {
    if (this.closed) throw new RunError("the run has ended");
    let scratch: string | undefined;
    try {
      scratch = mkdtempSync(join(this.open(), "r"));
      writeCopy(join(scratch, "copy"), files);
      return await work(scratch);
    } catch (error) {
      throw scratch === undefined || isMachineFault(error)
        ? machineError("cannot make a copy to render", error)
        : error;
    } finally {
      // `close` removes whatever this leaves.
      if (scratch !== undefined) void rm(scratch, { recursive: true, force: true }).catch(() => undefined);
    }
  }

  /** Returns a failure only where the input is to blame. Anything else ends the run, and so is never cached. */
  private async runChecked(what: string, program: Program, run: () => Promise<Ran>): Promise<Ran> {
    const ran = await run();
    if (ran.ok && ran.output !== "") return ran;
    await this.versionOf(program);
    if (ran.ok || !soundsLikeMachine(ran.errors)) return ran;
    // The words prove nothing. A fault of the machine passes, or else stops a render that is known to be sound.
    const { args, files = {} } = commandsOf(program).trial;
    const trial = await this.inCopy(Object.entries(files), (scratch) => this.run(what, program, args, scratch, ""));
    if (!trial.ok) throw machineError(`${program.name} cannot render anything`, firstLineOf(trial.errors));
    return run();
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
      child.on("error", (error) =>
        reject(
          isMachineFault(error)
            ? machineError(`cannot run ${program.path}`, error)
            : new RunError(`cannot run ${program.path} (${error.message}); reinstall it`),
        ),
      );
      // It did not start, and may have no pipes.
      if (child.pid === undefined) return;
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
      child.on("close", (status, signal) => {
        clearTimeout(timer);
        this.running.delete(child);
        const complaints = Buffer.concat(errors).toString().replaceAll(`${folder}/`, "").replaceAll(folder, ".");
        const crash = signal ?? crashIn(status, complaints);
        if (crash) reject(machineError(`rendering ${what} was stopped`, crash));
        resolve({ ok: status === 0, output: Buffer.concat(output).toString(), errors: complaints });
      });
    });
  }

  private open(): string {
    if (this.root === undefined) {
      this.stopWatching ??= onExit(this.close);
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
