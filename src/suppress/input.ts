import type { Skipped } from "../api/report.js";
import type { Revisions } from "../git/comparison.js";
import type { RunExtent, SuppressConfig, SuppressOptions } from "./options.js";

export interface SuppressionInput {
  config: SuppressConfig;
  revisions: Revisions;
  options: SuppressOptions;
  extent: RunExtent;
  /** A suppression of a rule that could not check everything is not called unused. */
  skipped?: readonly Skipped[];
  /** A file's text, standard input included. Throws Pending for a file that is not loaded. */
  text(side: "base" | "head", file: string): string;
}
