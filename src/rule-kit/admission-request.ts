// Which policies and webhooks a request reaches.
import type { Change, Context, View } from "../api/rule.js";
import { get, getList, getObjects, getString, getStrings, type Json, type JsonObject } from "../base/json.js";
import { withValue } from "../base/with-value.js";
import { isBuiltIn } from "../kube/groups.js";
import { matches, parseSelector } from "../kube/labels/selector.js";
import { valueOf } from "../kube/lookup.js";
import { groupOf, kindOf, type KubeObject, labelsOf, versionOf } from "../kube/object.js";

export type Operation = "CREATE" | "UPDATE" | "DELETE";

export const MUTATING_WEBHOOKS = "MutatingWebhookConfiguration.admissionregistration.k8s.io";
export const VALIDATING_WEBHOOKS = "ValidatingWebhookConfiguration.admissionregistration.k8s.io";

export interface AdmissionRequest {
  operation: Operation;
  /** What the request is about: the new object, or the one that is deleted. */
  subject: KubeObject;
  old: KubeObject | undefined;
}

export function resourceOf(object: KubeObject, context: Context): string {
  const crd = isBuiltIn(object) ? undefined : context.crdOf(kindOf(object), "head");
  const kind = object.kind.toLowerCase();
  return (
    getString(crd, "spec.names.plural") ??
    (kind === "endpoints" ? kind : kind.replace(/(?<=[^aeiou])y$/, "ie").replace(/(s|x|ch|sh)$/, "$1e") + "s")
  );
}

/** The labels of a Namespace that is not in sight are unknown, but for its name. */
export function namespaceOf(
  { kind, metadata }: KubeObject,
  view: View,
): { object: KubeObject; isKnown: boolean } | undefined {
  const name = kind === "Namespace" ? metadata.name : metadata.namespace;
  if (name === undefined) return undefined;
  const found = valueOf(view.get({ kind: "Namespace", name }));
  const object = found ?? { apiVersion: "v1", kind: "Namespace", metadata: { name } };
  return { object: withValue(object, ["metadata", "labels", NAME_LABEL], name), isKnown: found !== undefined };
}

export const NAME_LABEL = "kubernetes.io/metadata.name";

function fitsRule(
  rule: JsonObject,
  { operation, subject }: AdmissionRequest,
  resource: () => string,
  isExact: boolean,
): boolean {
  const lists = (field: string, value: string): boolean =>
    getStrings(rule, field).some((one) => one === "*" || one === "*/*" || one === value);
  const scope = subject.metadata.namespace === undefined ? "Cluster" : "Namespaced";
  return (
    lists("operations", operation) &&
    lists("apiGroups", groupOf(subject.apiVersion)) &&
    (!isExact || lists("apiVersions", versionOf(subject.apiVersion))) &&
    lists("resources", resource()) &&
    ["*", scope].includes(getString(rule, "scope") ?? "*") &&
    (getStrings(rule, "resourceNames").length === 0 || lists("resourceNames", subject.metadata.name))
  );
}

/** Reads a webhook, or a policy's or binding's match. Undefined where that hangs on a Namespace that is not in sight. */
export function reaches(
  match: Json | undefined,
  request: AdmissionRequest,
  context: Context,
  view = context.after,
): boolean | undefined {
  const fits = (rule: JsonObject): boolean =>
    fitsRule(rule, request, () => resourceOf(request.subject, context), get(match, "matchPolicy") === "Exact");
  const rules = [...getObjects(match, "resourceRules"), ...getObjects(match, "rules")];
  if ((rules.length > 0 && !rules.some(fits)) || getObjects(match, "excludeResourceRules").some(fits)) return false;
  if (
    ![request.subject, request.old].some(
      (one) => one && matches(parseSelector(get(match, "objectSelector")), labelsOf(one)),
    )
  )
    return false;
  const selector = parseSelector(get(match, "namespaceSelector"));
  const namespace = selector.length > 0 ? namespaceOf(request.subject, view) : undefined;
  if (!namespace) return true;
  const decided = selector.filter(({ key }) => namespace.isKnown || key === NAME_LABEL);
  return matches(decided, labelsOf(namespace.object)) && (decided.length === selector.length || undefined);
}

/** The names of the webhooks that may be called. */
export function webhooksFor(
  type: "Mutating" | "Validating",
  subject: KubeObject,
  operation: Operation,
  context: Context,
): string[] {
  const { items } = (context.hasLive ? context.after : context.head).list(
    type === "Mutating" ? MUTATING_WEBHOOKS : VALIDATING_WEBHOOKS,
  );
  return items
    .flatMap((configuration) => getObjects(configuration, "webhooks"))
    .filter(
      (webhook) =>
        getList(webhook, "rules").length > 0 &&
        reaches(webhook, { operation, subject, old: undefined }, context) !== false,
    )
    .map((webhook) => getString(webhook, "name") ?? "");
}

export function requestOf(change: Change): AdmissionRequest | undefined {
  if (change.applier.applies === "never") return undefined;
  if (!change.head)
    return change.deletes
      ? { operation: "DELETE", subject: change.before ?? change.object, old: change.before }
      : undefined;
  const { before, after = change.head } = change;
  return { operation: before ? "UPDATE" : "CREATE", subject: after, old: before };
}
