// The objects in Git that a CRD's new schema refuses, though the change leaves them alone.
import {
  append,
  type Change,
  childOf,
  type Context,
  describe,
  formatPath,
  getList,
  getString,
  kindDefinedBy,
  type KubeObject,
  listOf,
  type Path,
  refOf,
  type Schema,
  schemaInCrd,
  versionOf,
} from "../../src/rule-kit/index.js";
import { withoutEffects } from "./causes.js";
import { schemaPath } from "./definition.js";
import { inspect } from "./inspect.js";
import { canRatchet, type Problem } from "./problem.js";
import { newProblems } from "./standing.js";

interface Refusal {
  object: KubeObject;
  problem: Problem;
  /** The node of the CRD that refuses it. */
  at: Path;
}

/** Where the CRD describes a field of its objects. */
function placeInCrd(schema: Schema | undefined, [segment, ...rest]: Path): Path {
  if (segment === undefined) return [];
  const inMap = schema?.additionalProperties ? ["additionalProperties"] : ["properties", segment];
  return [...(typeof segment === "number" ? ["items"] : inMap), ...placeInCrd(childOf(schema, segment), rest)];
}

function refusalsOf(object: KubeObject, base: KubeObject, head: KubeObject, context: Context): Refusal[] {
  const [before, after] = [schemaInCrd(base, object), schemaInCrd(head, object)];
  const problems = before && after ? inspect(context, object, after).problems : [];
  if (problems.length === 0) return [];
  const version = getList(head, "spec.versions").findIndex(
    (v) => getString(v, "name") === versionOf(object.apiVersion),
  );
  return withoutEffects(newProblems(problems, inspect(context, object, before).problems)).map((problem) => {
    const place = placeInCrd(after?.root, problem.scope ?? problem.path);
    return { object, problem, at: [...schemaPath(version), ...place] };
  });
}

export function checkTightened({ base, head, object: crd }: Change, context: Context): void {
  if (!base || !head) return;
  const byCause = new Map<string, Refusal[]>();
  for (const object of context.head.list(kindDefinedBy(crd)).items) {
    if (context.changeOf(refOf(object))) continue;
    for (const refusal of refusalsOf(object, base, head, context)) {
      append(byCause, `${refusal.problem.cause} ${formatPath(refusal.at)}`, refusal);
    }
  }
  for (const refusals of byCause.values()) {
    const [first] = refusals;
    if (!first) continue;
    const { problem, object, at } = first;
    const names = listOf([...new Set(refusals.map((refusal) => describe(refusal.object)))], 5);
    const fault = `${formatPath(problem.path) || "it"} ${problem.says}`;
    const isDeferred = canRatchet(problem);
    context.report({
      severity: isDeferred ? "warning" : "error",
      path: at,
      key: problem.cause,
      message: isDeferred
        ? `The new schema will refuse ${names} once that value is edited or the object is created again: ${fault}`
        : `The new schema will refuse or drop a field of ${names}: ${fault}`,
      remedy: `in ${describe(object)}, ${problem.fix}`,
      evidence: refusals.slice(0, 5).map((refusal) => ({ object: refusal.object, path: refusal.problem.path })),
    });
  }
}
