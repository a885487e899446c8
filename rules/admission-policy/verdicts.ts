import {
  ADMISSION_POLICY,
  type AdmissionRequest,
  type Context,
  type Denial,
  denialsOf,
  describe,
  finderBy,
  get,
  getList,
  getObject,
  getString,
  getStrings,
  groupKind,
  groupOf,
  kindOf,
  type KubeObject,
  labelsOf,
  matches,
  parseSelector,
  podOf,
  POLICY_BINDING,
  reaches,
  valueOf,
  type View,
} from "../../src/rule-kit/index.js";

export interface Verdict extends Denial {
  policy: KubeObject;
  binding: KubeObject;
  /** The binding only warns. */
  isWarning: boolean;
  key: string;
}

const byName = finderBy((policy: KubeObject) => policy.metadata.name);

/** Undefined where they are unknown. */
function paramsOf(
  policy: KubeObject,
  binding: KubeObject,
  { subject }: AdmissionRequest,
  view: View,
): readonly (KubeObject | undefined)[] | undefined {
  const [type, ref] = [getObject(policy, "spec.paramKind"), getObject(binding, "spec.paramRef")];
  if (!type || !ref) return [undefined];
  const kind = groupKind(groupOf(getString(type, "apiVersion") ?? ""), getString(type, "kind") ?? "");
  const [name, namespace = subject.metadata.namespace] = [getString(ref, "name"), getString(ref, "namespace")];
  if (name !== undefined) {
    const lookup = view.get({ kind, namespace, name });
    return lookup.status === "unknown" ? undefined : [valueOf(lookup) ?? []].flat();
  }
  const { items, incomplete } = view.list(kind, namespace);
  const chosen = items.filter((item) => matches(parseSelector(ref.selector), labelsOf(item)));
  return chosen.length === 0 && incomplete ? undefined : chosen;
}

/** What the policies of one state say to a request. */
export function verdictsOn(request: AdmissionRequest, view: View, context: Context): Verdict[] {
  // Policies never apply to each other.
  if (kindOf(request.subject).startsWith("ValidatingAdmissionPolicy")) return [];
  return view.list(POLICY_BINDING).items.flatMap((binding) => {
    const [policy] = byName(view.list(ADMISSION_POLICY).items, getString(binding, "spec.policyName"));
    const actions = getStrings(binding, "spec.validationActions");
    if (
      !policy ||
      getList(policy, "spec.matchConstraints.resourceRules").length === 0 ||
      actions.every((action) => action === "Audit")
    )
      return [];
    const reached = [get(policy, "spec.matchConstraints"), get(binding, "spec.matchResources")].map((match) =>
      reaches(match, request, context, view),
    );
    if (reached.includes(false)) return [];
    const params = reached.includes(undefined) ? undefined : paramsOf(policy, binding, request, view);
    const isLacking =
      params?.length === 0 &&
      get(binding, "spec.paramRef.parameterNotFoundAction") !== "Allow" &&
      get(policy, "spec.failurePolicy") !== "Ignore";
    const outcomes = isLacking
      ? [[{ says: "its parameters do not exist", isSure: true }]]
      : (params?.map((one) => denialsOf(policy, request, one, context, view)) ?? [
          "its parameters or the labels of the Namespace are unknown",
        ]);
    return outcomes.flatMap((outcome) => {
      if (typeof outcome === "string") context.skip(`${describe(policy)} was not evaluated, because ${outcome}`);
      return typeof outcome === "string"
        ? []
        : outcome.map((denial) => ({
            ...denial,
            policy,
            binding,
            isWarning: !actions.includes("Deny"),
            key: `${policy.metadata.name} ${actions.includes("Deny")} ${denial.says}`,
          }));
    });
  });
}

/** The request that a workload's controller makes for each pod. */
export function podRequest(workload: KubeObject, view: View): AdmissionRequest {
  return {
    operation: "CREATE",
    subject: podOf(workload, view.list("LimitRange", workload.metadata.namespace).items),
    old: undefined,
  };
}
