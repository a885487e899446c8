import type { Change, Context, Fact, Rule } from "../../api/rule.js";
import { matchesAny } from "../../base/globs.js";
import { get, type Path } from "../../base/json.js";
import { COST_LIMIT, type CelResult } from "../../kube/cel/environment.js";
import { valueOf } from "../../kube/lookup.js";
import { describe, label } from "../../kube/object.js";
import type { Checked } from "../checked-yaml.js";
import type { DocumentedRule } from "../documented-rule.js";
import { kindMistake } from "../kind-names.js";
import { Evaluation } from "./evaluate.js";
import { Compiler } from "./expressions.js";
import type { PolicyFile } from "./policy-file.js";

type Document = Checked<PolicyFile>;

const EVERY_KIND = "*";
const FIELD_STEP = /(?:^|\.)([\w$-]+)|\[(\d+)\]|\["([^"]+)"\]|\['([^']+)'\]/gy;
/** Past this many evaluations that reach the cost limit, a policy is given up for the target. */
const MAX_OVERRUNS = 3;

function kindsOf(document: Document): Rule["kinds"] {
  const { kinds } = document.value.match;
  kinds.forEach((kind, index) => {
    const mistake = kind === EVERY_KIND ? undefined : kindMistake(kind);
    if (mistake) document.reject(["match", "kinds", index], mistake);
  });
  return kinds.includes(EVERY_KIND) ? "all" : kinds;
}

function fieldOf(document: Document): Path {
  const { field = "" } = document.value;
  const steps = [...field.matchAll(FIELD_STEP)];
  if (steps.map(([whole]) => whole).join("") !== field) {
    document.reject(["field"], `${field} is no field; write it as spec.ports[0].name or metadata.labels["a.b/c"]`);
  }
  return steps.map(([, name, index, quoted, singlyQuoted]) => name ?? quoted ?? singlyQuoted ?? Number(index));
}

function matcherOf({ match }: PolicyFile): (change: Change, context: Context) => boolean {
  const { changes = ["created", "modified", "unchanged"], labels = {} } = match;
  const [isNamespace, isName, isTarget] = [match.namespaces, match.names, match.targets].map(
    (patterns) => patterns && matchesAny(patterns),
  );
  return ({ type, ref, base, head }, { target }) =>
    changes.includes(type) &&
    isNamespace?.(ref.namespace ?? "") !== false &&
    isName?.(ref.name) !== false &&
    isTarget?.(target) !== false &&
    // Either side counts, so that dropping a label does not take the object out of the policy in the same change.
    [head, base].some((side) => side && Object.entries(labels).every(([key, value]) => label(side, key) === value));
}

/** Throws where the policy itself is at fault, which counts as a crash. */
function whyUndecided(result: CelResult, { doubt }: Evaluation): string {
  if (result.status === "error") throw new Error(result.message);
  if (result.status === "value") throw new Error("deny gave neither true nor false");
  if (!doubt || isOverrun(result)) return `the policy cannot be decided, because ${result.reason}`;
  return `${doubt.subject} is unknown, because ${doubt.unknown.reason}`;
}

function isOverrun(result: CelResult): boolean {
  return result.status === "unknown" && result.reason.includes(String(COST_LIMIT));
}

const verdictOf = (result: CelResult): boolean | undefined =>
  result.status === "value" && typeof result.value === "boolean" ? result.value : undefined;

function pageOf({ id, description, deny, remedy }: PolicyFile, summary: string, file: string): string {
  const parts = [`# ${id}`, summary, description, `${file} reports an object where this is true:`];
  const rest = [`\`\`\`\n${deny.trim()}\n\`\`\``, ...(remedy ? ["## Remedy", remedy] : [])];
  return `${[...parts, ...rest].flatMap((part) => part?.trim() ?? []).join("\n\n")}\n`;
}

export function policyRule(document: Document, file: string): DocumentedRule {
  const { value: policy } = document;
  const { id, summary = `A policy in ${file}`, severity = "error" } = policy;
  const [kinds, path, matches] = [kindsOf(document), fieldOf(document), matcherOf(policy)];
  const compiler = new Compiler(document);
  const deny = compiler.expression("deny", policy.deny);
  if (deny.type !== "bool" && deny.type !== "dyn") {
    document.reject(["deny"], `deny gives a ${deny.type}; write an expression that is true or false`);
  }
  const message = compiler.template("message", policy.message);
  const remedy = policy.remedy === undefined ? undefined : compiler.template("remedy", policy.remedy);

  function report(change: Change, context: Context, { evaluate }: Evaluation, caveat?: string): void {
    const live = deny.mentions("live") ? valueOf(change.live) : undefined;
    const liveValue = get(live, path);
    const evidence: Fact[] =
      live && liveValue !== undefined && typeof liveValue !== "object" ? [{ object: live, path }] : [];
    context.report({
      severity: caveat !== undefined && severity === "error" ? "warning" : severity,
      message: message(evaluate).replace(/\s*\n\s*/g, " ") + (caveat === undefined ? "" : ` (${caveat})`),
      remedy: remedy?.(evaluate) ?? `change ${describe(change.object)} so that it meets the policy in ${file}`,
      path,
      evidence,
    });
  }

  function check(change: Change, context: Context): void {
    if (!matches(change, context)) return;
    const overruns = context.memo("overruns", () => new Set<Change>());
    if (overruns.size >= MAX_OVERRUNS) {
      context.skip("the policy was given up, because it costs too much");
      return;
    }
    const strict = new Evaluation(change, context, false);
    const result = strict.evaluate(deny);
    const verdict = verdictOf(result);
    if (verdict) report(change, context, strict);
    if (verdict !== undefined) return;
    if (isOverrun(result)) overruns.add(change);
    const presuming = new Evaluation(change, context, true);
    const isLikely = strict.doubt?.unknown.likelyAbsent === true && verdictOf(presuming.evaluate(deny));
    if (isLikely) report(change, context, presuming, whyUndecided(result, strict));
    else context.skip(whyUndecided(result, strict));
  }

  return { id, summary, kinds, reads: [...compiler.reads], check, page: pageOf(policy, summary, file) };
}
