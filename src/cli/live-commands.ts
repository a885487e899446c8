import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Command } from "commander";
import { codeOf, messageOf, RunError } from "../base/errors.js";
import { makeFolder } from "../base/make-folder.js";
import { count } from "../base/prose.js";
import type { RbacFlags } from "../commands/rbac.js";
import type { SnapshotFlags } from "../commands/take-snapshot.js";
import { visible } from "../report/plain.js";
import { optionsOf, type Flags } from "./flag-values.js";
import { addConfigFlags, nonEmpty, repeatable, seconds } from "./flags.js";
import { withProgress } from "./terminal.js";

const say = (text: string): void => void process.stderr.write(`lint-manifests: ${visible(text)}\n`);

async function save(file: string, text: string): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  try {
    makeFolder(dirname(file));
    // Renaming over a pipe or a device would replace it.
    const isSpecial = statSync(file, { throwIfNoEntry: false })?.isFile() === false;
    await (isSpecial ? writeFile(file, text) : writeFileAtomic(file, text));
  } catch (error) {
    throw new RunError(
      `${file} cannot be written (${codeOf(error) ?? messageOf(error)}); name a file that you may write`,
    );
  }
}

async function snapshot(folder: string | undefined, flags: Flags & SnapshotFlags & { output?: string }): Promise<void> {
  const [{ takeSnapshot }, { formatSnapshot }] = await Promise.all([
    import("../commands/take-snapshot.js"),
    import("../live/snapshot-format.js"),
  ]);
  const options = optionsOf(flags, folder === undefined ? [] : [folder]);
  const taken = await withProgress((onProgress) => takeSnapshot({ ...options, onProgress }, flags));
  taken.warnings.forEach(say);
  const { output = "-" } = flags;
  if (output === "-") return void process.stdout.write(formatSnapshot(taken.snapshot));
  await save(output, formatSnapshot(taken.snapshot));
  const kinds = Object.values(taken.snapshot.kinds);
  const objects = kinds.reduce((sum, { objects }) => sum + (Object.values(objects)[0]?.length ?? 0), 0);
  say(`wrote ${count(objects, "object")} of ${count(kinds.length, "kind")} to ${output}`);
}

async function rbac(folder: string | undefined, flags: Flags & RbacFlags): Promise<void> {
  const { rbacManifests } = await import("../commands/rbac.js");
  process.stdout.write(await rbacManifests(optionsOf(flags, folder === undefined ? [] : [folder]), flags));
}

function addCoverageFlags(command: Command): Command {
  return addConfigFlags(command)
    .argument("[DIR]", "outside Git, the folder of manifests whose kinds to cover")
    .optionsGroup("Coverage (default: the kinds that the rules read, and those that the repository declares):")
    .option("--target <NAME>", "the target that the cluster is", nonEmpty)
    .option("--kind <KIND>", "also this kind, as Kind.group; repeatable", repeatable)
    .option("--exclude-kind <KIND>", "not this kind; repeatable", repeatable);
}

export function registerLiveCommands(program: Command): void {
  const record = program
    .command("snapshot")
    .description("record a cluster's live state, for --live")
    .option("--output <FILE>", "write it here, whole or not at all (default: standard output)", nonEmpty)
    .optionsGroup("Cluster:")
    .option("--context <NAME>", "this kubeconfig context (default: the one configured for --target)", nonEmpty)
    .option("--kubeconfig <FILE>", "this kubeconfig", nonEmpty)
    .option("--in-cluster", "the cluster that this pod runs in")
    .option("--namespace <NAME>", "for objects that name none (default: the context's)", nonEmpty)
    .option("--request-timeout <SECONDS>", "how long to wait for one request", seconds);
  addCoverageFlags(record)
    .option("--all-kinds", "every kind that is served, but Secret")
    .option("--only-namespace <NAME>", "only this namespace, and cluster-scoped kinds; repeatable", repeatable)
    .option("--no-schemas", "leave out the OpenAPI schemas")
    .action(snapshot);

  const role = program
    .command("rbac")
    .description("print the least role that the rules need")
    .option("--name <NAME>", "the ClusterRole's name", nonEmpty, "lint-manifests")
    .option("--service-account <NAMESPACE/NAME>", "also print this account, and its binding", nonEmpty);
  addCoverageFlags(role).action(rbac);
}
