import {
  append,
  type Change,
  configMapsOf,
  type Context,
  CONTROLLER_KINDS,
  defineRule,
  demandAll,
  describe,
  equal,
  findAll,
  getOrAdd,
  goesAnyway,
  groupBy,
  hasOtherPolicies,
  type Json,
  keyOf,
  type KubeObject,
  listOf,
  makesPods,
  NETWORK_POLICY,
  POD_SETTINGS,
  podLabelsOf,
  podSpecOf,
  policiesOver,
  refOf,
  unique,
  valueOf,
  type Violation,
  workloadsIn,
} from "../../src/rule-kit/index.js";
import {
  addressesOf,
  type Connection,
  connectionsOf,
  keyOfConnection,
  type Refusal,
  refusalOf,
} from "./connections.js";

type Cut = Connection & Refusal;

const namedBy = (object: KubeObject | undefined): string[] =>
  object ? addressesOf(object).map(({ name, namespace, port }) => `${name}.${namespace ?? ""}:${port ?? ""}`) : [];

/** Whether an object names an address that it did not name. */
function namesMore({ base, head }: Change): boolean {
  const settings = (side: KubeObject | undefined): Json =>
    side?.data ?? findAll(podSpecOf(side), POD_SETTINGS).map(({ value }) => value);
  if (!head || equal(settings(base), settings(head))) return false;
  const old = new Set(namedBy(base));
  return namedBy(head).some((address) => !old.has(address));
}

/** Whether the change may alter which policies apply to connections into or out of a namespace. */
function altersReach(change: Change): boolean {
  const { base, head, ref } = change;
  if (ref.kind === NETWORK_POLICY) return head ? change.touches("spec") : change.deletes;
  if (!base || !head || ref.kind === "ConfigMap") return false;
  if (ref.kind === "Namespace") return change.touches("metadata.labels");
  if (ref.kind === "Service") return change.touches("spec.ports", "spec.selector");
  const ports = (side: KubeObject): Json => findAll(podSpecOf(side), "containers.*.ports").map(({ value }) => value);
  // Release labels change with every bump, and a policy that selects by them is for selector-loses-pods.
  const labels = (side: KubeObject): Json =>
    Object.fromEntries(Object.entries(podLabelsOf(side)).filter(([key]) => !/(^|\/)(version|chart)$/.test(key)));
  return !equal(labels(base), labels(head)) || !equal(ports(base), ports(head));
}

const readersOf = (configMap: KubeObject, context: Context): KubeObject[] =>
  context
    .memo(`readers in ${configMap.metadata.namespace ?? ""}`, () =>
      groupBy(
        workloadsIn(context.after, configMap.metadata.namespace).flatMap((workload) =>
          unique(configMapsOf(workload).map(({ name }) => name)).map((name) => ({ name, workload })),
        ),
        ({ name }) => name,
      ),
    )
    .get(configMap.metadata.name)
    ?.map(({ workload }) => workload) ?? [];

/** The workloads of other namespaces that name a Service in this one. */
function visitorsOf(namespace: string, context: Context): KubeObject[] {
  const found: KubeObject[] = [];
  const text = new RegExp(`\\w\\.${namespace.replace(/[^-\w]/g, ".")}\\b`);
  // A generated ConfigMap may take its text from a file that a search does not read.
  demandAll([...CONTROLLER_KINDS, "ConfigMap"], (kind) =>
    found.push(...(kind === "ConfigMap" ? context.after.list(kind).items : context.search(kind, text))),
  );
  return found
    .filter(
      (one) =>
        one.metadata.namespace !== namespace && addressesOf(one).some((address) => address.namespace === namespace),
    )
    .flatMap((one) => (one.kind === "ConfigMap" ? readersOf(one, context) : makesPods(one) ? one : []));
}

const hasPolicies = (namespace: string | undefined, context: Context): boolean =>
  context.after.list(NETWORK_POLICY, namespace).items.length > 0;

function clientsReached(change: Change, context: Context): KubeObject[] {
  const { ref, head, after } = change;
  const namespace = (ref.kind === "Namespace" ? ref.name : ref.namespace) ?? "";
  const isWorkload = CONTROLLER_KINDS.includes(ref.kind);
  if (context.all) return isWorkload && after && makesPods(after) ? [after] : [];
  if (altersReach(change)) {
    // The policies of another namespace may select these pods as their peers.
    if (!hasPolicies(isWorkload || ref.kind === "Namespace" ? undefined : namespace, context)) return [];
    return context.memo(`clients of ${namespace}`, () => [
      ...workloadsIn(context.after, namespace),
      ...(hasPolicies(namespace, context) ? visitorsOf(namespace, context) : []),
    ]);
  }
  if (!head || !after || !(isWorkload || ref.kind === "ConfigMap") || !namesMore(change)) return [];
  if (![namespace, ...addressesOf(head).flatMap((one) => one.namespace ?? [])].some((one) => hasPolicies(one, context)))
    return [];
  return isWorkload ? [after].filter(makesPods) : readersOf(head, context);
}

