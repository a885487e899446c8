import { patched } from "./fleet.js";
import { expect, test } from "vitest";
import { findingsOf } from "./lint-states.js";

/**
 * One test per row of `[situation, states, ...expected]`. Each expected finding is `severity Kind path`, or any start
 * of that; a regular expression after it must match its JSON. A row with none expects silence.
 */
export function verdicts(rule, rows) {
  test.each(rows)("%s", async (_, states, ...expected) => {
    const findings = await findingsOf(rule, states);
    const summaries = findings.map(({ severity, object, path }) => `${severity} ${object.kind} ${path ?? ""}`);
    const wanted = expected.filter((item) => typeof item === "string");
    expect(summaries.map((summary, index) => summary.slice(0, wanted[index]?.length))).toEqual(wanted);
    for (const pattern of expected.filter((item) => item instanceof RegExp)) {
      expect(JSON.stringify(findings)).toMatch(pattern);
    }
  });
}

/** The states of a change to one object, among others that stay. */
export const edit = (was, is, others = [], live = undefined) => ({
  base: [was ?? [], others].flat(),
  head: [is ?? [], others].flat(),
  live,
});

/** The states of a change that sets some fields of one object. */
export const setting = (object, fields, others = [], live = undefined) =>
  edit(object, patched(object, fields), others, live);
