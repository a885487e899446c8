import { sharedClass } from "./shared-class.js";

class OwnRunError extends Error {
  override name = "RunError";
}

/** The run cannot be done. The message is one line that gives the cause and the cure; the command exits 2. */
export const RunError = sharedClass("RunError", OwnRunError);
export type RunError = OwnRunError;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
