import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { builtInRules } from "../../rules/index.js";
import { expectationOf, findFixtures } from "../../src/commands/test/fixtures.js";
import { temporaryFolder } from "../support/files.js";
import { PROJECT_ROOT, run } from "../support/repository.js";

test("every rule's folder is in the index", () => {
  const folders = readdirSync(join(PROJECT_ROOT, "rules")).filter((name) => name !== "index.ts");
  expect(builtInRules.map(({ id }) => id).sort()).toEqual(folders.sort());
});

describe.each(builtInRules)("$id", ({ id, summary, options = {} }) => {
  test("has a summary, and a page with the agreed sections", () => {
    expect(summary).toMatch(/^\S.{9,}$/);
    const page = readFileSync(join(PROJECT_ROOT, "rules", id, "README.md"), "utf8");
    const names = Object.keys(options);
    expect(page).toMatch(new RegExp(`^# ${id}\\n\\n[^#\\s]`));
    expect(page.replace(/^```[^]*?^```/gm, "").match(/(?<=^## ).*/gm)).toEqual(
      ["What breaks", "Why", "Remedy", names.length > 0 && "Options", "Limits", "Sources"].filter(Boolean),
    );
    for (const name of names) expect(page).toContain(`\`${name}\``);
  });

  test("has harmful and harmless fixtures", () => {
    const cases = findFixtures(join(PROJECT_ROOT, "fixtures", id)).map(expectationOf);
    expect(new Set(cases.map(({ rule }) => rule))).toEqual(new Set([id]));
    expect(new Set(cases.map(({ findings }) => findings.length > 0))).toEqual(new Set([true, false]));
  });
});

test("the generated index links every rule, and its check notices an edit", async () => {
  const output = join(temporaryFolder(), "rules.md");
  const generate = (...args) =>
    run(process.execPath, [join(PROJECT_ROOT, "scripts/generate-docs.js"), "--output", output, ...args]);
  await generate();
  for (const { id } of builtInRules) expect(readFileSync(output, "utf8")).toContain(`(../rules/${id}/README.md)`);
  expect(await generate("--check")).toMatchObject({ status: 0 });
  appendFileSync(output, "\nA line by hand.\n");
  expect(await generate("--check")).toMatchObject({ status: 1, stderr: expect.stringContaining("stale") });
});
