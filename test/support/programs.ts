import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function findProgram(name) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

/** For `describe.skipIf(lacks("helm"))`. Says so loudly, and fails under CI. */
export function lacks(...programs) {
  const missing = programs.filter((name) => !findProgram(name));
  if (missing.length === 0) return false;
  const message = `${missing.join(", ")} not found: see CONTRIBUTING.md`;
  if (process.env.CI === "true") throw new Error(message);
  process.stderr.write(`\nSKIPPING TESTS. ${message}\n`);
  return true;
}
