import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Cache } from "../../src/base/cache.js";
import { temporaryFolder } from "../support/files.js";

afterEach(() => vi.unstubAllEnvs());

test("results older than 30 days are dropped, by at most one run a day", () => {
  const root = temporaryFolder();
  vi.stubEnv("LINT_MANIFESTS_CACHE", root);
  const folder = join(root, "results");
  const age = (names, days) => {
    const then = new Date(Date.now() - days * 24 * 60 * 60 * 1000);
    for (const name of names) utimesSync(join(folder, name), then, then);
  };
  const store = (key) => new Cache(true).write(key, Buffer.from(key));
  const kept = () => ["old", "recent", "new"].filter((key) => new Cache(true).read(key)?.toString() === key);

  store("old");
  const old = readdirSync(folder).filter((name) => name !== "swept");
  age(old, 31);
  store("recent");
  expect(kept()).toEqual(["old", "recent"]);

  age(readdirSync(folder), 29);
  age(old, 31);
  store("new");
  expect(kept()).toEqual(["recent", "new"]);
});
