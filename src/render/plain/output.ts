import type { Problem } from "../../manifest/documents.js";
import type { ParsedFile } from "../../manifest/objects.js";
import type { Output } from "../unit.js";

const DECLARES_TYPE = /^[ \t{,-]*apiVersion *:|["']apiVersion["']\s*:/m;
const TEMPLATE_MARK = /\{\{|\{%|<%/;
// A line that is a directive, or whose whole value is one. Braces inside a string do not make a template.
const TEMPLATE_LINE = /^(?:[ \t]*(?:- +)?(?:[\w./-]+: +)?)(?:\{\{|\{%|<%)/m;

function isTemplate(text: string, { message, line }: Problem): boolean {
  const nearby = text.split("\n").slice(Math.max(line - 2, 0), line);
  return message.includes("{{") || (TEMPLATE_LINE.test(text) && nearby.some((near) => TEMPLATE_MARK.test(near)));
}

/**
 * What a plain file gives. One that does not parse is a failure only if it is meant as a finished manifest.
 * `textOf` gives nothing for a file that is too large to hold.
 */
export function plainOutput(
  { objects: parsed, malformed, problem }: ParsedFile,
  file: string,
  key: string,
  textOf: () => string | undefined,
): Output {
  const objects = parsed.map(({ object, at }) => ({ object, origin: { file, at } }));
  if (!problem) return { objects, malformed: malformed.map((document) => ({ ...document, file })) };
  const text = textOf();
  const failure = { ...problem, file };
  const leftOut = (reason: string): Output => ({ objects, gaps: [{ reason, file, key }] });
  if (text === undefined) return file.endsWith(".json") ? leftOut(problem.message) : { objects, failure };
  if (text.includes("\0") && DECLARES_TYPE.test(text.replaceAll("\0", ""))) {
    return { objects, failure: { message: "it looks like UTF-16 with no byte order mark; save it as UTF-8", file } };
  }
  if (!DECLARES_TYPE.test(text)) return { objects, unparsed: failure };
  return isTemplate(text, problem) ? leftOut("a template outside any chart cannot be rendered") : { objects, failure };
}
