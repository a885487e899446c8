import { existsSync, lstatSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { compareText } from "../base/collections.js";
import { RunError } from "../base/errors.js";
import { makeFolder } from "../base/make-folder.js";
import { loadConfig } from "../config/config.js";
import { compare, workingDirectory } from "../git/compare.js";
import { lint } from "../run/lint.js";
import type { LintOptions } from "../run/options.js";
import { baselineEntriesOf, entryKey, parseBaseline, type BaselineEntry } from "../suppress/baseline.js";

export interface BaselineUpdate {
  file: string;
  total: number;
  added: number;
  dropped: number;
}

/** The configuration may name the file, so no link on the way is followed: it could lead anywhere. */
async function configuredFile(options: LintOptions): Promise<string> {
  const revisions = await (await compare(options)).open();
  const { baseline } = await loadConfig(revisions, options);
  let file = revisions.root;
  for (const name of baseline.split("/")) {
    file = join(file, name);
    if (name.toLowerCase() === ".git" || lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new RunError(`the baseline ${baseline} lies behind a link or in .git; configure a plain file`);
    }
  }
  return file;
}

/** One entry on each line, in a fixed order, so that a review shows what came and went. */
function baselineText(entries: BaselineEntry[]): string {
  const lines = entries
    .map(
      ({ rule, target, subject, severity, cause }) =>
        `\n    ${JSON.stringify({ rule, target, subject, severity, cause })}`,
    )
    .sort(compareText);
  return `{\n  "version": 1,\n  "findings": [${lines.join(",")}\n  ]\n}\n`;
}

/** Accepts what `--all` reports today. With `prune`, only drops the entries whose findings are gone. */
export async function writeBaseline(
  selection: LintOptions,
  { output, prune = false }: { output?: string | undefined; prune?: boolean | undefined },
): Promise<BaselineUpdate> {
  const options: LintOptions = { ...selection, all: true, baseline: false };
  const file = output === undefined ? await configuredFile(options) : resolve(workingDirectory(options), output);
  const earlier = existsSync(file) ? parseBaseline(file, readFileSync(file, "utf8")) : [];
  const found = (await lint(options)).findings.flatMap(baselineEntriesOf);

  const [earlierKeys, foundKeys] = [new Set(earlier.map(entryKey)), new Set(found.map(entryKey))];
  const wasChecked = ({ target }: BaselineEntry): boolean => options.target === undefined || options.target === target;
  const kept = earlier.filter((entry) => !wasChecked(entry) || (prune && foundKeys.has(entryKey(entry))));
  const entries = new Map([...kept, ...(prune ? [] : found)].map((entry) => [entryKey(entry), entry]));
  makeFolder(dirname(file));
  await writeFileAtomic(file, baselineText([...entries.values()]));
  const added = [...entries.keys()].filter((key) => !earlierKeys.has(key)).length;
  return { file, total: entries.size, added, dropped: earlierKeys.size + added - entries.size };
}
