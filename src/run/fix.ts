import { isUtf8 } from "node:buffer";
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Edit, Report } from "../api/report.js";
import { groupBy } from "../base/collections.js";
import { RunError } from "../base/errors.js";
import { compare } from "../git/compare.js";
import { pathInside } from "../git/comparison.js";
import { type LintOptions, resolveOptions } from "./options.js";

/** One fix may uncover the next, or wait for another on its line. */
const MAX_ROUNDS = 5;

const overlap = (a: Edit, b: Edit): boolean => a.file === b.file && a.line <= b.endLine && b.line <= a.endLine;

/** Keeps the byte order mark, and each line's own ending. */
function withEdits(text: string, edits: readonly Edit[]): string {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const lines = text.slice(mark.length).split(/(?<=\n|\r(?!\n))/);
  const usual = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  for (const { line, endLine, text: replacement } of edits.toSorted((a, b) => b.line - a.line)) {
    const ending = /[\r\n]*$/.exec(lines[endLine - 1] ?? "")?.[0] ?? "";
    lines.splice(line - 1, endLine - line + 1, replacement.replaceAll("\n", ending || usual) + ending);
  }
  return mark + lines.join("");
}

/** Says why a file cannot be rewritten, if so. */
function obstacleIn(root: string, file: string): string | undefined {
  if (pathInside(realpathSync(root), root, realpathSync(join(root, file))) === undefined)
    return "it lies outside the repository";
  return isUtf8(readFileSync(join(root, file))) ? undefined : "it is not UTF-8";
}

/** Applies the safe fixes, and reports what is left. */
export async function lintAndFix(
  options: LintOptions,
  lint: (options: LintOptions) => Promise<Report>,
): Promise<Report> {
  if (options.head !== undefined || options.staged || options.input !== undefined) {
    throw new RunError("--fix edits the working tree; leave out --head, --staged and standard input");
  }
  const { root } = await (await compare(resolveOptions(options).git)).open();
  const notices = new Set<string>();
  let report = await lint(options);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const edits: Edit[] = [];
    for (const { fix, rule, location } of report.findings) {
      if (!fix?.safe || fix.edits.some((edit) => edits.some((taken) => overlap(edit, taken)))) continue;
      const obstacle = fix.edits.map(({ file }) => obstacleIn(root, file)).find(Boolean);
      const place = `${rule} at ${location.file}:${location.line}`;
      notices.add(obstacle ? `Did not fix ${place}, as ${obstacle}.` : `Fixed ${place}.`);
      if (!obstacle) edits.push(...fix.edits);
    }
    if (edits.length === 0) break;
    for (const [file, own] of groupBy(edits, (edit) => join(root, edit.file)))
      await writeFileAtomic(file, withEdits(readFileSync(file, "utf8"), own));
    report = await lint(options);
  }
  return { ...report, notices: [...notices, ...report.notices] };
}
