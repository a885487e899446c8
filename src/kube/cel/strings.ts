import type { RE2JS } from "re2js";
import {
  asPrefix,
  DNS_1035_LABEL,
  DNS_LABEL,
  DNS_SUBDOMAIN,
  LABEL_VALUE,
  QUALIFIED_NAME,
  type Syntax,
} from "../names.js";
import { goPattern } from "../pattern.js";
import { FORMATS } from "../schema/formats.js";
import { spend, spendOnText } from "./budget.js";
import { fail } from "./errors.js";
import type { Library } from "./library.js";
import { entriesOf, isList, known, optionalOf, textOf, type CelValue } from "./values.js";

function patternFor(text: string, source: string): RE2JS {
  spend(Math.ceil((text.length + 1) / 10) * Math.ceil(source.length / 4));
  return goPattern(source) ?? fail("the regular expression is not valid");
}

function findAll(text: string, source: string, limit = -1n): string[] {
  const matcher = patternFor(text, source).matcher(text);
  const found: string[] = [];
  while (found.length !== Number(limit) && matcher.find()) {
    // Each search may read all that is left of the text.
    spendOnText(text.length - matcher.start() + 1);
    found.push(matcher.group() ?? "");
  }
  return found;
}

function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const parts = old === "" ? ["", ...Array.from(text), ""] : text.split(old);
  spendOnText(parts.length * replacement.length);
  const kept = limit < 0 ? [] : parts.splice(Number(limit) + 1);
  return [parts.join(replacement), ...kept].join(old);
}

function join(items: CelValue[], separator = ""): string {
  const texts = items.map((item) => (typeof known(item) === "string" ? textOf(item) : fail("join takes strings")));
  spendOnText(texts.length * separator.length);
  return texts.join(separator);
}

function shown(value: CelValue): string {
  spend(1);
  if (isList(value)) return `[${value.map(quoted).join(", ")}]`;
  const entries = entriesOf(value)?.map(([key, item]) => `${quoted(key)}:${quoted(item)}`);
  return entries ? `{${entries.sort().join(", ")}}` : textOf(value);
}

const quoted = (value: CelValue): string => (typeof value === "string" ? JSON.stringify(textOf(value)) : shown(value));

const RADIXES: Record<string, number> = { b: 2, o: 8, x: 16, X: 16 };

function format(template: string, values: CelValue[]): string {
  let next = 0;
  return template.replace(/%(?:\.(\d{1,2}))?([%sdfeboxX])/g, (_, precision: string | undefined, verb: string) => {
    if (verb === "%") return "%";
    if (next >= values.length) fail("format has too few arguments");
    const value = known(values[next++] ?? null);
    if (verb === "f") return Number(value).toFixed(Number(precision ?? 6));
    if (verb === "e") return Number(value).toExponential(Number(precision ?? 6));
    const radix = RADIXES[verb];
    if (radix === undefined) return shown(value);
    const digits = typeof value === "bigint" ? value.toString(radix) : Buffer.from(textOf(value)).toString("hex");
    return verb === "X" ? digits.toUpperCase() : digits;
  });
}

export class NamedFormat {
  constructor(readonly syntax: Syntax) {}
}

const SYNTAXES = new Map<string, Syntax>([
  ...Object.entries({ dns1123Label: DNS_LABEL, dns1123Subdomain: DNS_SUBDOMAIN, dns1035Label: DNS_1035_LABEL }).flatMap(
    ([name, syntax]) => [[name, syntax] as const, [`${name}Prefix`, asPrefix(syntax)] as const],
  ),
  ["qualifiedName", QUALIFIED_NAME],
  ["labelValue", LABEL_VALUE],
  ...Object.entries(FORMATS)
    .filter(([name]) => ["uri", "uuid", "byte", "date", "datetime"].includes(name))
    .map(([name, accepts]) => [name, { description: `a valid ${name}`, accepts }] as const),
]);

export const STRINGS: Library = {
  "string._matches(string): bool": (text: string, source: string) => patternFor(text, source).test(text),
  "_matches(string, string): bool": (text: string, source: string) => patternFor(text, source).test(text),
  "string.find(string): string": (text: string, source: string) => findAll(text, source, 1n)[0] ?? "",
  "string.findAll(string): list<string>": findAll,
  "string.findAll(string, int): list<string>": findAll,
  "string.charAt(int): string": (text: string, index: bigint) =>
    [...Array.from(text), ""][Number(index)] ?? fail("the index is out of range"),
  "string.replace(string, string): string": replace,
  "string.replace(string, string, int): string": replace,
  "string.reverse(): string": (text: string) => Array.from(text).reverse().join(""),
  "string.format(list<dyn>): string": format,
  "list<dyn>._join(): string": join,
  "list<dyn>._join(string): string": join,
  "strings_quote(string): string": quoted,

  ...Object.fromEntries(
    [...SYNTAXES].map(([name, syntax]) => [`format_${name}(): Format`, () => new NamedFormat(syntax)]),
  ),
  "format_named(string): optional<Format>": (name: string) => {
    const syntax = SYNTAXES.get(name);
    return optionalOf(syntax && new NamedFormat(syntax));
  },
  "Format.validate(string): optional<list<string>>": ({ syntax }: NamedFormat, text: string) =>
    optionalOf(syntax.accepts(text) ? undefined : [`must be ${syntax.description}`]),
};
