import type { Change, Context, Rule } from "../../api/rule.js";
import { matchesAny } from "../../base/globs.js";
import { DNS_LABEL } from "../../kube/names.js";
import { type GroupKind, label, splitKind } from "../../kube/object.js";
import { isClusterScoped } from "../../kube/scope.js";
import { WORKLOAD_KINDS } from "../../kube/workloads/workload.js";
import type { Checked } from "../checked-yaml.js";
import { kindMistake } from "../kind-names.js";
import type { PolicyFile } from "./policy-file.js";

type Document = Checked<PolicyFile>;

const EVERY_KIND = "*";

/** A built-in kind under another group, or a built-in group with a misspelt kind, is never seen. */
const USUAL_GROUPS: Record<string, string> = {
  apps: "Deployment StatefulSet DaemonSet ReplicaSet ControllerRevision",
  batch: "Job CronJob",
  autoscaling: "HorizontalPodAutoscaler",
  policy: "PodDisruptionBudget PodSecurityPolicy Eviction",
  "networking.k8s.io": "Ingress IngressClass NetworkPolicy IPAddress ServiceCIDR",
  "rbac.authorization.k8s.io": "Role RoleBinding ClusterRole ClusterRoleBinding",
};

function groupMistake(written: GroupKind): string | undefined {
  const { kind, group } = splitKind(written);
  const home = Object.keys(USUAL_GROUPS).find((one) => USUAL_GROUPS[one]?.split(" ").includes(kind));
  // The group of a custom kind always has a dot, and never starts with a version.
  const isImpossible = Object.hasOwn(USUAL_GROUPS, group)
    ? home !== group
    : /^v\d+((alpha|beta)\d+)?(\.|$)/.test(group) || (/^[^.]+$/.test(group) && group !== "extensions");
  return isImpossible
    ? `no cluster has a kind ${written}; write ${home ? `${kind}.${home}` : "Kind.group, with no version, and a core kind alone"}`
    : undefined;
}

export function kindsOf(document: Document): Rule["kinds"] {
  const { kinds = [], podTemplates } = document.value.match;
  if (kinds.length === 0 && !podTemplates) document.reject(["match"], "match needs kinds, or podTemplates: true");
  kinds.forEach((kind, index) => {
    const hasNoPods = podTemplates && !WORKLOAD_KINDS.includes(kind) ? `${kind} has no pod template` : undefined;
    const mistake = kind === EVERY_KIND ? undefined : (kindMistake(kind) ?? groupMistake(kind) ?? hasNoPods);
    if (mistake) document.reject(["match", "kinds", index], mistake);
  });
  const isEvery = kinds.length === 0 || kinds.includes(EVERY_KIND);
  return isEvery ? (podTemplates ? WORKLOAD_KINDS : "all") : kinds;
}

function checkNamespaces(document: Document): void {
  const { kinds = [], namespaces, excludeNamespaces = [] } = document.value.match;
  const isExcluded = matchesAny(excludeNamespaces);
  const canMatch = (pattern: string): boolean =>
    /[*?[{(!]/.test(pattern) ? !/[A-Z_/ ]/.test(pattern) : DNS_LABEL.accepts(pattern) && !isExcluded(pattern);
  const reject = (why: string): never =>
    document.reject(
      ["match", namespaces ? "namespaces" : "excludeNamespaces"],
      `the policy can match nothing, as ${why}`,
    );
  if (excludeNamespaces.includes("*") && !kinds.some((kind) => kind === EVERY_KIND || isClusterScoped(kind)))
    reject("every namespace is excluded");
  if (!namespaces) return;
  if (!namespaces.some(canMatch)) reject("no namespace can have such a name, or it is excluded");
  if (kinds.length > 0 && kinds.every(isClusterScoped) && !matchesAny(namespaces)(""))
    reject("its kinds are in no namespace; use names");
}

export function matcherOf(document: Document): (change: Change, context: Context) => boolean {
  checkNamespaces(document);
  const { match } = document.value;
  const { changes = ["created", "modified", "unchanged"], labels = {} } = match;
  const [isExcluded, isNamespace, isName, isTarget] = [
    match.excludeNamespaces,
    match.namespaces,
    match.names,
    match.targets,
  ].map((patterns) => patterns && matchesAny(patterns));
  return ({ type, ref, base, head }, { target }) =>
    changes.includes(type) &&
    (ref.namespace === undefined || isExcluded?.(ref.namespace) !== true) &&
    isNamespace?.(ref.namespace ?? "") !== false &&
    isName?.(ref.name) !== false &&
    isTarget?.(target) !== false &&
    // Either side counts, so that dropping a label does not take the object out of the policy in the same change.
    [head, base].some((side) => side && Object.entries(labels).every(([key, value]) => label(side, key) === value));
}