function newCutsOf(client: KubeObject, context: Context): Cut[] {
  const { before, after } = context;
  const isWanted = (namespace: string): boolean =>
    hasPolicies(client.metadata.namespace, context) || hasPolicies(namespace, context);
  const cuts = connectionsOf(client, after, isWanted).flatMap((connection) => {
    const refusal = refusalOf(connection, after);
    // Of the workloads that share a ConfigMap, perhaps only one uses the address.
    const sharers = refusal && connection.holder !== client ? readersOf(connection.holder, context) : [];
    const isForAnother = sharers.some(
      (other) =>
        !refusal?.servers.some((server) => keyOf(server) === keyOf(other)) &&
        !refusalOf({ ...connection, client: other }, after),
    );
    return refusal && !isForAnother ? { ...connection, ...refusal } : [];
  });
  const old = cuts.length > 0 && !context.all ? valueOf(before.get(refOf(client))) : undefined;
  const standing = (old ? connectionsOf(old, before, isWanted) : [])
    .filter((one) => refusalOf(one, before))
    .map(keyOfConnection);
  return goesAnyway(client, context) ? [] : cuts.filter((cut) => !standing.includes(keyOfConnection(cut)));
}

/** The edit behind a cut. A policy that used to let it through comes before those that only isolate. */
function causeOf(cut: Cut, context: Context): Pick<Violation, "object" | "path"> | undefined {
  const { client, holder, path, service, servers, isolated, direction, policies } = cut;
  if (context.all) return { object: holder, path };
  const former = policiesOver(
    context.before.list(NETWORK_POLICY, isolated.metadata.namespace).items,
    podLabelsOf(isolated),
    direction,
  );
  const namespaces = [client, service].map(({ metadata }) => ({ kind: "Namespace", name: metadata.namespace ?? "" }));
  const edited = [...[...former, ...policies, client, ...servers, service].map(refOf), ...namespaces]
    .map((ref) => context.changeOf(ref))
    .find((change) => change && altersReach(change));
  if (edited)
    return {
      object: edited.object,
      ...(edited.head && { path: edited.ref.kind === "Namespace" ? "metadata.labels" : "spec" }),
    };
  const own = context.changeOf(refOf(holder));
  return own && { object: own.object, path };
}

type Blamed = Cut & { cause: Pick<Violation, "object" | "path"> };

/** The new cuts by the object that is to blame. All the changes in a namespace share its list of clients. */
function blamedCutsOf(clients: KubeObject[], context: Context): Map<string, Blamed[]> {
  const byClient = context.memo("cuts", () => new Map<string, Cut[]>());
  const byList = context.memo("blamed cuts", () => new WeakMap<KubeObject[], Map<string, Blamed[]>>());
  const cutsOf = (client: KubeObject): Cut[] => getOrAdd(byClient, keyOf(client), () => newCutsOf(client, context));
  return getOrAdd(byList, clients, () => {
    demandAll(clients, cutsOf);
    const blamed = new Map<string, Blamed[]>();
    for (const cut of clients.flatMap(cutsOf)) {
      const cause = causeOf(cut, context);
      if (cause?.object) append(blamed, keyOf(cause.object), { ...cut, cause });
    }
    return blamed;
  });
}

export default defineRule({
  id: "connection-cut",
  summary: "A NetworkPolicy blocks a connection that a workload's settings show",
  kinds: [NETWORK_POLICY, ...CONTROLLER_KINDS, "Service", "ConfigMap", "Namespace"],
  check(change, context) {
    if (context.all ? !hasPolicies(undefined, context) : !altersReach(change) && !namesMore(change)) return;
    const blamed = blamedCutsOf(clientsReached(change, context), context);
    const own = context.all ? [...blamed.values()].flat() : (blamed.get(keyOf(change.object)) ?? []);
    if (own.length > 0 && hasOtherPolicies(context)) {
      context.skip("another kind of network policy may allow a connection");
      return;
    }
    for (const [key, cuts] of groupBy(own, ({ service }) => keyOf(service))) {
      const [first] = cuts;
      if (!first) continue;
      const { cause, service, port, policies, direction, isolated } = first;
      const clientNames = listOf(unique(cuts.map(({ client }) => describe(client))), 3);
      context.report({
        ...cause,
        key,
        severity: "warning",
        message: `${clientNames} will not reach ${describe(service)}${port ? ` on port ${port}` : ""}, because ${listOf(policies.map(describe), 2)} limits the ${direction} of ${describe(isolated)} and no policy allows that connection`,
        remedy: `add an ${direction} rule for it, with the port of the pod and not that of the Service`,
        evidence: cuts.slice(0, 3).map(({ holder, path }) => ({
          object: holder,
          path,
          value: service.metadata.name,
          note: `${describe(holder)} names ${service.metadata.name}`,
        })),
      });
    }
  },
});
