// What a chart's templates ask of their surroundings, and edits that make them answer otherwise.
import { unique } from "../../base/collections.js";
import type { Copy } from "./copy.js";

const ACTION = /\{\{.*?\}\}/gs;
const RANDOM_FUNCTIONS = /\b(rand[A-Z]\w*|gen[A-Z]\w*|uuidv4|htpasswd|bcrypt|shuffle|encryptAES)\b/;
const NOW = /(?<=[\s({|])now(?=[\s)|}])/g;
const REVISION = /(\$\w*)?(\.\w+)*\.Release\.Revision\b/g;
const LOOKUP = /(?<=[\s({|])lookup(?=\s+["$.(])/g;
const API = /"((?:[a-z][a-z\d.-]*\/)?v\d+(?:(?:alpha|beta)\d+)?(?:\/[A-Z]\w+)?)"/g;
const FOUND =
  '(dict "data" dict "spec" dict "items" list "metadata" (dict "name" "found" "labels" dict "annotations" dict))';

const isTemplate = (path: string): boolean => path.includes("/templates/") && !path.endsWith("NOTES.txt");

export const templatesIn = (copy: Copy): string[] =>
  [...copy].flatMap(([path, text]) => (isTemplate(path) ? String(text) : []));

/** The APIs that the templates name. Undefined where they never ask what the cluster serves. */
export function apisAskedIn(copy: Copy): string[] | undefined {
  const text = templatesIn(copy).join("\n");
  return text.includes("APIVersions") ? unique(Array.from(text.matchAll(API), ([, api = ""]) => api)) : undefined;
}

/** The same copy where no action changes. */
function withActions(copy: Copy, edit: (action: string) => string): Copy {
  const edited = [...copy].flatMap(([path, content]): [string, string][] => {
    const text = isTemplate(path) ? String(content) : "";
    const result = text.replace(ACTION, edit);
    return result === text ? [] : [[path, result]];
  });
  return edited.length === 0 ? copy : new Map([...copy, ...edited]);
}

/** `helm template` claims every API that it was ever built with, and no flag takes one away. */
export function withoutApis(copy: Copy, absent: readonly string[]): Copy {
  if (absent.length === 0) return copy;
  return withActions(copy, (action) =>
    action.replace(/(?<=APIVersions\.Has\s+")[^"]+/g, (api) => (absent.includes(api) ? "not-served" : api)),
  );
}

/**
 * Copies whose output differs from the original's wherever the real output cannot be foreseen, the most telling first.
 * Only a real release has a revision, and can look objects up.
 */
export function variationsOf(copy: Copy, isReal: boolean): Copy[] {
  const later = withActions(copy, (action) => {
    const moved = action.replace(NOW, '(dateModify "+9999h1m1s" now)');
    return isReal ? moved.replace(REVISION, "(add1 $&)") : moved;
  });
  const finding = isReal ? withActions(later, (action) => action.replace(LOOKUP, `coalesce ${FOUND}`)) : later;
  const isRandom = templatesIn(copy).some((text) => RANDOM_FUNCTIONS.test(text));
  return unique([finding, later]).filter((varied) => varied !== copy || isRandom);
}
