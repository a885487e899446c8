import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { crowd, statesOf } from "./crowd.js";
import { runOnce } from "./measure.js";

/** Runs every harmful fixture among 1,000 and 10,000 copies of itself. Gives, for each rule, the one that grows most. */
export function measureRules(fixtures, scratch, command) {
  const worst = new Map();
  const expectations = readdirSync(fixtures, { recursive: true }).filter((file) => file.endsWith("expect.yaml"));
  for (const file of expectations.sort()) {
    const { rule, findings } = parse(readFileSync(join(fixtures, file), "utf8"));
    const states = findings.length > 0 && statesOf(join(fixtures, dirname(file)));
    if (!states) continue;
    const [small, large] = [1000, 10_000].map((size) => {
      rmSync(scratch, { recursive: true, force: true });
      const { cwd, args } = crowd(scratch, states, size);
      return runOnce({ cwd, command: [...command, ...args] });
    });
    const growth = large.seconds / small.seconds;
    // The table takes many minutes to complete.
    console.error(`${dirname(file)}: ${large.seconds.toFixed(1)} s, ${growth.toFixed(1)} times`);
    if (growth > (worst.get(rule)?.[1].growth ?? 0)) worst.set(rule, [dirname(file), { ...large, growth }]);
  }
  return Object.fromEntries(worst.values());
}
