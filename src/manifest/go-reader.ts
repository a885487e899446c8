// Every applier reads YAML with Go's library, which follows an older draft. This finds the text that js-yaml accepts,
// and that Go refuses or reads as something that nobody means.
import { COLLECTION_STYLE, EVENT_ID, SCALAR_STYLE, type Event, type ScalarEvent } from "js-yaml";
import { groupBy } from "../base/collections.js";

export interface Objection {
  message: string;
  offset: number;
  /** Text that both read as Go reads the original. */
  repaired?: string;
}

interface Parent {
  isFlow: boolean;
  isMapping: boolean;
  column: number;
  children: number;
}

interface Scalar extends ScalarEvent {
  parent: Parent | undefined;
  isKey: boolean;
  isTopLevel: boolean;
  document: number;
}

const LONGEST_KEY = 1024;
const TAB = "a tab stands where only spaces may; replace it";

function scalarsIn(text: string, events: Event[]): Scalar[] {
  const scalars: Scalar[] = [];
  const parents: Parent[] = [];
  let document = 0;
  for (const event of events) {
    const parent = parents.at(-1);
    if (event.type === EVENT_ID.DOCUMENT) document++;
    else if (event.type === EVENT_ID.POP) parents.pop();
    else {
      const isKey = parent !== undefined && parent.children++ % 2 === 0 && parent.isMapping;
      if (event.type === EVENT_ID.SCALAR)
        scalars.push({ ...event, parent, isKey, document, isTopLevel: parents.length === 1 });
      else if (event.type !== EVENT_ID.ALIAS) {
        const isFlow = event.style === COLLECTION_STYLE.FLOW;
        const column = isFlow ? 0 : event.start - text.lastIndexOf("\n", event.start) - 1;
        parents.push({ isFlow, isMapping: event.type === EVENT_ID.MAPPING, column, children: 0 });
      }
    }
  }
  return scalars.filter(({ valueStart }) => valueStart >= 0);
}

function aboutScalar(
  text: string,
  { valueStart: offset, valueEnd, style, parent, isKey, tagStart }: Scalar,
): Objection | undefined {
  const written = text.slice(offset, valueEnd);
  const because = (message: string): Objection => ({ message, offset });
  if (isKey && written.length > LONGEST_KEY && !/\?\s+["']?$/.test(text.slice(Math.max(offset - 4, 0), offset)))
    return because(`a key is longer than ${LONGEST_KEY} characters`);
  if (style === SCALAR_STYLE.DOUBLE_QUOTED && /\\(\/|u[dD][89a-fA-F])/.test(written.replaceAll("\\\\", "")))
    return because(String.raw`Go's YAML reader knows neither \/ nor surrogate escapes; write the character itself`);
  if (style !== SCALAR_STYLE.PLAIN || tagStart >= 0) return undefined;
  if (isKey && /^(~|null|Null|NULL)$/.test(written)) return because("a key is null; put it in quotes");
  if (!isKey && /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/.test(written))
    return because("JSON has no such number; put it in quotes");
  if (!parent?.isFlow) return undefined;
  if (/^:|\?/.test(written)) return because("within brackets, a value that starts with : or holds ? needs quotes");
  if (!/^:[,\]}]/.test(text.slice(valueEnd, valueEnd + 2))) return undefined;
  return {
    ...because("within brackets, a value that ends with : needs quotes"),
    repaired: text.slice(0, offset) + JSON.stringify(`${written}:`) + text.slice(valueEnd + 1),
  };
}

