import type { Rule, RuleOption } from "../api/rule.js";
import { nearestHint, unknownRule } from "../base/hints.js";
import type { Json } from "../base/json.js";
import type { ActiveRule } from "../check/run-rules.js";
import type { Checked } from "./checked-yaml.js";
import type { ConfigFile } from "./config-file.js";
import { defaultOptions } from "./settings.js";

function typeOf(value: Json | RuleOption["default"] | undefined): string {
  if (Array.isArray(value)) return value.every((item) => typeof item === "string") ? "a list of text" : "a list";
  return { string: "text", number: "a number", boolean: "true or false" }[typeof value as string] ?? "a map";
}

/** The rules that are on, with the configured severities and options. */
export function activeRules(document: Checked<ConfigFile>, rules: readonly Rule[]): ActiveRule[] {
  const configured = new Map(Object.entries(document.value.rules ?? {}));
  for (const id of configured.keys()) {
    const mistake = unknownRule(id, rules);
    if (mistake) document.reject(["rules", id], mistake);
  }
  return rules.flatMap((rule) => {
    const setting = configured.get(rule.id) ?? {};
    const { severity, options = {} } = typeof setting === "string" ? { severity: setting } : setting;
    const defaults = defaultOptions(rule);
    for (const [name, value] of Object.entries(options)) {
      const at = ["rules", rule.id, "options", name];
      if (!Object.hasOwn(defaults, name)) {
        document.reject(at, `${rule.id} has no option "${name}"${nearestHint(name, Object.keys(defaults), "option")}`);
      }
      if (typeOf(value) !== typeOf(defaults[name])) document.reject(at, `${name} must be ${typeOf(defaults[name])}`);
    }
    return severity === "off" ? [] : { rule, severity, options: { ...defaults, ...options } };
  });
}
