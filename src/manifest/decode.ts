function characters(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  return bytes.toString("utf8", bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0);
}

/** Text as kubectl reads it: UTF-8, or UTF-16 where a byte order mark says so. Every line ending becomes LF. */
export function decode(bytes: Buffer): string {
  const text = characters(bytes);
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}
