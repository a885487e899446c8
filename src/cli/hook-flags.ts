import { FAIL_ON } from "../api/fail-on.js";
import { FORMATS } from "../report/format.js";
import { DEFAULT_FLAGS, type LintFlags } from "./lint-run.js";

type Reader = (value: string) => Partial<LintFlags> | undefined;

const oneOf =
  (key: keyof LintFlags, choices: readonly string[]): Reader =>
  (value) =>
    choices.includes(value) ? { [key]: value } : undefined;

const SWITCHES = new Map<string, Partial<LintFlags>>([
  ["--staged", { staged: true }],
  ["--no-cache", { cache: false }],
]);

const READERS = new Map<string, Reader>([
  ["--base", (base) => ({ base })],
  ["--head", (head) => ({ head })],
  ["--format", oneOf("format", FORMATS)],
  ["--fail-on", oneOf("failOn", FAIL_ON)],
]);

/**
 * Reads the few flags that hooks pass, since loading Commander would be a quarter of what a commit with no manifest
 * may cost. Undefined for anything else, a mistake included, which is then left to Commander.
 */
export function readHookFlags(args: readonly string[]): LintFlags | undefined {
  const flags = { ...DEFAULT_FLAGS };
  for (let rest = [...args], arg; (arg = rest.shift()) !== undefined;) {
    let read = SWITCHES.get(arg);
    if (!read) {
      const [name = "", value = rest.shift()] = arg.split(/=(.*)/s);
      read = value && !value.startsWith("-") ? READERS.get(name)?.(value) : undefined;
    }
    if (!read) return undefined;
    Object.assign(flags, read);
  }
  return flags;
}
