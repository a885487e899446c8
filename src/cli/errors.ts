import { codeOf, messageOf, RunError } from "../base/errors.js";
import { visible } from "../report/plain.js";

function explain(error: unknown): string {
  const isExpected = error instanceof RunError || /^E[A-Z]+$/.test(codeOf(error) ?? "");
  return isExpected ? messageOf(error) : `unexpected failure: ${messageOf(error)}; please report it as a bug`;
}

/** Says in one line why the run could not be done, and sets exit code 2. */
export function reportError(error: unknown): void {
  process.stderr.write(`lint-manifests: ${visible(explain(error).replace(/[ \t]*\n\s*/g, " "))}\n`);
  process.exitCode = 2;
}
