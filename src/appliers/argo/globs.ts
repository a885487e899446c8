// Argo CD uses four glob libraries, and no JavaScript library matches any of them.
import { RE2JS } from "re2js";

const DIALECTS = {
  /** gobwas/glob, for `include` and `exclude`. */
  directory: { star: ".*", folders: ".*/", hasBraces: true },
  /** Go's path.Match, for a generator's `directories`. */
  path: { star: "[^/]*", folders: "[^/]*/", hasBraces: false },
  /** A Git pathspec, for a generator's `files`. */
  pathspec: { star: ".*", folders: ".*/", hasBraces: false },
  /** bmatcuk/doublestar, for value files. */
  doublestar: { star: "[^/]*", folders: "(?:.*/)?", hasBraces: true },
};

/** A malformed pattern matches nothing, as in Argo CD. */
export function globTest(pattern: string, dialect: keyof typeof DIALECTS): (path: string) => boolean {
  const { star, folders, hasBraces } = DIALECTS[dialect];
  let depth = 0;
  const source = pattern.replace(/\*\*\/|\*+|\[[^\]]+\]|\\?./gs, (token) => {
    if (token.startsWith("*")) return token === "**/" ? folders : star;
    if (token === "?") return star.slice(0, -1);
    if (token.length > 2) return token.replace(/^\[!/, "[^");
    const step = hasBraces && token === "{" ? 1 : depth > 0 && token === "}" ? -1 : 0;
    depth += step;
    if (step !== 0) return step > 0 ? "(?:" : ")";
    return depth > 0 && token === "," ? "|" : RE2JS.quote(token.slice(-1));
  });
  try {
    const compiled = RE2JS.compile(source);
    return (path) => compiled.matches(path);
  } catch {
    return () => false;
  }
}
