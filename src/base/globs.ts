import picomatch from "picomatch";
import { RE2JS } from "re2js";
import { RunError } from "./errors.js";

export type Matcher = (text: string) => boolean;

/** picomatch's guards against `.` and `..`, and against an empty name. No path or name here is one of those. */
const GUARDS = /\(\?=\.\)|\(\?!(?:\(\?:\^\|\\\/\))?\\\.(?:\{[01],[12]\}\(\?:\\\/\|\$\))?\)/g;

/** A backtracking engine needs the text's length to the power of the stars, so only the simplest patterns get it. */
function compile(pattern: string, starCrossesSlash: boolean): Matcher {
  const regex = picomatch.makeRe(pattern, { dot: true, nonegate: true, windows: false, bash: starCrossesSlash });
  const stars = pattern.replace(/^\*\*\/|\/\*\*$/g, "").match(/\*+/g)?.length ?? 0;
  if (stars <= 2 && !/[(+]|(\{.*){4}/.test(pattern.replace(/!\([^()*+]*\)/, "")))
    return (text) => text === pattern || regex.test(text);
  try {
    const linear = RE2JS.compile(regex.source.replace(GUARDS, ""));
    return (text) => text === pattern || linear.matches(text);
  } catch {
    throw new RunError(`the glob ${pattern} is too intricate; write it as several simpler ones`);
  }
}

function matcher(patterns: readonly string[], starCrossesSlash: boolean): Matcher {
  const matchers = patterns.filter(Boolean).map((pattern) => compile(pattern, starCrossesSlash));
  return (text) => text !== "" && matchers.some((isMatch) => isMatch(text));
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
