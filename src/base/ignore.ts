import ignore from "ignore";
import { beneath, isWithin } from "./paths.js";

/** Files in the syntax of .gitignore, each with the folder that it speaks for. */
type Lists = readonly (readonly [folder: string, text: string])[];

/**
 * The last pattern that matches a file, or a folder above it, decides. So, unlike in Git itself, `!` can bring a file
 * back from a folder that is left out, as it can for Flux.
 */
export function lastMatchTest(lists: Lists): (path: string) => boolean {
  const patterns = lists.flatMap(([folder, text]) =>
    text
      .split(/\r?\n/)
      .filter((line) => /^\s*[^\s#]/.test(line))
      .map((line) => ({
        folder,
        keeps: line.startsWith("!"),
        rule: ignore({ ignorecase: false, allowRelativePaths: true }).add(line.replace(/^!/, "")),
      })),
  );
  return (path) =>
    patterns.findLast(
      ({ folder, rule }) => path !== folder && isWithin(path, folder) && rule.ignores(beneath(folder, path)),
    )?.keeps === false;
}
