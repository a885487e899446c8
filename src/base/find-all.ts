import { getOrAdd, unique } from "./collections.js";
import type { Json, JsonObject, Path } from "./json.js";

export interface Found {
  value: Json;
  path: Path;
}

/** The steps that may follow. Patterns share their beginnings, so that an object is walked once. */
interface Branch {
  ends: boolean;
  next: Map<string, Branch>;
}

function spelledOut(pattern: string): string[] {
  const [, before = "", choices, after = ""] = /^(.*)\{([^{}]*)\}(.*)$/.exec(pattern) ?? [];
  return choices === undefined
    ? [pattern]
    : unique(choices.split(",").flatMap((choice) => spelledOut(before + choice + after)));
}

const newBranch = (): Branch => ({ ends: false, next: new Map() });
const parsed = new Map<string, Branch>();

function parse(pattern: string): Branch {
  const root = newBranch();
  for (const one of spelledOut(pattern))
    one
      .split(".")
      .filter(Boolean)
      .reduce((branch, step) => getOrAdd(branch.next, step, newBranch), root).ends = true;
  return root;
}

function walk(value: Json | undefined, { ends, next }: Branch, path: (string | number)[], found: Found[]): void {
  if (value === undefined || value === null) return;
  if (ends) found.push({ value, path: [...path] });
  if (typeof value !== "object") return;
  for (const [step, branch] of next) {
    if (step !== "*" && !Object.hasOwn(value, step)) continue;
    for (const key of step !== "*" ? [step] : Array.isArray(value) ? value.keys() : Object.keys(value)) {
      path.push(key);
      walk((value as JsonObject)[key], branch, path, found);
      path.pop();
    }
  }
}

/** What a dotted pattern finds. `*` stands for each item of a list or map, and `{a,b.c}` for alternatives. */
export function findAll(root: Json | undefined, pattern: string): Found[] {
  const found: Found[] = [];
  walk(
    root,
    getOrAdd(parsed, pattern, () => parse(pattern)),
    [],
    found,
  );
  return found;
}
