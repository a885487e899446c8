// Real history: consecutive commits of a clone, against what a team's own script would spend on building everything.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse, stringify } from "yaml";
import { runOnce } from "./measure.js";

const COMMITS = 50;
const LISTS = ["resources", "bases", "components"];
const isRemote = (entry) => /^(https?:|ssh:|git@|github\.com)/.test(entry);

function read(file) {
  try {
    return parse(readFileSync(file, "utf8"), { uniqueKeys: false }) ?? {};
  } catch {
    return {};
  }
}

/** The commands that build every unit of a checkout. Remote bases are taken out, since the linter fetches none here either. */
function unitsOf(files) {
  const used = new Set();
  const kustomizations = files.filter((file) => /\/kustomization\.ya?ml$/.test(file));
  for (const file of kustomizations) {
    const document = read(file);
    const entries = LISTS.flatMap((list) => document[list] ?? []);
    for (const entry of entries) used.add(join(dirname(file), String(entry), "."));
    if (document.kind === "Component") used.add(dirname(file));
    if (!entries.some(isRemote) && !document.helmCharts && !document.generators) continue;
    for (const list of LISTS) document[list] &&= document[list].filter((entry) => !isRemote(entry));
    writeFileSync(file, stringify({ ...document, helmCharts: undefined, generators: undefined }));
  }
  const folders = kustomizations.map(dirname).filter((folder) => !used.has(folder) && !used.has(`${folder}/`));
  return [
    ...folders.map((folder) => ["kustomize", "build", "--load-restrictor=LoadRestrictionsNone", folder]),
    ...files.filter((file) => basename(file) === "Chart.yaml").map((file) => ["helm", "template", dirname(file)]),
  ];
}

export function history(clone, scratch, cli) {
  const cwd = join(scratch, basename(clone));
  const git = (...args) => execFileSync("git", args, { cwd, encoding: "utf8", maxBuffer: 1 << 28 }).trim();
  const origin = spawnSync("git", ["-C", clone, "remote", "get-url", "origin"], { encoding: "utf8" }).stdout.trim();
  execFileSync("git", ["clone", "--quiet", "--shared", clone, cwd]);
  if (origin) git("remote", "set-url", "origin", origin);

  const units = unitsOf(
    git("ls-files", "-z")
      .split("\0")
      .map((file) => join(cwd, file))
      .filter(existsSync),
  );
  const started = performance.now();
  for (const [program, ...args] of units) spawnSync(program, args, { stdio: "ignore" });
  const yardstick = { seconds: (performance.now() - started) / 1000, mebibytes: NaN };

  const lint = (base, head, ...flags) =>
    runOnce({ cwd, command: [process.execPath, cli, "--base", base, "--head", head, "--fail-on", "never", ...flags] });
  rmSync(process.env.LINT_MANIFESTS_CACHE, { recursive: true, force: true });
  const cold = lint("HEAD", "HEAD", "--all");
  const warm = lint("HEAD", "HEAD", "--all");

  // The cache starts as a run on the default branch would have left it before the first of the commits.
  rmSync(process.env.LINT_MANIFESTS_CACHE, { recursive: true, force: true });
  const commits = git("rev-list", "--first-parent", "--reverse", `--max-count=${COMMITS}`, "HEAD").split("\n");
  lint(`${commits[0]}^`, `${commits[0]}^`, "--all");
  const runs = commits.map((commit) => lint(`${commit}^`, commit)).sort((a, b) => a.seconds - b.seconds);
  return {
    [`yardstick: ${units.length} builds, one after another`]: yardstick,
    "`--all`, cold": cold,
    "`--all`, warm": warm,
    [`${runs.length} consecutive commits, median`]: runs[runs.length >> 1],
    "the same, 95th percentile": runs[Math.ceil(runs.length * 0.95) - 1],
  };
}
