import { visible, visibleLines } from "./plain.js";

const WORD_JOINER = "\u2060";
// GitHub and GitLab find mentions, references, links and emoji after they undo escapes, so those need a real break.
const BREAK_POINTS = /(?<=@)(?=\S)|(?<=[#!]|\bGH-)(?=\d)|(?<=:)(?=\/\/|[\w+-]+:)|(?<=\bwww)(?=\.)/gi;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Untrusted text as running Markdown text, in a paragraph, a list item or a table cell. */
export function asMarkdownText(text: string): string {
  return visible(text)
    .trim()
    .replace(BREAK_POINTS, WORD_JOINER)
    .replace(/[\\`*_[\]|~$#]|^[-+=/]|(?<=^\d+)[.)]/g, "\\$&")
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? "");
}

export function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(shortest, longest + 1));
}

/** Not for a table cell, which a `|` would end. */
export function asCodeSpan(text: string): string {
  const content = visible(text);
  const fence = fenceFor(content, 1);
  return /^[` ]|[` ]$|^$/.test(content) ? `${fence} ${content} ${fence}` : fence + content + fence;
}

export function asCodeBlock(text: string, language: string): string {
  const fence = fenceFor(text, 3);
  return [fence + language, ...visibleLines(text), fence].join("\n");
}

export const asAddress = (url: string): string =>
  url.replace(/[\s<>()\\`]/g, (c) => `%${Buffer.from(c).toString("hex").toUpperCase()}`);
