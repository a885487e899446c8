// YAML and JSON that an object holds as text.
import { isObject, type Json, oncePerText, parseDocuments, repeatedKey } from "../../src/rule-kit/index.js";

export type Format = "YAML" | "JSON";

/** A problem never quotes the text, which may hold a password. */
export type Reading = { values: Json[]; problem?: undefined } | { values?: undefined; problem: string };

const VARIABLES = /\$\{[^{}\n]+\}|\$\(\w+\)|<path:[^>\n]+>/g;
const TEMPLATE = /\{\{|\{%|<%|\[\[ /;
const OTHER_FORMAT =
  /\.(sh|bash|py|rb|[cm]?js|ts|lua|sql|rego|hcl|tf|toml|ini|cnf|properties|env|txt|md|html?|css|xml|csv|j2|tm?pl|gotmpl|template|vcl|json5|jsonc|jsonnet|libsonnet|alloy|river)$/i;

function readJson(text: string): Reading {
  try {
    return { values: [JSON.parse(text.replace(/^\ufeff/, "")) as Json] };
  } catch (error) {
    const { message } = error as SyntaxError;
    const [, what, offset] =
      /^(Expected [^"]*?|Unterminated string|Bad [a-z ]+?)(?: in JSON)? at position (\d+)/.exec(message) ?? [];
    if (what === undefined)
      return { problem: message.includes("end of JSON") ? "it ends too early" : "a character is out of place" };
    const line = text.slice(0, Number(offset)).split("\n").length;
    return { problem: `${what.charAt(0).toLowerCase()}${what.slice(1)}, on its line ${line}` };
  }
}

const readYaml = oncePerText((text): Reading => {
  const { values, problem } = parseDocuments(text);
  return values ? { values } : { problem: `${problem.message}, on its line ${problem.line}` };
});

/** A variable may be filled in before the program reads the text, so it is no fault. */
export function read(text: string, format: Format): Reading {
  const reader = format === "JSON" ? readJson : readYaml;
  const plain = reader(text);
  if (plain.values || text.search(VARIABLES) < 0) return plain;
  const filled = text.replace(new RegExp(`^[ \\t]*(${VARIABLES.source})[ \\t]*$`, "gm"), "").replace(VARIABLES, "1");
  return reader(filled);
}

const isCollection = (value: Json | undefined): value is Json[] | Record<string, Json> =>
  typeof value === "object" && value !== null;

/** Nearly any prose is YAML too, so only nesting, or several plain keys, show that it was meant as such. */
function isStructured(value: Json): boolean {
  if (!isCollection(value)) return false;
  const keys = isObject(value) ? Object.keys(value) : [];
  if (!keys.every((key) => /^\S+$/.test(key))) return false;
  return (
    Object.values(value).some(isCollection) || (keys.length > 1 && keys.every((key) => /^[a-z][\w.-]*$/.test(key)))
  );
}

export const formatByName = (name: string): Format | undefined =>
  /\.json$/i.test(name) ? "JSON" : /\.ya?ml$/i.test(name) ? "YAML" : undefined;

/** The format that a text shows by parsing. */
function formatOf(name: string, text: string, mayBeYaml: boolean): Format | undefined {
  const named = formatByName(name);
  if (named) return read(text, named).values && named;
  if (OTHER_FORMAT.test(name)) return undefined;
  if (/^\s*(\{\s*"|\[\s*["{])/.test(text) && read(text, "JSON").values) return "JSON";
  return mayBeYaml && text.includes("\n") && read(text, "YAML").values?.some(isStructured) ? "YAML" : undefined;
}

/** Completes "… <name> …", where the text parsed before, or where a new file does not parse as its name says. */
export function breakageOf(name: string, was: string | undefined, is: string, mayBeYaml: boolean): string | undefined {
  if (is.trim() === "" || is.startsWith("ENC[")) return undefined;
  if (was === undefined) {
    const format = TEMPLATE.test(is) ? undefined : formatByName(name);
    // Some programs take comments in JSON, or one document on each line.
    if (!format || (format === "JSON" && /(^|\s)\/[/*]|\}\s*\n\{/.test(is))) return undefined;
    const { problem } = read(is, format);
    return problem && `is not valid ${format}: ${problem}`;
  }
  const format = formatOf(name, was, mayBeYaml);
  if (!format) return undefined;
  const { problem } = read(is, format);
  if (!problem) {
    const repeated = format === "YAML" ? repeatedKey(is) : undefined;
    return repeated && !repeatedKey(was)
      ? `repeats a key on its line ${repeated.line}, which strict readers refuse`
      : undefined;
  }
  // With no name to say otherwise, JSON may have been rewritten as YAML, or as a plain word.
  if (format === "JSON" && !formatByName(name) && !/^\s*[[{]/.test(is)) return undefined;
  return `no longer parses as ${format}: ${problem}`;
}
