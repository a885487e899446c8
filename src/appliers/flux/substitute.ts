import { isObject, type Json } from "../../base/json.js";
import { parseDocuments } from "../../manifest/documents.js";

export interface Variables {
  /** Null for a variable whose value is hidden, as in a Secret. */
  values: Record<string, string | null>;
  /** False where a source could not be read, so that any other variable may be set too. */
  complete: boolean;
}

const EXPRESSION = /\$\$|\$\{([_a-zA-Z]\w*)((?:[^{}]|\$\{\w+\})*)\}/g;
// Text that Flux writes out unquoted before it substitutes, so that `${REPLICAS}` comes back as a number.
const WRITTEN_PLAIN = /^(?![-?:] |[\s,[\]{}#&*!|>'"%@`])(?!.*(: | #|[:\s]$))[^\n]+$/;

/** Undefined where the result is unknown. */
function evaluate(name: string, operation: string, variables: Variables): string | undefined {
  const value = Object.hasOwn(variables.values, name) ? variables.values[name] : undefined;
  if (value === null || (value === undefined && !variables.complete)) return undefined;
  const [, fallback] = /^(?::?=|:-)(.*)$/s.exec(operation) ?? [];
  if (fallback !== undefined) return value || expand(fallback, variables).text;
  if (value === undefined || operation === "") return value;
  if (operation === "^^") return value.toUpperCase();
  if (operation === ",,") return value.toLowerCase();
  const [, start, length] = /^:(\d+)(?::(\d+))?$/.exec(operation) ?? [];
  if (start !== undefined)
    return value.slice(Number(start), length === undefined ? undefined : Number(start) + Number(length));
  const [, every, from, to = ""] = /^\/(\/)?([^/#%][^/]*)\/(.*)$/.exec(operation) ?? [];
  if (from === undefined) return undefined;
  return every ? value.replaceAll(from, () => to) : value.replace(from, () => to);
}

function expand(text: string, variables: Variables): { text: string; resolved: boolean } {
  let resolved = true;
  const expanded = text.replace(EXPRESSION, (whole, name: string | undefined, operation: string) => {
    const value = name === undefined ? "$" : evaluate(name, operation, variables);
    resolved &&= value !== undefined;
    return value ?? whole;
  });
  return { text: expanded, resolved };
}

/** Flux's post-build substitution. A variable that is not known stays as it is written. */
export function substitute(value: Json | undefined, variables: Variables): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => substitute(item, variables) ?? null);
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [expand(key, variables).text, substitute(item, variables)]),
    );
  }
  if (typeof value !== "string" || !value.includes("$") || value.startsWith("ENC[")) return value;
  const { text, resolved } = expand(value, variables);
  if (!resolved || text === value || !WRITTEN_PLAIN.test(value)) return text;
  const [reread] = parseDocuments(`value: ${text}`).values ?? [];
  return isObject(reread) ? reread.value : text;
}
