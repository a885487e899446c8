import { getOrAdd } from "../../base/collections.js";
import { isObject, type Json } from "../../base/json.js";
import { STAND_IN } from "./redact.js";

export const HIDDEN = "(hidden)";

/** Anything shorter turns up by chance. */
const SHORTEST = 4;
/** Such a value also occurs in ordinary sentences, so it is hidden only where it is quoted or stands alone. */
const COMMON_WORD = /^(?:[a-z]{1,11}|\d{1,5})$/;
const NO_SECRET = /^(true|false|null|\W*)$/i;
const STAND_INS = new RegExp(STAND_IN, "g");

/** The characters that encode nothing but the value, at each of the three offsets that it can have in a longer text. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  const inner = [0, 1, 2].map((skip) => bytes.toString("base64", skip, bytes.length - ((bytes.length - skip) % 3)));
  return [bytes.toString("base64"), ...inner].filter(({ length }) => length >= 8);
}

/** A value may be a whole file, of which a message or a diff shows one line, or one setting. */
function partsOf(value: string): string[] {
  const lines = value.includes("\n") ? value.split("\n").map((line) => line.trim()) : [];
  const password = /:\/\/[^/:@\s]*:([^@\s]+)@/.exec(value)?.[1] ?? [];
  const settings = lines.flatMap((line) => /^[\w.-]+ *[:=] *["']?(\S{8,}?)["']?$/.exec(line)?.[1] ?? []);
  return [value.trim(), ...lines.filter(({ length }) => length >= 16), ...settings].concat(password);
}

/** The secret values that a run has met. All text that leaves the run passes through `hide`. */
export class SecretMask {
  private readonly waiting = new Set<string>();
  private readonly words = new Set<string>();
  private readonly byStart = new Map<string, Set<string>>();
  private readonly exempt = new Set<string>();

  /** Cheap, since most runs print nothing that could hold them. */
  note(values: Iterable<string> = []): void {
    for (const value of values) this.waiting.add(value);
  }

  /** For names that the cluster shows to everyone, and that a Secret happens to repeat. Call it before `hide`. */
  allow(names: Iterable<string>): void {
    for (const name of names) this.exempt.add(name);
  }

  private index(): void {
    for (const value of [...this.waiting].flatMap(partsOf)) {
      if (value.length < SHORTEST || NO_SECRET.test(value) || this.exempt.has(value)) continue;
      const forms = base64Forms(value);
      if (COMMON_WORD.test(value)) this.words.add(value);
      else forms.push(value, JSON.stringify(value).slice(1, -1));
      for (const form of forms) getOrAdd(this.byStart, form.slice(0, SHORTEST), () => new Set()).add(form);
    }
    this.waiting.clear();
  }

  private longestAt(text: string, at: number): number {
    let longest = 0;
    for (const form of this.byStart.get(text.slice(at, at + SHORTEST)) ?? []) {
      if (form.length > longest && text.startsWith(form, at)) longest = form.length;
    }
    // A message may cut a long value short.
    const cut =
      longest === 0 && text[at - 1] === '"' ? /^[^"]{8,}(?=\.\.\.")/.exec(text.slice(at, at + 400))?.[0] : undefined;
    const isCut =
      cut !== undefined && [...(this.byStart.get(cut.slice(0, SHORTEST)) ?? [])].some((form) => form.startsWith(cut));
    return isCut ? cut.length : longest;
  }

  readonly hide = (given: string): string => {
    this.index();
    let text = given.replace(STAND_INS, HIDDEN);
    if (this.words.has(text)) return HIDDEN;
    if (this.words.size > 0) {
      text = text.replace(/(?<=["'`=]|: )\w+(?=["'`]|\s*$)/gm, (word) => (this.words.has(word) ? HIDDEN : word));
    }
    if (this.byStart.size === 0) return text;
    let [shown, covered] = ["", 0];
    for (let at = 0; at < text.length; at++) {
      const length = this.longestAt(text, at);
      if (at >= covered) shown += length > 0 ? HIDDEN : text.charAt(at);
      covered = Math.max(covered, at + length);
    }
    return shown;
  };

  hideIn(value: Json | undefined): Json | undefined {
    if (Array.isArray(value)) return value.map((item) => this.hideIn(item) ?? null);
    if (isObject(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.hideKey(key), this.hideIn(item)]));
    }
    if (typeof value === "number")
      return String(value).length > 5 && this.hide(String(value)) === HIDDEN ? HIDDEN : value;
    return typeof value === "string" ? this.hide(value) : value;
  }

  /** A key that is a common word says nothing about a value. */
  private hideKey(key: string): string {
    return COMMON_WORD.test(key) ? key : this.hide(key);
  }
}
