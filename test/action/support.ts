import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { createRepository, PROJECT_ROOT, run } from "../support/repository.js";

/** What actions/checkout leaves by default: one commit, with no history and no branch. */
export function checkOut(origin, commit) {
  const clone = createRepository();
  origin.git("config", "uploadpack.allowAnySHA1InWant", "true");
  clone.git("remote", "add", "origin", `file://${origin.root}`);
  clone.git("fetch", "--quiet", "--depth=1", "origin", `${commit}:refs/remotes/pull/7/merge`);
  clone.git("checkout", "--quiet", "--detach", commit);
  return clone;
}

/** A pull request whose base branch has moved on since it was opened, with GitHub's test merge. */
export function pullRequest(baseFiles, headFiles) {
  const origin = createRepository(baseFiles);
  const fork = origin.git("rev-parse", "HEAD");
  const tip = origin.commit({ "unrelated.txt": "someone else's work" });
  origin.git("checkout", "--quiet", "-b", "topic", fork);
  const head = origin.commit(headFiles);
  origin.git("checkout", "--quiet", "--detach", tip);
  origin.git("merge", "--quiet", "--no-edit", "topic");
  return { origin, fork, tip, head, merge: origin.git("rev-parse", "HEAD") };
}

/** Runs the built entry point with the environment that action.yml and the runner give it. */
export async function runAction(clone, { name = "pull_request", payload, inputs = {}, api = undefined, env = {} }) {
  const temp = writeFiles(temporaryFolder(), { event: JSON.stringify(payload), output: "", summary: "" });
  const given = { "github-token": api ? "workflow-token" : "", ...inputs };
  const result = await run(process.execPath, [join(PROJECT_ROOT, "dist/library/action.js")], {
    cwd: clone.root,
    env: {
      GITHUB_EVENT_NAME: name,
      GITHUB_EVENT_PATH: join(temp, "event"),
      GITHUB_OUTPUT: join(temp, "output"),
      GITHUB_STEP_SUMMARY: join(temp, "summary"),
      GITHUB_SHA: clone.git("rev-parse", "HEAD"),
      GITHUB_REPOSITORY: "example/fleet",
      GITHUB_API_URL: api?.url ?? "",
      RUNNER_TEMP: temp,
      ...env,
      ...Object.fromEntries(
        Object.entries(given).map(([key, value]) => [`INPUT_${key.toUpperCase().replaceAll("-", "_")}`, value]),
      ),
    },
  });
  const outputs = readFileSync(join(temp, "output"), "utf8").matchAll(/^(.+)<<.+\n(.*)$/gm);
  return {
    ...result,
    temp,
    summary: readFileSync(join(temp, "summary"), "utf8"),
    outputs: Object.fromEntries([...outputs].map(([, key, value]) => [key, value])),
  };
}
