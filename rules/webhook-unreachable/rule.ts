import {
  append,
  type Change,
  type Context,
  defineRule,
  demandAll,
  describe,
  equal,
  findAll,
  getObjects,
  getString,
  goesAnyway,
  groupBy,
  hasOtherPolicies,
  isDeclared,
  itemsAt,
  type JsonObject,
  keyOf,
  type KubeObject,
  listOf,
  makesPods,
  MUTATING_WEBHOOKS,
  nearest,
  NETWORK_POLICY,
  newOperands,
  type Path,
  podLabelsOf,
  type Ref,
  refKey,
  refOf,
  serversOf,
  unique,
  VALIDATING_WEBHOOKS,
  valueOf,
  type Violation,
} from "../../src/rule-kit/index.js";
import { type Fault, faultOf, serviceOf } from "./faults.js";

const CONFIGURATIONS = [MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS];
const SERVERS = ["Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"];

interface Hook {
  configuration: KubeObject;
  webhook: JsonObject;
  path: Path;
  service: Ref;
}

const hooksIn = (configuration: KubeObject): Hook[] =>
  itemsAt(configuration, "webhooks").flatMap(({ item, path }) => {
    const service = serviceOf(item, configuration);
    return service ? { configuration, webhook: item, path, service } : [];
  });

function mayMatter(change: Change): boolean {
  const { base, head, ref } = change;
  if (!head) return change.deletes;
  if (ref.kind === NETWORK_POLICY) return change.touches("spec");
  if (!base) return false;
  if (ref.kind === "Namespace") return change.touches("metadata.labels");
  if (ref.kind === "Service") return change.touches("spec.ports", "spec.selector");
  const kept = (key: string): boolean =>
    /(^|\/)(version|chart)$/.test(key) || equal(podLabelsOf(base)[key], podLabelsOf(head)[key]);
  return makesPods(base) && (!makesPods(head) || !Object.keys(podLabelsOf(base)).every(kept));
}

function hooksServedFrom(namespace: string, context: Context): Hook[] {
  const byNamespace = context.memo("webhooks", () => {
    demandAll(CONFIGURATIONS, (kind) => context.after.list(kind).items);
    const all = CONFIGURATIONS.flatMap((kind) => context.after.list(kind).items).filter(
      (one) => !goesAnyway(one, context),
    );
    return groupBy(all.flatMap(hooksIn), ({ service }) => service.namespace ?? "");
  });
  return byNamespace.get(namespace) ?? [];
}

/** What Git does not declare may exist all the same, so absence needs some sign. */
function isCredible(fault: Fault, { service }: Hook, worked: boolean, context: Context): boolean {
  if (fault.type === "policy") return !hasOtherPolicies(context);
  if (fault.type !== "service" && fault.type !== "pods") return true;
  if (newOperands(context, service.namespace).length > 0) return false;
  const isUnread = (kind: string): boolean => context.head.list(kind, service.namespace).incomplete !== undefined;
  if (fault.type === "pods") return worked && !isUnread("Deployment.apps");
  if (context.head.get(service).status === "unknown") return false;
  const names = (): string[] =>
    context.after.list("Service", service.namespace).items.map(({ metadata }) => metadata.name);
  const isElsewhere = (): boolean =>
    context.changes.some(({ type, ref }) => type === "created" && ref.kind === "Service" && ref.name === service.name);
  return (
    worked ||
    context.live.get(service).status === "absent" ||
    nearest(service.name, names()) !== undefined ||
    isElsewhere()
  );
}

/** The changed object that is nearest to the fault. */
function causeOf(
  { type, policies = [] }: Fault,
  { configuration, service }: Hook,
  context: Context,
): Change | undefined {
  const old = valueOf(context.before.get(service));
  const servers = old ? serversOf(old, context.before).map(refOf) : [];
  const namespace = { kind: "Namespace", name: service.namespace ?? "" };
  const suspects = {
    service: [namespace, service],
    port: [service],
    pods: [service, ...servers],
    policy: [
      ...[...policies, ...context.before.list(NETWORK_POLICY, service.namespace).items].map(refOf),
      service,
      ...servers,
    ],
    itself: [namespace, ...servers],
  }[type];
  return (
    suspects.map((ref) => context.changeOf(ref)).find((change) => change && mayMatter(change)) ??
    context.changeOf(refOf(configuration))
  );
}

