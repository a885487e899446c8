import { HIDDEN, SecretMask } from "./mask.js";

// When a build fails, nothing shows which of its input would have ended up in a Secret. So its message loses
// whatever stands in the place of a value in the files that could feed one.

const KEYS = /(?:^[\s-]*|[{,]\s*)["']?[\w./-]+["']?:(?=\s|$|["'[{\d])/gm;
const PUBLIC_LINE = /^[\s-]*(?:apiVersion|kind|op|path): *[\w./-]+ *$/gm;
const WORD = /[\p{L}\p{N}]+/gu;
/** What the renderers' own sentences are made of. */
const VOCABULARY =
  /^(?:yaml|json|error|string|values?|templates?|name|kind|file|path|line|type|data|secrets?|charts?)$/i;

/** A template's own text, and the strings in its actions, but for those that are meant as messages or names. */
export function literalsOf(template: string): string {
  return template.replace(/\{\{.*?\}\}/gs, (action) =>
    /\b(required|fail|include|template|define)\b|\/\*/.test(action) ? "" : (action.match(/"[^"\n]*"/g) ?? []).join(" "),
  );
}

/** `texts` may not parse. `known` holds text that is surely public, such as the names of files. */
export function hideWritten(message: string, texts: readonly string[], known = ""): string {
  const values = texts.flatMap((text) =>
    text
      .replace(/^\s*#.*/gm, "")
      .replace(PUBLIC_LINE, "")
      .replace(KEYS, "\n")
      .split("\n"),
  );
  const wholes = values.map((value) => value.replace(/^[\s"'-]+|[\s"',}\]]+$/g, ""));
  const words = new Set(values.flatMap((value) => value.match(WORD) ?? []));
  const isPublic = new Set(known.match(WORD));
  const mask = new SecretMask();
  mask.note(
    [...wholes, ...words].filter((text) => !isPublic.has(text) && !VOCABULARY.test(text) && !known.includes(text)),
  );
  const alone = new Set(wholes);
  return (
    mask
      .hide(message)
      // Go's YAML reader quotes the start of a value like this.
      .replace(/`[^`]*`/g, HIDDEN)
      .replace(WORD, (word) =>
        word.length > 5 && alone.has(word) && !isPublic.has(word) && !VOCABULARY.test(word) ? HIDDEN : word,
      )
  );
}
