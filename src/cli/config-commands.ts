import { relative } from "node:path";
import type { Command } from "commander";
import { count } from "../base/prose.js";
import { visible } from "../report/plain.js";
import { optionsOf, type Flags } from "./flag-values.js";
import { addLiveFlags, addSelectionFlags, nonEmpty } from "./flags.js";
import { withProgress } from "./terminal.js";

const shown = (file: string): string => visible(relative(process.cwd(), file));

async function init(): Promise<void> {
  const { initConfig } = await import("../commands/init.js");
  process.stdout.write(`Wrote ${shown(await initConfig(process.cwd()))}\n`);
}

async function baseline({ output, prune, ...flags }: Flags & { output?: string; prune?: boolean }): Promise<void> {
  const { writeBaseline } = await import("../commands/write-baseline.js");
  const { file, total, added, dropped } = await withProgress((onProgress) =>
    writeBaseline({ ...optionsOf(flags), onProgress }, { output, prune }),
  );
  process.stdout.write(`Wrote ${shown(file)}: ${count(total, "finding")} (${added} added, ${dropped} dropped)\n`);
}

export function registerConfigCommands(program: Command): void {
  const command = program
    .command("baseline")
    .description("accept what --all reports today, so that only new faults fail")
    .option("--output <FILE>", "write here (default: the configured baseline)", nonEmpty)
    .option("--prune", "only drop the entries whose findings are gone");
  addLiveFlags(addSelectionFlags(command)).action(baseline);
  program.command("init").description("write a starting .lint-manifests.yaml").action(init);
}