function newFaultOf(hook: Hook, context: Context): Fault | undefined {
  const { configuration, webhook, service } = hook;
  const fault = faultOf(webhook, service, context.after, context);
  if (!fault) return undefined;
  const earlier = context.all ? undefined : valueOf(context.before.get(refOf(configuration)));
  const old = getObjects(earlier, "webhooks").find(({ name }) => name === webhook.name);
  const oldService = earlier && old && serviceOf(old, earlier);
  const was = oldService && faultOf(old, oldService, context.before, context);
  if (was && was.type === fault.type && refKey(oldService) === refKey(service)) return undefined;
  const isServed = (): boolean => {
    const found = valueOf(context.before.get(oldService ?? service));
    return found !== undefined && (fault.type === "service" || serversOf(found, context.before).length > 0);
  };
  return isCredible(fault, hook, isServed(), context) ? fault : undefined;
}

function violationOf(hook: Hook, fault: Fault, cause: Change, context: Context): Violation {
  const { configuration, webhook, path, service } = hook;
  const resources = listOf(
    unique(
      findAll(webhook, "rules.*.resources.*").map(({ value }) => (value === "*" ? "all resources" : (value as string))),
    ),
    3,
  );
  const name = `webhook ${getString(webhook, "name") ?? ""} of ${describe(configuration)}`;
  const isOwn = keyOf(cause.object) === keyOf(configuration);
  // A server may remove its own registration as it stops.
  const isCertain =
    fault.type === "service" &&
    cause.deletes &&
    cause.applier.behaviour.isKnown &&
    context.after.get(service).status === "absent" &&
    isDeclared(configuration, context);
  return {
    severity: isCertain ? "error" : "warning",
    message:
      fault.type === "itself"
        ? `Whenever its server is down, the ${name} will refuse new pods and stay down, because ${fault.says}`
        : `The API server will refuse the writes to ${resources} that the ${name} covers, because it fails closed and ${fault.says}`,
    remedy: fault.remedy,
    ...(cause.head && { path: isOwn ? path : cause.ref.kind === "Namespace" ? "metadata.labels" : "spec" }),
    key: `${refKey(service)} ${fault.type}`,
    evidence: [{ object: configuration, path: [...path, "clientConfig", "service"] }],
  };
}

interface Blamed {
  hook: Hook;
  fault: Fault;
}

/** The new faults of some webhooks, by the object that is to blame. */
function byCause(hooks: Hook[], context: Context): Map<string, Blamed[]> {
  const blamed = new Map<string, Blamed[]>();
  for (const hook of hooks) {
    const fault = newFaultOf(hook, context);
    const cause = fault && (context.all ? hook.configuration : causeOf(fault, hook, context)?.object);
    if (cause) append(blamed, keyOf(cause), { hook, fault });
  }
  return blamed;
}

function faultsReached(change: Change, context: Context): Map<string, Blamed[]> | undefined {
  const { ref, head } = change;
  if (CONFIGURATIONS.includes(ref.kind))
    return head && change.after && (context.all || change.touches("webhooks"))
      ? byCause(hooksIn(change.after), context)
      : undefined;
  if (context.all || !mayMatter(change)) return undefined;
  const namespace = (ref.kind === "Namespace" ? ref.name : ref.namespace) ?? "";
  return context.memo(`faults in ${namespace}`, () => byCause(hooksServedFrom(namespace, context), context));
}

export default defineRule({
  id: "webhook-unreachable",
  summary: "An admission webhook that fails closed loses its server, cannot be reached, or blocks its own pods",
  kinds: [...CONFIGURATIONS, ...SERVERS, "Service", "Namespace", NETWORK_POLICY],
  check(change, context) {
    const reported = new Set<string | undefined>();
    for (const { hook, fault } of faultsReached(change, context)?.get(keyOf(change.object)) ?? []) {
      const violation = violationOf(hook, fault, change, context);
      if (!reported.has(violation.key)) context.report(violation);
      reported.add(violation.key);
    }
  },
});
