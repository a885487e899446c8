// A kind that a rule looks up without declaring it would be forbidden by `rbac`, and missing from a snapshot.
import { cpSync, existsSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test, vi } from "vitest";
import { takeInventory } from "../../src/commands/inventory.js";
import { findFixtures, runFixture } from "../../src/commands/test/fixtures.js";
import { Dump } from "../../src/live/dump.js";
import { temporaryFolder } from "../support/files.js";
import { PROJECT_ROOT } from "../support/repository.js";

const FIXTURES = join(PROJECT_ROOT, "fixtures");
const [get, list] = [vi.spyOn(Dump.prototype, "get"), vi.spyOn(Dump.prototype, "list")];

for (const folder of findFixtures(FIXTURES).filter((folder) => existsSync(join(folder, "live.yaml")))) {
  test(`covers every kind that ${relative(FIXTURES, folder)} looks up`, async () => {
    vi.clearAllMocks();
    await runFixture(folder);
    const asked = [...get.mock.calls.map(([ref]) => ref.kind), ...list.mock.calls.map(([kind]) => kind)];
    const cwd = temporaryFolder();
    cpSync(folder, cwd, { recursive: true, filter: (file) => !file.endsWith("live.yaml") });
    const { kinds } = await takeInventory({ cwd, paths: ["."] });
    expect([...kinds, "Secret"]).toEqual(expect.arrayContaining(asked));
  });
}
