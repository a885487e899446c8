import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, vi } from "vitest";

// Each test file gets its own home for temporary files and caches, and sees nothing of the user's Git or cluster.
const scratch = mkdtempSync(join(tmpdir(), "lint-manifests-test-"));
const original = { ...process.env };
// The next file runs in this process too.
afterAll(() => {
  rmSync(scratch, { recursive: true, force: true });
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, original);
  vi.restoreAllMocks();
});

for (const name of Object.keys(process.env))
  if (/^(GIT_|KUBERNETES_|PRE_COMMIT_|GITHUB_)|_PROXY$/i.test(name)) delete process.env[name];
Object.assign(process.env, {
  PATH: [process.env.PATH, join(import.meta.dirname, "../../.tools/programs/bin")].join(delimiter),
  TMPDIR: scratch,
  XDG_CACHE_HOME: join(scratch, "cache"),
  KUBECONFIG: join(scratch, "no-kubeconfig"),
  GIT_CONFIG_GLOBAL: join(scratch, "no-gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
});
