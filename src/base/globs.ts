import picomatch from "picomatch";

export type Matcher = (text: string) => boolean;

function matcher(patterns: readonly string[], starCrossesSlash: boolean): Matcher {
  const isMatch = picomatch([...patterns], { dot: true, nonegate: true, windows: false, bash: starCrossesSlash });
  return (text) => isMatch(text);
}

/** For names, in which a slash is a character like any other. */
export function matchesAny(patterns: readonly string[]): Matcher {
  return matcher(patterns, true);
}

/** A pattern that matches a folder matches everything beneath it. */
export function matchesPaths(patterns: readonly string[]): Matcher {
  const tidied = patterns.map((pattern) => pattern.replace(/^\.?\/+|\/+$|^\.$/g, "") || "**");
  return matcher([...tidied, ...tidied.map((pattern) => `${pattern}/**`)], false);
}
