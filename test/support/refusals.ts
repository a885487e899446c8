import { expect, test } from "vitest";
import { patched } from "./fleet.js";
import { findingsOf } from "./lint-states.js";

/** For each `[field, refused, admitted]`: the webhook refuses the first value there, and takes the second. */
export function refusals(object, prefix, rows, type = "modified") {
  test.each(rows)("%s: %j", async (field, refused, admitted) => {
    const errorsWith = async (value) => {
      const head = [patched(object, { [prefix ? `${prefix}.${field}` : field]: value })];
      const findings = await findingsOf("webhook-refusal", { base: type === "created" ? [] : [object], head });
      return findings.map(({ severity, message }) => `${severity}: ${message}`);
    };
    expect(await errorsWith(refused)).toEqual([expect.stringMatching(/^error: .* will refuse/)]);
    expect(await errorsWith(admitted)).toEqual([]);
  });
}
