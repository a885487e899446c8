import { codeOf } from "../base/errors.js";
import { exitOnceFlushed } from "../base/exit.js";
import { reportError } from "./errors.js";
import { readHookFlags } from "./hook-flags.js";
import { runLint } from "./lint-run.js";

async function run(args: string[]): Promise<void> {
  const flags = readHookFlags(args);
  if (flags) return runLint([], flags);
  const { runProgram } = await import("./program.js");
  return runProgram(args);
}

/** Runs the command as this process's only job. */
export function start(args: string[]): void {
  process.on("uncaughtException", (error) => {
    // A reader that stops early, as `head` does, leaves the verdict as it is.
    if (codeOf(error) === "EPIPE") return;
    reportError(error);
    process.exit();
  });

  void run(args).catch(reportError).then(exitOnceFlushed);
}
