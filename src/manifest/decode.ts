import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Text as kubectl reads it: UTF-8, or UTF-16 where a byte order mark says so. Every line ending becomes LF. */
export function decode(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes);
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}
