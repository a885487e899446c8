import { getOrAdd } from "../../base/collections.js";
import { base64Forms, readingsOf } from "./encodings.js";
import { credentialsIn } from "./in-text.js";
import type { Span } from "./spans.js";

/** Anything shorter turns up by chance. */
const SHORTEST = 4;
const NO_SECRET = /^(true|false|null|\W*|https?:\/\/)$/i;
const AS_NAME = "\0";

/** Such a value also occurs in ordinary sentences. No word has five consonants in a row. */
export const isCommonWord = (value: string): boolean =>
  /^(?:[a-z]{1,11}|\d{1,5})$/.test(value) && !/[^aeiouy\d]{5}/.test(value.replace(/sql|[sct]h|ng/g, "x"));

/** Marks a value, such as a user's name, that the manifests may rightly repeat inside their own names. */
export const asName = (value: string): string => (/^[A-Za-z\d][\w.-]{0,62}$/.test(value) ? AS_NAME + value : value);

/** A word where a value stands: in quotes, or after `=` or `:`. It is neither a key, nor the start of a longer name. */
const IN_VALUE = /(?<=["'`=:]|: )[\w.-]*\w(?=["'`](?!\s*:)|[@;&,)}\]]|\.?[ \t]*$| +-| +\w+=)/gm;
const IN_COMMAND = /(?<=\s)[a-z]{8,}(?!\S)/g;

/** A value may be a whole file, of which a message or a diff shows one line, or one setting. */
function partsOf(value: string): string[] {
  const lines = value.includes("\n") ? value.split("\n").map((line) => line.trim()) : [];
  const settings = lines.flatMap((line) => /^[\w.-]+ *[:=] *["']?(\S{8,}?)["']?$/.exec(line)?.[1] ?? []);
  const inner = credentialsIn(value).map((span) => value.slice(...span));
  return [
    value.trim(),
    ...lines.filter((line) => line.length >= 16 && !line.startsWith("-----")),
    ...settings,
    ...inner,
  ];
}

/** A hash of the first characters at a place. Every place in a text is tried, and a number costs less than a slice. */
const startAt = (text: string, at: number): number =>
  ((text.charCodeAt(at) << 21) ^
    (text.charCodeAt(at + 1) << 14) ^
    (text.charCodeAt(at + 2) << 7) ^
    text.charCodeAt(at + 3)) &
  0xfffffff;

/** Finds given values in a text, however they are encoded there. */
export class KnownValues {
  private readonly waiting = new Set<string>();
  private readonly words = new Set<string>();
  private readonly names = new Set<string>();
  private readonly byStart = new Map<number, Set<string>>();
  private readonly exempt = new Set<string>();

  /** Cheap, since most runs print nothing that could hold them. */
  add(values: Iterable<string>): void {
    for (const value of values) this.waiting.add(value);
  }

  allow(names: Iterable<string>): void {
    for (const name of names) this.exempt.add(name);
  }

  private index(): void {
    for (const given of this.waiting) {
      const isName = given.startsWith(AS_NAME);
      for (const value of isName ? [given.slice(1)] : partsOf(given)) {
        if (value.length < SHORTEST || NO_SECRET.test(value) || this.exempt.has(value)) continue;
        const forms = base64Forms(value);
        if (isName) this.names.add(value);
        else if (isCommonWord(value)) this.words.add(value);
        else forms.push(...readingsOf(value).flatMap(({ text }) => [text, text.replaceAll(" ", "+")]));
        for (const form of forms) getOrAdd(this.byStart, startAt(form, 0), () => new Set()).add(form);
      }
    }
    this.waiting.clear();
  }

  private longestAt(text: string, at: number): number {
    const forms = this.byStart.get(startAt(text, at));
    if (!forms) return 0;
    let longest = 0;
    for (const form of forms) if (form.length > longest && text.startsWith(form, at)) longest = form.length;
    // A message may cut a long value short.
    const cut =
      longest === 0 && text[at - 1] === '"' ? /^[^"]{8,}(?=\.\.\.")/.exec(text.slice(at, at + 400))?.[0] : undefined;
    return cut !== undefined && [...forms].some((form) => form.startsWith(cut)) ? cut.length : longest;
  }

  /** The values that nothing else looks like, wherever they stand. */
  distinctiveIn(text: string): Span[] {
    this.index();
    const spans: Span[] = [];
    for (let at = 0; at + SHORTEST <= text.length && this.byStart.size > 0; at++) {
      const length = this.longestAt(text, at);
      if (length > 0) spans.push([at, at + length]);
    }
    return spans;
  }

  /** The words and names, where they stand as values. Outside prose, a long word counts as an argument too. */
  wordsIn(text: string, isProse: boolean): Span[] {
    this.index();
    if (this.words.size + this.names.size === 0) return [];
    const isKnown = (word: string): boolean => this.words.has(word) || this.names.has(word);
    if (isKnown(text)) return [[0, text.length]];
    return [
      ...[...text.matchAll(IN_VALUE)].filter(([word]) => isKnown(word)),
      ...(isProse ? [] : [...text.matchAll(IN_COMMAND)].filter(([word]) => this.words.has(word))),
    ].map(({ 0: word, index }) => [index, index + word.length]);
  }
}
