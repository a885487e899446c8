import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Text as kubectl reads it: UTF-8, or UTF-16 where a byte order mark says so. Every line ending becomes LF. */
export const decode = (bytes: Uint8Array): string => legacyHookDecode(bytes).replace(/\r\n?/g, "\n");