/** Go takes a tab at the start of a line only within a scalar or brackets. */
function misplacedTab(text: string, scalars: Scalar[]): Objection | undefined {
  let next = 0;
  for (const { index, 0: found, 1: dashes } of text.matchAll(/^ *((?:- +)*- *)?\t/gm)) {
    const offset = index + found.length - 1;
    while ((scalars[next]?.valueStart ?? Infinity) <= offset) next++;
    const [before, after] = [scalars[next - 1], scalars[next]];
    if (before && offset < before.valueEnd) {
      if (before.style < SCALAR_STYLE.LITERAL_BLOCK || dashes) continue;
      const isFirst =
        /[|>][-+]?( +#.*)?\n\s*$/.test(text.slice(Math.max(before.valueStart - 80, 0), before.valueStart)) &&
        text.slice(before.valueStart, offset).trim() === "";
      if (!isFirst && offset - index >= before.indent) continue;
    } else {
      const gap = text.slice(before?.valueEnd ?? 0, offset).replace(/#.*/g, "");
      const opens = /[[{,:]\s*$/.test(gap) && after?.parent?.isFlow === true;
      if (
        opens ||
        /^(\s|#.*\n)*[\]},]/.test(text.slice(offset, offset + 2000)) ||
        (before?.parent?.isFlow && !/[\]}]/.test(gap))
      )
        continue;
      const continuesPlain = before?.style === SCALAR_STYLE.PLAIN && text.slice(before.valueEnd, offset).trim() === "";
      if (continuesPlain && offset - index > (before.parent?.column ?? 0)) continue;
    }
    return { message: TAB, offset };
  }
  return undefined;
}

/** The later object's keys replace the earlier one's, and no applier says a word. */
function missingSeparator(text: string, scalars: Scalar[]): Objection | undefined {
  const keys = scalars.filter(({ isKey, isTopLevel }) => isKey && isTopLevel);
  for (const own of groupBy(keys, ({ document }) => document).values()) {
    const byName = groupBy(own, ({ valueStart, valueEnd }) => text.slice(valueStart, valueEnd));
    const [apiVersion, kind, metadata] = ["apiVersion", "kind", "metadata"].map(
      (name) => byName.get(name)?.[1]?.valueStart,
    );
    if (kind !== undefined && metadata !== undefined)
      return {
        message: "a --- is missing before this line, so the object above it is lost",
        offset: Math.min(kind, metadata, apiVersion ?? Infinity),
      };
  }
  return undefined;
}

const IN_ANY_FILE = [[/(?![\t\n\r\u0085])\p{Cc}/u, "there is a control character"]] as const;

/** Appliers cut a file at its separators before they parse it. */
const IN_MANIFESTS = [
  [/^--- +[^\s#]/m, "nothing but a comment may follow --- on its line"],
  [/^%(YAML|TAG) /m, "appliers refuse a % directive; remove it"],
  [/^\.\.\.[ \t]*\n(?:[ \t]*(?:#.*)?\n)*(?!---)\w/m, "appliers drop what follows ...; write --- instead"],
] as const;

export function objectionTo(text: string, events: Event[]): Objection | undefined {
  for (const [pattern, message] of [...IN_ANY_FILE, ...(/^apiVersion:/m.test(text) ? IN_MANIFESTS : [])]) {
    const offset = text.search(pattern);
    if (offset >= 0) return { message, offset };
  }
  const scalars = scalarsIn(text, events);
  for (const scalar of scalars) {
    const objection = aboutScalar(text, scalar);
    if (objection) return objection;
  }
  for (const event of events) {
    if (
      "anchorStart" in event &&
      event.anchorStart >= 0 &&
      /[^\w-]/.test(text.slice(event.anchorStart, event.anchorEnd))
    )
      return { message: "an anchor's name may hold only letters, digits, _ and -", offset: event.anchorStart };
  }
  return missingSeparator(text, scalars) ?? misplacedTab(text, scalars);
}

/** In `<<: [*a, *b]` the first wins. We merge so that the last wins, as a `<<` after a key does in Go. */
export function withMergesReversed(text: string, events: Event[]): Event[] {
  events.forEach((event, index) => {
    if (
      event.type !== EVENT_ID.SCALAR ||
      text.slice(event.valueStart, event.valueEnd) !== "<<" ||
      events[index + 1]?.type !== EVENT_ID.SEQUENCE
    )
      return;
    const items: Event[][] = [];
    for (let at = index + 2, depth = 0, next; (next = events[at]) && (depth > 0 || next.type !== EVENT_ID.POP); at++) {
      if (depth === 0) items.unshift([]);
      items[0]?.push(next);
      if (next.type === EVENT_ID.POP) depth--;
      else if (next.type === EVENT_ID.MAPPING || next.type === EVENT_ID.SEQUENCE) depth++;
    }
    items.flat().forEach((moved, at) => (events[index + 2 + at] = moved));
  });
  return events;
}
