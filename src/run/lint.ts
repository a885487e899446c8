import type { Report } from "../api/report.js";
import { compare } from "../git/compare.js";
import { loadDeclarations } from "../git/comparison.js";
import { namesLiveState, type LintOptions } from "./options.js";
import { assembleReport } from "./summary.js";

/** Options that must be checked, or that give work to do, even when no manifest has changed. */
function asksForMore(options: LintOptions): boolean {
  const { all, input, target, config, paths, ruleModules, shortcuts } = options;
  const isGiven = [all, target, config, paths?.length, ruleModules?.length].some(Boolean);
  return isGiven || input !== undefined || shortcuts === false || namesLiveState(options);
}

/** Judges a change. Rejects with a RunError when the run cannot be done. */
export async function lint(options: LintOptions = {}): Promise<Report> {
  const comparison = await compare(options, options.input !== undefined);
  if (!asksForMore(options) && !comparison.mayTouchManifests()) {
    return assembleReport({ compared: comparison.labels, notices: comparison.notices }, { objectsChanged: 0 });
  }
  const revisions = await comparison.open();
  // Git reads the files while the engine loads. A commit with no manifest pays for neither.
  const [, { judge }] = await Promise.all([loadDeclarations(revisions), import("./steps.js")]);
  return judge(comparison, revisions, options);
}
