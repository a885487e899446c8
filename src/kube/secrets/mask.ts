import type { Json } from "../../base/json.js";
import { oncePerText } from "../../base/per-text.js";
import { isCredential, mapScalars, type Place, placeAt, TOP } from "./by-name.js";
import { readingsOf } from "./encodings.js";
import { credentialsIn } from "./in-text.js";
import { asName, isCommonWord, KnownValues } from "./known-values.js";
import { STAND_IN } from "./redact.js";
import { type Span, spansOf, withSpansReplaced } from "./spans.js";

export const HIDDEN = "(hidden)";
const CHANGED = "(hidden, changed)";

const STAND_INS = new RegExp(STAND_IN.source.replace("(\\d", "(?:\\d"), "g");

/** Chooses what is shown for a hidden value. `label` tells it from the others in the same field. */
type Cover = (label: string, value: string) => string;
const plainly: Cover = () => HIDDEN;

/** `secret: web-tls` most likely names a Secret. It is hidden in its place, but messages may speak of it. */
const mayNameSecret = (value: string, { name, credential }: Place): boolean =>
  (credential === "above" || /(?:secrets?|credentials?|creds)$/i.test(name)) &&
  /^[a-z]+(?:[-./][a-z]+\d?)*$/.test(value);

/**
 * Finds credentials by where they flow (the values that it is given), by name and by shape. All text that leaves a run
 * passes through it.
 */
export class SecretMask {
  private readonly known = new KnownValues();
  /** What it remembers holds only until another value is noted. */
  private searchValue: ((text: string) => readonly Span[]) | undefined;

  /** Values that are secret wherever they turn up. */
  note(values: Iterable<string> = []): void {
    this.known.add(values);
    this.searchValue = undefined;
  }

  /** Notes what names and shapes show to be secret here, so that it is hidden where a message quotes it alone. */
  learnFrom(value: Json | undefined, path = ""): void {
    mapScalars(value ?? null, placeAt(path), (scalar, place) => {
      const text = String(scalar);
      if (!isCredential(scalar, place)) {
        const found = credentialsIn(text).map((span) => text.slice(...span));
        this.note(found.filter((one) => !/^[a-z]+(?:[-./ ][a-z]+)*$/.test(one)));
      } else if (!mayNameSecret(text, place))
        this.note([place.credential === "own" && !/^[a-z-]+$/.test(text) ? text : asName(text)]);
      return null;
    });
  }

  /** For names that the cluster shows to everyone, and that a Secret happens to repeat. Call it before `hide`. */
  allow(names: Iterable<string>): void {
    this.known.allow(names);
  }

  private search(text: string, place?: Place): Span[] {
    const isProse = place === undefined;
    const known = readingsOf(text).flatMap((reading) =>
      [
        ...this.known.distinctiveIn(reading.text),
        ...(place?.isIdentity ? [] : this.known.wordsIn(reading.text, isProse)),
      ].map((span) => reading.source(span)),
    );
    return [...spansOf(text, STAND_INS), ...known, ...credentialsIn(text, isProse)];
  }

  private spansIn(text: string, place?: Place): readonly Span[] {
    if (!place || place.isIdentity) return this.search(text, place);
    return (this.searchValue ??= oncePerText((value) => this.search(value, TOP)))(text);
  }

  /** For a message. */
  readonly hide = (text: string): string => withSpansReplaced(text, this.spansIn(text), () => HIDDEN);

  /** For a key or an image. A word in it that a Secret holds too says nothing about that Secret. */
  readonly hideName = (text: string): string =>
    isCommonWord(text)
      ? text
      : withSpansReplaced(text, this.spansIn(text, { name: "", isIdentity: true }), () => HIDDEN);

  /** For lines of a file, which are shown as they are or not at all. */
  isClean(text: string): boolean {
    return this.spansIn(text, TOP).length === 0;
  }

  private hideScalar(value: string | number, place: Place, cover: Cover): Json {
    const text = String(value);
    if (isCredential(value, place)) return cover(place.name, text);
    if (typeof value === "number") {
      // A short number is a port or a count, unless it is a variable's value.
      const mayBeSecret = text.length > 5 || place.name === "value";
      return mayBeSecret && this.hide(text) === HIDDEN ? cover(place.name, text) : value;
    }
    return withSpansReplaced(text, this.spansIn(text, place), ([start, end]) => {
      const wordBefore = /[\w.-]*\W*$/.exec(text.slice(Math.max(start - 40, 0), start))?.[0] ?? "";
      return cover(`${place.name} ${wordBefore}`, text.slice(start, end));
    });
  }

  /** For a value of an object. `path` says where it stands, as a report writes that. */
  hideIn(value: Json | undefined, path = "", cover = plainly): Json | undefined {
    if (value === undefined) return undefined;
    return mapScalars(value, placeAt(path), (scalar, place) => this.hideScalar(scalar, place, cover), this.hideName);
  }

  /** For a field that changes. Where that alone does not show which hidden value differs, `to` says so. */
  hideChange(
    from: Json | undefined,
    to: Json | undefined,
    path: string,
  ): { from: Json | undefined; to: Json | undefined } {
    const before = new Map<string, Set<string>>();
    const shownFrom = this.hideIn(from, path, (label, value) => {
      before.set(label, (before.get(label) ?? new Set<string>()).add(value));
      return HIDDEN;
    });
    const marked = this.hideIn(to, path, (label, value) =>
      before.get(label)?.has(value) === false ? CHANGED : HIDDEN,
    );
    const isOneLine = typeof marked === "string" && !marked.includes("\n");
    return { from: shownFrom, to: isOneLine && marked.replace(CHANGED, HIDDEN) === shownFrom ? shownFrom : marked };
  }
}
