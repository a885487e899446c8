import policySchema from "../../../schemas/policy.schema.json" with { type: "json" };
import type { Rule } from "../../api/rule.js";
import { RunError } from "../../base/errors.js";
import { readFromTree } from "../../git/named-files.js";
import type { Tree } from "../../git/tree.js";
import { readDocuments } from "../checked-yaml.js";
import { admissionRules } from "./admission.js";
import type { PolicyFile } from "./policy-file.js";
import { policyRule } from "./rule.js";

/** Turns policy files into rules. Any mistake in one ends the run, with its line. */
export async function loadPolicies(tree: Tree, files: readonly string[], others: readonly Rule[]): Promise<Rule[]> {
  await tree.load(files);
  const taken = new Set(others.map(({ id }) => id));
  const rules: Rule[] = [];
  for (const file of files) {
    const text = (await readFromTree(tree, file)) ?? "";
    if (/^apiVersion:/m.test(text)) {
      for (const rule of admissionRules(text, file)) {
        if (taken.has(rule.id))
          throw new RunError(`${file}: there is already a rule named ${rule.id}; choose another name`);
        taken.add(rule.id);
        rules.push(rule);
      }
      continue;
    }
    for (const document of readDocuments<PolicyFile>(file, text, policySchema)) {
      const { id } = document.value;
      if (taken.has(id)) document.reject(["id"], `there is already a rule named ${id}; choose another id`);
      taken.add(id);
      rules.push(policyRule(document, file));
    }
  }
  return rules;
}
