import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { findFixtures, runFixture } from "../../src/commands/test/fixtures.js";
import { PROJECT_ROOT } from "../support/repository.js";

const FIXTURES = join(PROJECT_ROOT, "fixtures");

for (const folder of findFixtures(FIXTURES)) {
  test(relative(FIXTURES, folder), async () => {
    expect(await runFixture(folder)).toEqual([]);
  });
}
