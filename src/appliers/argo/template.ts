import { get, isObject, type Json, type JsonObject } from "../../base/json.js";

export const normalise = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^a-z0-9.-]/g, "-")
    .replace(/^[-.]+|[-.]+$/g, "");

/** The Go template functions that ApplicationSets commonly use. The piped value is the last argument. */
const FUNCTIONS = new Map<string, (...args: string[]) => string>([
  ["lower", (text = "") => text.toLowerCase()],
  ["upper", (text = "") => text.toUpperCase()],
  ["normalize", (text = "") => normalise(text)],
  ["toString", (text = "") => text],
  ["base", (text = "") => text.slice(text.lastIndexOf("/") + 1)],
  ["default", (fallback = "", text = "") => text || fallback],
  ["replace", (from = "", to = "", text = "") => text.replaceAll(from, () => to)],
  ["trimPrefix", (prefix = "", text = "") => (text.startsWith(prefix) ? text.slice(prefix.length) : text)],
  ["trimSuffix", (suffix = "", text = "") => (suffix && text.endsWith(suffix) ? text.slice(0, -suffix.length) : text)],
]);

const asText = (value: Json | undefined): string | undefined =>
  typeof value === "object" ? undefined : value?.toString();

function operand(word: string, parameters: JsonObject): Json | undefined {
  if (/^"[^"\\]*"$|^\d+$/.test(word)) return word.replaceAll('"', "");
  return /^(\.\w+)*$|^\.$/.test(word) ? get(parameters, word.slice(1).split(".").filter(Boolean)) : undefined;
}

function evaluateGo(action: string, parameters: JsonObject): string | undefined {
  let piped: (string | undefined)[] = [];
  for (const command of action.split("|")) {
    const [head = "", ...words] = command.match(/"[^"]*"|\S+/g) ?? [];
    const [first, ...rest] = words.map((word) => operand(word, parameters));
    const call = FUNCTIONS.get(head);
    const args = [...words.map((word) => asText(operand(word, parameters))), ...piped];
    if (head === "index")
      piped = [
        asText(
          get(
            first,
            rest.map((key) => asText(key) ?? ""),
          ),
        ),
      ];
    else if (call)
      piped = [head === "default" || !args.includes(undefined) ? call(...args.map((arg) => arg ?? "")) : undefined];
    else if (words.length === 0 && head.startsWith(".") && piped.length === 0)
      piped = [asText(operand(head, parameters))];
    else return undefined;
  }
  return piped[0];
}

/** Without Go templates, a parameter's name is its whole dotted path, however the generator nests it. */
function lookUpFlat(name: string, parameters: JsonObject): string | undefined {
  const segment = /^path\[(\d+)\]$/.exec(name)?.[1];
  if (segment !== undefined) return asText(get(parameters, ["path", "segments", Number(segment)]));
  return asText(get(parameters, [name])) ?? asText(get(parameters, name === "path" ? "path.path" : name));
}

/** Fills in every string of a template. An expression that cannot be worked out stays, and so reads as unknown. */
export function fillTemplate(template: Json | undefined, parameters: JsonObject, isGo: boolean): Json | undefined {
  if (Array.isArray(template)) return template.map((item) => fillTemplate(item, parameters, isGo) ?? null);
  if (isObject(template)) {
    return Object.fromEntries(
      Object.entries(template).map(([key, value]) => [key, fillTemplate(value, parameters, isGo)]),
    );
  }
  if (typeof template !== "string") return template;
  return template.replace(
    /\{\{-?\s*(.*?)\s*-?\}\}/g,
    (whole, action: string) => (isGo ? evaluateGo : lookUpFlat)(action, parameters) ?? whole,
  );
}
