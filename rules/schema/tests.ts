import {
  finderOf,
  get,
  getString,
  holdsUnresolved,
  type Json,
  oncePer,
  type Path,
  unique,
} from "../../src/rule-kit/index.js";
import { Checklist } from "./checklist.js";
import { conflict, invalid } from "./problem.js";

/** A check as a row: where, as `findAll` takes it; what is refused there; and the words for it. */
export type Test = [at: string, isRefused: (value: Json, key: string) => boolean, says: string, fix: string];

export const outside =
  (least: number, most: number) =>
  (value: Json): boolean =>
    typeof value === "number" && (value < least || value > most);
export const misses =
  (pattern: RegExp) =>
  (value: Json): boolean =>
    typeof value === "string" && !pattern.test(value);

export function repeats(list: Json, field: string): boolean {
  const values = (Array.isArray(list) ? list : []).flatMap((item) => getString(item, field) || []);
  return unique(values).length < values.length;
}

const finderFor = oncePer((tests: readonly Test[]) => finderOf(tests.map(([at]) => at)));

export function runTests(list: Checklist, tests: readonly Test[], at: Path = []): void {
  for (const { value, path, pattern } of finderFor(tests)(get(list.object, at))) {
    const test = tests[pattern];
    if (!test?.[1](value, String(path.at(-1))) || holdsUnresolved(value)) continue;
    const [, , says, fix] = test;
    list.add(
      typeof value === "object" ? conflict([...at, ...path], [], says, fix) : invalid([...at, ...path], says, fix),
    );
  }
}
