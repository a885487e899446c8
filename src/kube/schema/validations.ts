// A CRD's `x-kubernetes-validations`. Heavy to import: load it through `lazy`, once `hasRules` says that there are any.
import { getOrAdd } from "../../base/collections.js";
import { get, isObject, type Json, type JsonObject, type Path } from "../../base/json.js";
import { CelEnvironment, CelError, toCel, type CelValue, type Expression } from "../cel/environment.js";
import { optionalOf } from "../cel/values.js";
import { counterparts } from "./correlate.js";
import { withDefaults } from "./defaults.js";
import { childOf, hasRules, isTransition, type RuleSet, type Schema, type ValidationRule } from "./schema.js";

export interface BrokenRule {
  rule: ValidationRule;
  /** The value that is the rule's `self`. */
  at: Path;
  /** `at`, followed by the rule's `fieldPath`. */
  path: Path;
  /** What the server will say. */
  message: string;
}

export interface RuleVerdicts {
  broken: BrokenRule[];
  /** Reasons for `context.skip`, one for each rule that gave no verdict. */
  skipped: string[];
}

const environment = new CelEnvironment(["self", "oldSelf"]);
const expressions = new Map<string, Expression | CelError>();

export function compileRule(source: string): Expression | CelError {
  return getOrAdd(expressions, source, () => {
    try {
      return environment.compile(source);
    } catch (error) {
      if (error instanceof CelError) return error;
      throw error;
    }
  });
}

/** `.a.b['c.d']`. */
function parseFieldPath(fieldPath = ""): Path {
  return [...fieldPath.matchAll(/\.([^.[]+)|\['([^']*)'\]/g)].map(([, plain, quoted]) => plain ?? quoted ?? "");
}

const oneLine = (text: string): string => text.trim().replace(/\s+/g, " ");

function messageOf(rule: ValidationRule, variables: Record<string, CelValue>): string {
  const expression = rule.messageExpression ? compileRule(rule.messageExpression) : undefined;
  const result = expression instanceof CelError ? undefined : expression?.evaluate(variables);
  const computed = result?.status === "value" && typeof result.value === "string" ? result.value.trim() : "";
  return oneLine(computed || rule.message || `failed rule: ${rule.rule}`);
}

/** Undefined where the rule holds. A string says why it gives no verdict. */
function evaluate(
  rule: ValidationRule,
  variables: Record<string, CelValue>,
  at: Path,
): BrokenRule | string | undefined {
  const expression = compileRule(rule.rule);
  if (expression instanceof CelError) return `it does not compile here (${expression.message})`;
  const result = expression.evaluate(variables);
  if (result.status === "unknown") return result.reason;
  if (result.status === "value") {
    if (result.value !== false) return undefined;
    return { rule, at, path: [...at, ...parseFieldPath(rule.fieldPath)], message: messageOf(rule, variables) };
  }
  // The server has checked the rule's types, so a mismatch may be a gap of ours.
  if (result.isTypeMismatch) return `its types do not match here (${result.message})`;
  return { rule, at, path: at, message: oneLine(`${result.message}, evaluating rule: ${rule.message ?? rule.rule}`) };
}

/**
 * Evaluates one set of rules, after defaulting both objects. With no `old`, the object is being created, and the only
 * transition rules that run are those with `optionalOldSelf`. The rules under `status` do not run.
 */
export function evaluateRules(root: Schema, set: RuleSet, object: JsonObject, old?: JsonObject): RuleVerdicts {
  const verdicts: RuleVerdicts = { broken: [], skipped: [] };

  function visit(schema: Schema | undefined, value: Json | undefined, oldValue: Json | undefined, at: Path): void {
    if (!schema || value === undefined || value === null || !hasRules(schema, set)) return;
    const rules = (schema.validations ?? []).filter((rule) =>
      isTransition(rule) ? set === "transition" && (rule.optionalOldSelf || oldValue !== undefined) : set === "plain",
    );
    if (rules.length > 0) {
      const [self, before] = [toCel(value, schema), oldValue === undefined ? undefined : toCel(oldValue, schema)];
      for (const rule of rules) {
        const verdict = evaluate(
          rule,
          { self, oldSelf: rule.optionalOldSelf ? optionalOf(before) : (before ?? null) },
          at,
        );
        if (typeof verdict === "string")
          verdicts.skipped.push(`a CRD's CEL rule was not evaluated, because ${verdict}`);
        else if (verdict) verdicts.broken.push(verdict);
      }
    }
    if (Array.isArray(value)) {
      const counterpartOf = counterparts(oldValue, schema);
      value.forEach((item, index) => visit(schema.items, item, counterpartOf(item), [...at, index]));
    } else if (isObject(value)) {
      for (const key of Object.keys(value)) {
        if (at.length > 0 || key !== "status")
          visit(childOf(schema, key), value[key], get(oldValue, [key]), [...at, key]);
      }
    }
  }

  visit(root, withDefaults(object, root), old && withDefaults(old, root), []);
  return verdicts;
}
