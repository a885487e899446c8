import { CelEnvironment, CelError, type CelResult, type Expression } from "../../kube/cel/environment.js";
import type { Checked } from "../checked-yaml.js";
import { kindMistake } from "../kind-names.js";
import type { PolicyFile } from "./policy-file.js";

export const VARIABLES = ["object", "oldObject", "live", "after", "target", "pod", "item", "variables"] as const;
export type Variable = (typeof VARIABLES)[number];

const environment = new CelEnvironment(VARIABLES, { lookup: [2, 3], lookupAll: [1, 2], declared: [1, 2] });

// Strings and comments are matched too, so that a call's name inside one is passed over.
const LOOKUP_OR_TEXT =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/\/.*|\b(lookup|lookupAll|declared)\s*\(\s*(?:(["'])([^"'\\]*)\2\s*[,)])?/g;

/** Text with `{{ expression }}` in it. */
export type Template = (evaluate: (expression: Expression) => CelResult) => string;

/** Compiles the expressions of one policy, and notes the kinds that they look up in the cluster. */
export class Compiler {
  readonly reads = new Set<string>();

  constructor(private readonly document: Checked<PolicyFile>) {}

  expression(key: keyof PolicyFile, text: string): Expression {
    const expression = this.compile(key, text);
    for (const [, name, , kind] of text.matchAll(LOOKUP_OR_TEXT)) {
      if (name === undefined) continue;
      // Known at load, the kinds can go into the role that `rbac` prints and into a snapshot.
      if (kind === undefined) this.document.reject([key], `${name}() needs its kind in quotes, as its first argument`);
      const mistake = kindMistake(kind);
      if (mistake) this.document.reject([key], mistake);
      if (name !== "declared") this.reads.add(kind);
    }
    return expression;
  }

  template(key: keyof PolicyFile, text: string): Template {
    const parts = text
      .trim()
      .split(/\{\{(.*?)\}\}/s)
      .map((part, index) => (index % 2 === 0 ? part : this.expression(key, part)));
    return (evaluate) => parts.map((part) => (typeof part === "string" ? part : textOf(evaluate(part)))).join("");
  }

  private compile(key: keyof PolicyFile, text: string): Expression {
    try {
      return environment.compile(text);
    } catch (error) {
      if (!(error instanceof CelError)) throw error;
      return this.document.reject([key], `the CEL in ${key} does not compile (${error.message}); correct it`);
    }
  }
}

/** A finding still stands where a part of its wording cannot be worked out. */
function textOf(result: CelResult): string {
  if (result.status !== "value") return "(unknown)";
  return typeof result.value === "string" ? result.value : JSON.stringify(result.value);
}
