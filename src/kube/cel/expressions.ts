// CEL over plain JSON. Heavy to import: load it through `lazy`.
import { getOrAdd } from "../../base/collections.js";
import type { Json } from "../../base/json.js";
import { CelEnvironment, type CelResult, type Expression } from "./environment.js";
import { CelError } from "./errors.js";
import { toCel } from "./values.js";

export type Variables = Readonly<Record<string, Json | undefined>>;

const environments = new Map<string, CelEnvironment>();
const compiled = new Map<string, Expression | string>();

/** A string says why it does not compile. */
export function compile(text: string, names: readonly string[]): Expression | string {
  return getOrAdd(compiled, `${names.join()} ${text}`, () => {
    try {
      return getOrAdd(environments, names.join(), () => new CelEnvironment(names)).compile(text);
    } catch (error) {
      if (error instanceof CelError) return error.message;
      throw error;
    }
  });
}

export function evaluate(text: string, variables: Variables): CelResult {
  const names = Object.keys(variables);
  const expression = compile(text, names);
  if (typeof expression === "string") return { status: "unknown", reason: `it does not compile here (${expression})` };
  const mentioned = names.filter((name) => expression.mentions(name));
  return expression.evaluate(Object.fromEntries(mentioned.map((name) => [name, toCel(variables[name])])));
}
