import { Command, CommanderError } from "commander";
import { RunError } from "../base/errors.js";
import { packageVersion } from "../base/package-root.js";
import { registerLintCommand } from "./lint-command.js";

const NEEDS_SUBCOMMANDS = /^(snapshot|rules|explain|targets|rbac|test|baseline|init|-h|--help)$/;

const CLOSING_HELP = `
A folder that has a command's name is written ./test.

Examples:
  lint-manifests                           the working tree against the default branch
  lint-manifests --context prod            the same, with the cluster's live state
  lint-manifests --all clusters/prod       standing faults too
  helm template app ./chart | lint-manifests -

Exit codes:
  0  nothing at or above --fail-on
  1  findings
  2  the run could not be done`;

function refuseEarlyFlags(program: Command, subcommand: Command): void {
  const early = program.options.find((option) => program.getOptionValueSource(option.attributeName()) === "cli");
  if (!early) return;
  const name = subcommand.name();
  throw new RunError(`${name} is a command, so its flags come after it; for a folder of that name, write ./${name}`);
}

export async function runProgram(args: string[]): Promise<void> {
  const program = new Command("lint-manifests")
    .description("Says what a GitOps change will break once it is merged and applied.")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .configureHelp({ helpWidth: Math.min(process.stdout.columns || 120, 120) })
    .addHelpText("after", CLOSING_HELP)
    .hook("preSubcommand", refuseEarlyFlags);
  registerLintCommand(program);
  if (args.some((arg) => /^(-V|--version|-h|--help)$/.test(arg))) {
    program.version(packageVersion(), "-V, --version", "print the version");
  }
  if (args.some((arg) => NEEDS_SUBCOMMANDS.test(arg))) {
    const { registerSubcommands } = await import("./subcommands.js");
    registerSubcommands(program);
  }
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // Commander ends --help and --version by throwing, too.
    if (error.exitCode !== 0) throw new RunError(`${error.message.replace(/^error: |\.$/g, "")}; see --help`);
  }
}
