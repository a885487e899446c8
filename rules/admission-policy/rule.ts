import {
  ADMISSION_POLICY,
  type AdmissionRequest,
  asksForNewPods,
  cel,
  type Change,
  type Context,
  CONTROLLER_KINDS,
  defineRule,
  demandAll,
  describe,
  findAll,
  formatPath,
  getString,
  isUnresolved,
  keyOf,
  type KubeObject,
  listOf,
  MUTATING_WEBHOOKS,
  POLICY_BINDING,
  POLICY_VARIABLES,
  refOf,
  reportNew,
  requestOf,
  VALIDATING_WEBHOOKS,
  type View,
  type Violation,
  webhooksFor,
  workloadsIn,
} from "../../src/rule-kit/index.js";
import { podRequest, type Verdict, verdictsOn } from "./verdicts.js";

const hasPolicies = (context: Context): boolean => context.after.list(POLICY_BINDING).items.length > 0;

function reportFresh(
  change: Change,
  requestFor: (object: KubeObject, view: View) => AdmissionRequest,
  subject: string,
  context: Context,
): boolean {
  const { before, after = change.object } = change;
  const request = requestFor(after, context.after);
  const verdicts = verdictsOn(request, context.after, context);
  // What runs although the policy would refuse it shows, from Git alone, a gap in our picture.
  const old =
    verdicts.length > 0 && before && change.head && !context.all
      ? verdictsOn(requestFor(before, context.before), context.before, context).map(({ key }) => key)
      : [];
  const isCertain = (verdict: Verdict): boolean =>
    !old.includes(verdict.key) || (change.live.status === "found" && request.subject.kind !== "Pod");
  const fresh = verdicts.filter(isCertain);
  for (const { policy, says, isSure, isWarning, key } of fresh) {
    const isError =
      isSure && !isWarning && webhooksFor("Mutating", request.subject, request.operation, context).length === 0;
    context.report({
      severity: isError ? "error" : "warning",
      message: `${describe(policy)} ${isWarning ? "will warn about" : isError ? "will refuse" : "may refuse"} ${subject}: ${says}`,
      remedy: "change the object so that it meets the policy",
      path: change.head ? "spec" : [],
      key,
    });
  }
  return fresh.length > 0;
}

function checkObject(change: Change, context: Context): void {
  const request = requestOf(change);
  if (!request) return;
  const name = describe(change.object);
  const isRefused = reportFresh(
    change,
    (subject) => ({ ...request, subject }),
    request.operation === "DELETE" ? `the deletion of ${name}` : name,
    context,
  );
  if (!isRefused && change.ref.kind !== "Pod" && asksForNewPods(change, context))
    reportFresh(change, podRequest, `the new pods of ${name}`, context);
}

function checkCompiles(change: Change, context: Context): void {
  reportNew(change, context, (policy) =>
    findAll(policy, "spec.{validations,variables,matchConditions}.*.{expression,messageExpression}").flatMap(
      ({ value, path }): Violation[] => {
        if (typeof value !== "string" || isUnresolved(value) || /\bauthorizer\b/.test(value)) return [];
        const problem = context.use(cel).compile(value, POLICY_VARIABLES);
        if (typeof problem !== "string") return [];
        // The server may have functions that we lack, but no other grammar.
        const isSyntax = / at character \d+$|^Unknown variable/.test(problem);
        const message = `The API server ${isSyntax ? "will" : "may"} refuse this policy: ${formatPath(path)} does not compile (${problem})`;
        return [
          { severity: isSyntax ? "error" : "warning", message, remedy: "correct the expression", path, key: value },
        ];
      },
    ),
  );
}

function checkExisting({ object, ref }: Change, context: Context): void {
  const isOwn = ({ policy, binding }: Verdict): boolean =>
    keyOf(ref.kind === POLICY_BINDING ? binding : policy) === keyOf(object);
  // A policy and its binding that change together are one cause.
  if (
    ref.kind === POLICY_BINDING &&
    context.changeOf({ kind: ADMISSION_POLICY, name: getString(object, "spec.policyName") ?? "" })
  )
    return;
  const blocked: { workload: KubeObject; says: string }[] = [];
  demandAll(workloadsIn(context.after, undefined), (workload) => {
    if (context.changeOf(refOf(workload))) return;
    const denied = (view: View): Verdict[] =>
      [{ operation: "UPDATE" as const, subject: workload, old: workload }, podRequest(workload, view)]
        .flatMap((request) => verdictsOn(request, view, context))
        .filter(({ isWarning }) => !isWarning);
    const now = denied(context.after).filter(isOwn);
    const old = now.length > 0 ? denied(context.before).map(({ key }) => key) : [];
    const verdict = now.find(({ key }) => !old.includes(key));
    if (verdict) blocked.push({ workload, says: verdict.says });
  });
  if (!blocked[0]) return;
  context.report({
    severity: "warning",
    message: `The policy will block the next rollout of ${listOf(
      blocked.map(({ workload }) => describe(workload)),
      5,
    )}: ${blocked[0].says}`,
    remedy: "bind it with the action Warn until those workloads meet it",
    path: "spec",
  });
}

export default defineRule({
  id: "admission-policy",
  summary: "One of the cluster's ValidatingAdmissionPolicies will refuse an object or its pods",
  kinds: "all",
  reads: [
    ADMISSION_POLICY,
    POLICY_BINDING,
    VALIDATING_WEBHOOKS,
    MUTATING_WEBHOOKS,
    "Namespace",
    "LimitRange",
    "ConfigMap",
    ...CONTROLLER_KINDS,
  ],
  check(change, context) {
    const { kind } = change.ref;
    if (kind === ADMISSION_POLICY) checkCompiles(change, context);
    if (hasPolicies(context)) {
      if (kind !== ADMISSION_POLICY && kind !== POLICY_BINDING) checkObject(change, context);
      else if (change.head && !context.all && change.touches("spec")) checkExisting(change, context);
    }
    if (change.type === "unchanged" || !change.head || !context.hasLive) return;
    for (const name of webhooksFor(
      "Validating",
      change.head,
      change.type === "created" ? "CREATE" : "UPDATE",
      context,
    )) {
      context.skip(`the webhook ${name} will be asked too, and its answer cannot be predicted`);
    }
  },
});
