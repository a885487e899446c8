import type { Change, Context, Fact } from "../../api/rule.js";
import { formatPath, get, getList, getString, type Path } from "../../base/json.js";
import { type CelResult, COST_LIMIT } from "../../kube/cel/environment.js";
import { valueOf } from "../../kube/lookup.js";
import { POD_TEMPLATE_PATHS } from "../../kube/workloads/workload.js";
import type { Checked } from "../checked-yaml.js";
import type { DocumentedRule } from "../documented-rule.js";
import { Evaluation } from "./evaluate.js";
import { Compiler } from "./expressions.js";
import { kindsOf, matcherOf } from "./match.js";
import type { PolicyFile } from "./policy-file.js";

type Document = Checked<PolicyFile>;

const FIELD_STEP = /(?:^|\.)([\w$-]+)|\[(\d+)\]|\["([^"]+)"\]|\['([^']+)'\]/gy;
/** Past this many evaluations that reach the cost limit, a policy is given up for the target. */
const MAX_OVERRUNS = 3;

function fieldOf(document: Document, key: "field" | "forEach"): Path {
  const field = document.value[key] ?? "";
  const steps = [...field.matchAll(FIELD_STEP)];
  if (steps.map(([whole]) => whole).join("") !== field) {
    document.reject([key], `${field} is no field; write it as spec.ports[0].name or metadata.labels["a.b/c"]`);
  }
  return steps.map(([, name, index, quoted, singlyQuoted]) => name ?? quoted ?? singlyQuoted ?? Number(index));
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
  const [kinds, matches] = [kindsOf(document), matcherOf(document)];
  const [field, list] = [fieldOf(document, "field"), fieldOf(document, "forEach")];
  const compiler = new Compiler(document);
  const variables = Object.entries(policy.variables ?? {}).map(
    ([name, text]) => [name, compiler.expression("variables", text)] as const,
  );
  const deny = compiler.expression("deny", policy.deny);
  if (deny.type !== "bool" && deny.type !== "dyn") {
    document.reject(["deny"], `deny gives a ${deny.type}; write an expression that is true or false`);
  }
  const message = compiler.template("message", policy.message);
  const remedy = policy.remedy === undefined ? undefined : compiler.template("remedy", policy.remedy);

  function report(change: Change, context: Context, at: Path, { evaluate }: Evaluation, caveat?: string): void {
    const path = [...at, ...field];
    const live = deny.mentions("live") ? valueOf(change.live) : undefined;
    const liveValue = get(live, path);
    const evidence: Fact[] =
      live && liveValue !== undefined && typeof liveValue !== "object" ? [{ object: live, path }] : [];
    context.report({
      severity: caveat !== undefined && severity === "error" ? "warning" : severity,
      message: message(evaluate).replace(/\s*\n\s*/g, " ") + (caveat === undefined ? "" : ` (${caveat})`),
      remedy: remedy?.(evaluate) ?? `meet the policy in ${file}`,
      path,
      evidence,
      ...(at.length > 0 && { key: getString(change.object, [...at, "name"]) ?? formatPath(at) }),
    });
  }

  function check(change: Change, context: Context): void {
    if (!matches(change, context)) return;
    const { object } = change;
    const isOfPod = policy.forEach === "containers" || policy.match.podTemplates;
    const root = isOfPod ? (POD_TEMPLATE_PATHS[change.ref.kind] ?? []) : [];
    const lists =
      policy.forEach === "containers"
        ? [
            ["spec", "initContainers"],
            ["spec", "containers"],
          ]
        : [list];
    const places =
      policy.forEach === undefined
        ? [root]
        : lists.flatMap((one) => getList(object, [...root, ...one]).map((_, index) => [...root, ...one, index]));
    for (const at of places) checkAt(at, change, context);
  }

  function checkAt(at: Path, change: Change, context: Context): void {
    const scope = { variables, item: policy.forEach === undefined ? undefined : get(change.object, at) };
    const overruns = context.memo("overruns", () => new Set<Change>());
    if (overruns.size >= MAX_OVERRUNS) {
      context.skip("the policy was given up, because it costs too much");
      return;
    }
    const strict = new Evaluation(change, context, false, scope);
    const result = strict.evaluate(deny);
    const verdict = verdictOf(result);
    if (verdict) report(change, context, at, strict);
    if (verdict !== undefined) return;
    if (isOverrun(result)) overruns.add(change);
    const presuming = new Evaluation(change, context, true, scope);
    const isLikely = strict.doubt?.unknown.likelyAbsent === true && verdictOf(presuming.evaluate(deny));
    if (isLikely) report(change, context, at, presuming, whyUndecided(result, strict));
    else context.skip(whyUndecided(result, strict));
  }

  return {
    id,
    summary,
    kinds,
    reads: [...compiler.reads],
    check,
    definition: policy,
    page: pageOf(policy, summary, file),
  };
}
