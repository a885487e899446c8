import { coerce, compare, satisfies, validRange, type SemVer } from "semver";
import { Missing } from "./outcome.js";

/** One whole version, and no range. */
export const isExactVersion = (text: string): boolean => /^v?\d+\.\d+\.\d+(-[\w.-]+)?([+_][\w.-]+)?$/.test(text);

/** Go's library, unlike ours, takes `1.2` for a version. */
function versionIn(text: string): SemVer | null {
  return /^v?\d+(\.\d+){0,2}([-+][\w.+-]+)?$/.test(text) ? coerce(text, { includePrerelease: true }) : null;
}

/** A Masterminds constraint as alternatives, each a range and the ranges that it excludes. */
function alternativesOf(constraint: string): { range: string; excluded: string[] }[] {
  const text = constraint.replaceAll(",", " ").replaceAll("=>", ">=").replaceAll("=<", "<=");
  return text.split("||").map((part) => ({
    range: part.replace(/!=\s*\S+/g, "").trim() || "*",
    excluded: Array.from(part.matchAll(/!=\s*(\S+)/g), ([, version = ""]) => version),
  }));
}

export const isRange = (text: string): boolean => alternativesOf(text).every(({ range }) => validRange(range) !== null);

/** The highest candidate within a constraint, as Helm, Flux and Argo CD choose it. */
export function highestWithin(constraint: string, candidates: readonly string[]): string | undefined {
  const alternatives = alternativesOf(constraint);
  const fits = (version: SemVer): boolean =>
    alternatives.some(
      ({ range, excluded }) =>
        satisfies(version, range, { includePrerelease: /\d-/.test(range) }) &&
        !excluded.some((other) => satisfies(version, other)),
    );
  return candidates
    .flatMap((text) => {
      const version = versionIn(text);
      return version && fits(version) ? { text, version } : [];
    })
    .sort((a, b) => compare(b.version, a.version))[0]?.text;
}

export function noSuchVersion(wanted: string, candidates: readonly string[]): Missing {
  const latest = highestWithin("*", candidates);
  return new Missing(`it has no version ${wanted}${latest ? `; its latest is ${latest}` : ""}`);
}
