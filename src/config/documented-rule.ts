import type { Rule } from "../api/rule.js";

export interface DocumentedRule extends Rule {
  /** Markdown. A built-in rule has a README.md instead. */
  page?: string;
  /** What it was made from. An edit to it outdates the verdicts in the cache. */
  definition?: unknown;
}
