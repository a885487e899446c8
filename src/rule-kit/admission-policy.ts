// Evaluates a ValidatingAdmissionPolicy as the API server does.
import type { Context } from "../api/rule.js";
import { get, getObjects, getString, type JsonObject } from "../base/json.js";
import type { CelResult } from "../kube/cel/environment.js";
import { groupOf, type KubeObject, versionOf } from "../kube/object.js";
import { asAdmitted } from "../kube/workloads/as-admitted.js";
import { type AdmissionRequest, namespaceOf, resourceOf } from "./admission-request.js";
import { cel } from "./schemas.js";

export const ADMISSION_POLICY = "ValidatingAdmissionPolicy.admissionregistration.k8s.io";
export const POLICY_BINDING = "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io";

export const POLICY_VARIABLES = ["object", "oldObject", "params", "namespaceObject", "request", "variables"];

/** CEL takes a placeholder for a value that is not known. */
const UNKNOWN = "${UNKNOWN}";

/** Fields that the server or another admission step fills in, and that we do not. */
const FILLED_LATER =
  /\b(uid|generation|generateName|creationTimestamp|managedFields|ownerReferences|finalizers|status|strategy|updateStrategy|tolerations|priority|volumeMounts|clusterIPs?|nodePort|targetPort|storageClassName|(timeout|period)Seconds|(success|failure)Threshold|backoffLimit|concurrencyPolicy|enableServiceLinks)\b/;

export interface Denial {
  says: string;
  /** False where it may rest on a field that the server fills in. */
  isSure: boolean;
}

/** A string says why there is no verdict. */
export function denialsOf(
  policy: KubeObject,
  request: AdmissionRequest,
  params: KubeObject | undefined,
  context: Context,
  view = context.after,
): Denial[] | string {
  const { operation, subject, old } = request;
  const { name, namespace = "" } = subject.metadata;
  const [group, version] = [groupOf(subject.apiVersion), versionOf(subject.apiVersion)];
  const text = JSON.stringify(get(policy, "spec"));
  const around =
    text.includes("namespaceObject") && subject.kind !== "Namespace" ? namespaceOf(subject, view) : undefined;
  const scope = {
    object: operation === "DELETE" ? null : asAdmitted(subject),
    oldObject: old ? asAdmitted(old) : null,
    params,
    namespaceObject: around?.isKnown === false ? UNKNOWN : around?.object,
    request: {
      operation,
      name,
      namespace,
      userInfo: UNKNOWN,
      dryRun: false,
      subResource: "",
      kind: { group, version, kind: subject.kind },
      resource: { group, version, resource: resourceOf(subject, context) },
    },
  };
  let variables: JsonObject = {};
  const run = (entry: JsonObject, field = "expression"): CelResult =>
    context.use(cel).evaluate(getString(entry, field) ?? "", { ...scope, variables });

  const conditions = getObjects(policy, "spec.matchConditions").map((condition) => run(condition));
  if (conditions.some((result) => result.status === "value" && result.value === false)) return [];
  if (conditions.some(({ status }) => status !== "value")) return "a match condition cannot be evaluated here";
  for (const variable of getObjects(policy, "spec.variables")) {
    const result = run(variable);
    variables = {
      ...variables,
      [getString(variable, "name") ?? ""]: result.status === "value" ? result.value : UNKNOWN,
    };
  }

  const verdicts = getObjects(policy, "spec.validations").map((validation): Denial | string | undefined => {
    const [expression = "", result] = [getString(validation, "expression"), run(validation)];
    if (result.status === "unknown") return result.reason;
    if (result.status === "error") {
      if (result.isTypeMismatch) return `its types do not match here (${result.message})`;
      return get(policy, "spec.failurePolicy") === "Ignore"
        ? undefined
        : { says: `it fails to evaluate (${result.message})`, isSure: false };
    }
    if (result.value !== false) return undefined;
    const computed = validation.messageExpression ? run(validation, "messageExpression") : undefined;
    const says =
      (computed?.status === "value" && typeof computed.value === "string" && computed.value) ||
      getString(validation, "message") ||
      `failed expression: ${expression}`;
    return {
      says: says.trim().replace(/\s+/g, " "),
      isSure: !FILLED_LATER.test(
        expression.includes("variables") ? JSON.stringify(get(policy, "spec.variables")) + expression : expression,
      ),
    };
  });
  const denials = verdicts.filter((verdict) => typeof verdict === "object");
  return denials.length > 0 ? denials : (verdicts.find((verdict) => typeof verdict === "string") ?? []);
}
