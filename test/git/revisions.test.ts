import { execFileSync } from "node:child_process";
import { readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lint } from "../../src/run/lint.js";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { placesIn, planIn, unreadIn } from "../support/outline.js";
import { createRepository } from "../support/repository.js";
import { configMap, pool } from "../support/samples.js";

const changesIn = async (cwd, options = {}) =>
  planIn(await lint({ cwd, ...options })).map((line) => line.replace(/^default | ConfigMap shop\//g, " ").trim());
const edited = (name) => configMap(name, { mode: "edited" });

/** `a` is changed in a commit on a branch, `b` in the index, `c` in the working tree, and `new` is untracked. */
function layered() {
  const repository = createRepository({
    "a.yaml": configMap("a"),
    "sub/b.yaml": configMap("b"),
    "c.yaml": configMap("c"),
    ".gitignore": "ignored.yaml\n",
  });
  repository.git("switch", "--create", "topic");
  repository.commit({ "a.yaml": edited("a") });
  repository.write({ "sub/b.yaml": edited("b") });
  repository.git("add", "sub/b.yaml");
  repository.write({ "c.yaml": edited("c"), "new.yaml": configMap("new"), "ignored.yaml": configMap("ignored") });
  return repository;
}

describe.concurrent("what is compared", () => {
  test.each([
    [{}, ["created new", "changed a", "changed b", "changed c"]],
    [{ base: "HEAD" }, ["created new", "changed b", "changed c"]],
    [{ staged: true }, ["changed b"]],
    [{ staged: true, base: "main" }, ["changed a", "changed b"]],
    [{ head: "topic" }, ["changed a"]],
    [{ paths: ["sub"] }, ["changed b"]],
  ])("%j", async (options, expected) => {
    expect(await changesIn(layered().root, options)).toEqual(expected);
  });

  test("on the default branch, only what is not committed", async () => {
    const { root, commit, write } = createRepository({ "a.yaml": configMap("a") });
    commit({ "b.yaml": configMap("b") });
    write({ "a.yaml": null });
    expect(await changesIn(root)).toEqual(["deleted a"]);
  });

  test("a stale branch is not blamed for what main did since", async () => {
    const { root, git, commit } = createRepository({ "a.yaml": configMap("a") });
    git("branch", "topic");
    commit({ "later.yaml": configMap("later") });
    git("switch", "topic");
    commit({ "a.yaml": edited("a") });
    expect(await changesIn(root, { base: "main" })).toEqual(["changed a"]);
  });

  test("a rename is nothing, and an object that leaves a PATH is not deleted", async () => {
    const { root, git } = createRepository({ "old/a.yaml": configMap("a") });
    git("mv", "old", "new");
    expect([await changesIn(root), await changesIn(root, { paths: ["old"] })]).toEqual([[], []]);
  });

  test("before and at the first commit, everything is new", async () => {
    const { root, git, write, commit } = createRepository();
    write({ "a.yaml": configMap("a") });
    expect(await changesIn(root)).toEqual(["created a"]);
    git("add", ".");
    expect(await changesIn(root, { staged: true })).toEqual(["created a"]);
    const first = commit();
    expect(await changesIn(root, { base: `${first}^`, head: first })).toEqual(["created a"]);
  });

  test("from a subfolder the whole repository counts, and paths are relative to it", async () => {
    const { root } = layered();
    expect(await changesIn(join(root, "sub"))).toHaveLength(4);
    expect(await changesIn(join(root, "sub"), { paths: ["b.yaml"] })).toEqual(["changed b"]);
  });

  test("a linked worktree", async () => {
    const { git } = createRepository({ "a.yaml": configMap("a") });
    const linked = join(temporaryFolder(), "linked");
    git("worktree", "add", "-b", "topic", linked);
    expect(await changesIn(writeFiles(linked, { "a.yaml": edited("a") }))).toEqual(["changed a"]);
  });

  test("odd file names", async () => {
    const names = [
      "with space.yaml",
      "-dash.yml",
      "naïve/日本.YAML",
      'quo"te\ttab.yaml',
      "[glob]*.yaml",
      "new\nline.yaml",
    ];
    const files = (make) => Object.fromEntries(names.map((name, index) => [name, make(`n${index}`)]));
    const { root, commit } = createRepository(files(configMap));
    commit(files(edited));
    expect(await changesIn(root, { base: "HEAD^", head: "HEAD" })).toHaveLength(names.length);
  });

  test("the index stays as it is, even when it is stale", async () => {
    const { root } = layered();
    utimesSync(join(root, "a.yaml"), 1, 1);
    const index = () => [readFileSync(join(root, ".git/index"), "hex"), statSync(join(root, ".git/index")).mtimeMs];
    const before = index();
    expect(await changesIn(root, { base: "HEAD" })).not.toContain("changed a");
    await lint({ cwd: root, staged: true, all: true });
    expect(index()).toEqual(before);
  });

  test("a link counts inside the repository, and is reported when it leads out", async () => {
    const { root, commit, write } = createRepository({
      "shared/pool.yaml": pool(0),
      "clusters/a/own.yaml": configMap("own"),
    });
    symlinkSync("../../shared", join(root, "clusters/a/shared"));
    commit();
    write({ "shared/pool.yaml": pool(3) });
    symlinkSync(join(writeFiles(temporaryFolder(), { "x.yaml": pool(9) }), "x.yaml"), join(root, "outside.yaml"));
    const report = await lint({ cwd: root });
    expect(placesIn(report)).toEqual(["pool-size-bounds shared/pool.yaml:8 [a,default]"]);
    expect(unreadIn(report)).toContain("leads out of the repository");
  });

  test("two folders, with head as the working directory or as an argument", async () => {
    const root = writeFiles(temporaryFolder(), {
      "old/sub/a.yaml": configMap("a"),
      "old/b.yaml": configMap("b"),
      "new/sub/a.yaml": edited("a"),
    });
    expect(await changesIn(root, { baseDir: "old", paths: ["new"] })).toEqual(["changed a", "deleted b"]);
    expect(await changesIn(join(root, "new"), { baseDir: "../old", paths: ["sub"] })).toEqual(["changed a"]);
  });

  test("--all finds a standing fault, also outside Git", async () => {
    const files = { "pool.yaml": pool(3) };
    expect(placesIn(await lint({ cwd: createRepository(files).root }))).toEqual([]);
    for (const cwd of [createRepository(files).root, writeFiles(temporaryFolder(), files)]) {
      expect(placesIn(await lint({ cwd, all: true }))).toEqual(["pool-size-bounds pool.yaml:8 [default]"]);
    }
  });
});

describe.concurrent("a run that cannot be done", () => {
  test("a shallow clone is told the command that cures it, and that command does", async () => {
    const origin = createRepository({ "a.yaml": configMap("a") });
    origin.git("switch", "--create", "topic");
    origin.commit({ "a.yaml": edited("a") });
    for (const flags of [["--no-single-branch"], []]) {
      const cwd = join(temporaryFolder(), "clone");
      origin.git("clone", "--depth=1", ...flags, `file://${origin.root}`, cwd);
      const { message } = await lint({ cwd, base: "origin/main" }).catch((error) => error);
      execFileSync("git", /run: git (.*)$/.exec(message)[1].split(" "), { cwd, stdio: "pipe" });
      expect(await changesIn(cwd, { base: "origin/main" })).toEqual(["changed a"]);
    }
  });

  test.each([
    [{ base: "nowhere" }, "there is no revision nowhere"],
    [{ base: "--output=x" }, "there is no revision --output=x"],
    [{ head: "HEAD", staged: true }, "pass one"],
    [{ paths: ["typo"] }, "typo is in neither revision"],
    [{ paths: [".."] }, "is outside"],
    [{ baseDir: "typo" }, "is not a folder"],
  ])("%j", async (options, message) => {
    await expect(lint({ cwd: layered().root, ...options })).rejects.toThrow(message);
  });

  test("outside Git", async () => {
    await expect(lint({ cwd: temporaryFolder() })).rejects.toThrow(/not in a Git repository; use --all/);
  });
});
