import { existsSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Report } from "../api/report.js";
import { codeOf, messageOf, RunError } from "../base/errors.js";
import { makeFolder } from "../base/make-folder.js";
import { formatReport, type Format, type FormatOptions } from "./format.js";

export interface Destination {
  format: Format;
  file: string;
}

/** Catches slips before the run, which may be slow. */
export function checkDestinations(destinations: readonly Destination[]): void {
  const seen = new Set<string>();
  for (const { file } of destinations) {
    if (seen.has(resolve(file))) throw new RunError(`two reports would go to ${file}; give each a file of its own`);
    if (existsSync(file) && statSync(file).isDirectory()) {
      throw new RunError(`${file} is a folder; name a file for the report`);
    }
    seen.add(resolve(file));
  }
}

/** Writes every report that it can, then rejects if one failed. Files are written in place, so a pipe or a device works. */
export async function writeReports(
  report: Report,
  destinations: readonly Destination[],
  options: FormatOptions = {},
): Promise<void> {
  let failure: RunError | undefined;
  for (const { format, file } of destinations) {
    const text = await formatReport(report, format, options);
    try {
      makeFolder(dirname(file));
      await writeFile(file, text);
    } catch (error) {
      const cause = codeOf(error) ?? messageOf(error);
      failure ??= new RunError(`cannot write the ${format} report to ${file} (${cause}); name a file you may write`);
    }
  }
  if (failure) throw failure;
}
