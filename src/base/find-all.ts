import { getOrAdd, unique } from "./collections.js";
import type { Json, JsonObject, Path } from "./json.js";

export interface Found {
  value: Json;
  path: Path;
  /** Which of the patterns found it. */
  pattern: number;
}

/** The steps that may follow. Patterns share their beginnings, so that an object is walked once. */
interface Branch {
  /** The patterns that end here. */
  ends: number[];
  next: { step: string; branch: Branch }[];
}

function spelledOut(pattern: string): string[] {
  const [, before = "", choices, after = ""] = /^(.*)\{([^{}]*)\}(.*)$/.exec(pattern) ?? [];
  return choices === undefined
    ? [pattern]
    : unique(choices.split(",").flatMap((choice) => spelledOut(before + choice + after)));
}

const newBranch = (): Branch => ({ ends: [], next: [] });

function grow({ next }: Branch, step: string): Branch {
  const known = next.find((one) => one.step === step) ?? { step, branch: newBranch() };
  if (!next.includes(known)) next.push(known);
  return known.branch;
}
const parsed = new Map<string, Branch>();

function parse(patterns: readonly string[]): Branch {
  const root = newBranch();
  patterns.forEach((pattern, index) => {
    for (const one of spelledOut(pattern)) one.split(".").filter(Boolean).reduce(grow, root).ends.push(index);
  });
  return root;
}

function enter(holder: Json, key: string | number, branch: Branch, path: (string | number)[], found: Found[]): void {
  path.push(key);
  walk((holder as JsonObject)[key], branch, path, found);
  path.pop();
}

function walk(value: Json | undefined, { ends, next }: Branch, path: (string | number)[], found: Found[]): void {
  if (value === undefined || value === null) return;
  for (const pattern of ends) found.push({ value, path: [...path], pattern });
  if (typeof value !== "object") return;
  for (const { step, branch } of next) {
    if (step !== "*") {
      if (Object.hasOwn(value, step)) enter(value, step, branch, path, found);
    } else if (Array.isArray(value))
      for (let index = 0; index < value.length; index++) enter(value, index, branch, path, found);
    else for (const key in value) enter(value, key, branch, path, found);
  }
}

/** What a dotted pattern finds. `*` stands for each item of a list or map, and `{a,b.c}` for alternatives. */
export function findAll(root: Json | undefined, pattern: string): Found[] {
  const found: Found[] = [];
  walk(root, parsed.get(pattern) ?? getOrAdd(parsed, pattern, () => parse([pattern])), [], found);
  return found;
}

/** As `findAll`, for many patterns in one walk. */
export function finderOf(patterns: readonly string[]): (root: Json | undefined) => Found[] {
  const start = parse(patterns);
  return (root) => {
    const found: Found[] = [];
    walk(root, start, [], found);
    return found;
  };
}
