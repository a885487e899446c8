import { Command } from "commander";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readHookFlags } from "../../src/cli/hook-flags.js";
import { registerLintCommand } from "../../src/cli/lint-command.js";

function readByCommander(args) {
  const program = new Command().exitOverride().configureOutput({ outputError: () => {} });
  registerLintCommand(program);
  program.action(() => {}).parse(args, { from: "user" });
  return { paths: program.args, ...program.opts() };
}

test("whatever the quick reader accepts, Commander reads in the same way", () => {
  const words = fc.constantFrom(
    ...["--staged", "--no-cache", "--base main", "--base=a=b", "--head HEAD~1", "--format json", "--fail-on=warning"],
    ...["--base", "--base=", "--head --staged", "--format yaml", "--staged=no", "--all", "--", "-", "clusters", ""],
  );
  const defaults = readByCommander([]);
  let accepted = 0;
  fc.assert(
    fc.property(fc.array(words, { maxLength: 4 }), (given) => {
      const args = given.flatMap((text) => text.split(" "));
      const flags = readHookFlags(args);
      if (!flags) return;
      accepted++;
      expect({ ...defaults, ...flags }).toEqual(readByCommander(args));
    }),
    { numRuns: 2000 },
  );
  expect(accepted).toBeGreaterThan(300);
});
