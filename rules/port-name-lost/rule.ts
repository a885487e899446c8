import {
  type Change,
  containersOf,
  type Context,
  defineRule,
  describe,
  findAll,
  get,
  getString,
  holdsUnresolved,
  indexByPodLabels,
  isUnresolved,
  type Json,
  keyOf,
  type KubeObject,
  labelsOf,
  listOf,
  podSpecOf,
  podSpecPath,
  podTemplateOf,
  reportNew,
  type Selector,
  selectorFromLabels,
  SelectorIndex,
  type Violation,
  WORKLOAD_KINDS,
  workloadsIn,
} from "../../src/rule-kit/index.js";

const namesIn = (holder: Json | undefined, at = "{containers,initContainers}.*."): Json[] =>
  findAll(holder, `${at}ports.*.name`).map(({ value }) => value);
const isName = (port: Json): port is string => typeof port === "string" && !/^\d+$/.test(port) && !isUnresolved(port);

const selectorOf = (service: KubeObject): Selector => selectorFromLabels(get(service, "spec.selector"));

function servicesFor(workload: KubeObject, namespace: string | undefined, context: Context): KubeObject[] {
  const index = context.memo(`services in ${namespace ?? ""}`, () => {
    const selecting = context.after.list("Service", namespace).items.filter((one) => selectorOf(one).length > 0);
    return new SelectorIndex(selecting, selectorOf);
  });
  return index.matching([labelsOf(podTemplateOf(workload))]);
}

function selectedBy(service: KubeObject, context: Context): KubeObject[] {
  const { namespace } = service.metadata;
  const selector = selectorOf(service);
  const index = context.memo(`workloads in ${namespace ?? ""}`, () =>
    indexByPodLabels(workloadsIn(context.after, namespace)),
  );
  return selector.length > 0 ? index.select(selector) : [];
}

/** The kubelet looks a probe's port up in the probe's own container. */
function probeFaults(workload: KubeObject): Violation[] {
  return containersOf(podSpecOf(workload)).flatMap(({ item, path: at }) =>
    findAll(item, "{readinessProbe,startupProbe,livenessProbe}.{httpGet,tcpSocket}.port").flatMap(
      ({ value, path }): Violation[] => {
        if (!isName(value) || namesIn(item, "").includes(value) || holdsUnresolved(item.ports)) return [];
        const [probe, name] = [String(path[0]), getString(item, "name") ?? ""];
        const isFatal = probe !== "livenessProbe";
        const message = `The ${probe} of container ${name} names the port ${value}, which it does not have, so ${isFatal ? "its pods never become ready" : "it never runs"}`;
        return [
          {
            severity: isFatal ? "error" : "warning",
            message,
            remedy: `name one of its ports ${value}`,
            path: [...podSpecPath(workload), ...at],
            key: `${name} ${probe} ${value}`,
          },
        ];
      },
    ),
  );
}

/** The name that a port has at head, where only its name changes. */
function newNameOf(name: string, base: KubeObject | undefined, head: KubeObject): string | undefined {
  const portsOf = (side: KubeObject | undefined): Json[] =>
    findAll(podSpecOf(side), "containers.*.ports.*").map(({ value }) => value);
  const old = portsOf(base).find((port) => get(port, "name") === name);
  const [heir, rival] = portsOf(head).filter((port) =>
    ["containerPort", "protocol"].every((key) => get(port, key) === get(old, key)),
  );
  return rival ? undefined : getString(heir, "name");
}

function checkWorkload(change: Change, context: Context): void {
  const { base, head, ref } = change;
  if (!head) return;
  if (probeFaults(head).length > 0) reportNew(change, context, probeFaults);
  const kept = namesIn(podSpecOf(head));
  const lost = holdsUnresolved(kept) ? [] : namesIn(podSpecOf(base)).filter((name) => !kept.includes(name));
  for (const service of lost.length > 0 ? servicesFor(head, ref.namespace, context) : []) {
    for (const { value, path } of findAll(service, "spec.ports.*.targetPort")) {
      if (!isName(value) || !lost.includes(value)) continue;
      const heir = newNameOf(value, base, head);
      const hasOthers = selectedBy(service, context).some((other) => namesIn(podSpecOf(other)).includes(value));
      context.report({
        severity: hasOthers ? "warning" : "error",
        message: `${describe(service)} will no longer reach these pods, because it targets the port ${value}, which they lose`,
        remedy: heir ? `set the Service's targetPort to ${heir}` : `keep the name ${value}`,
        fix: heir && !hasOthers ? { safe: true, object: service, edits: [{ path, set: heir }] } : undefined,
        path: [...podSpecPath(head), "containers"],
        key: `${keyOf(service)} ${value}`,
        evidence: [{ object: service, path }],
      });
    }
  }
}

function checkService({ base, head }: Change, context: Context): void {
  const old = context.all ? [] : findAll(base, "spec.ports.*.targetPort").map(({ value }) => value);
  for (const { value, path } of findAll(head, "spec.ports.*.targetPort")) {
    if (!head || !isName(value) || old.includes(value)) continue;
    const workloads = selectedBy(head, context);
    const names = workloads.flatMap((workload) => namesIn(podSpecOf(workload)));
    if (workloads.length === 0 || names.includes(value) || holdsUnresolved(names)) continue;
    context.report({
      severity: "warning",
      message: `This port will have no endpoints, because ${listOf(workloads.map(describe), 3)} has no port named ${value}, unless a sidecar with one is injected`,
      remedy: `name a container's port ${value}`,
      path,
      key: value,
    });
  }
}

export default defineRule({
  id: "port-name-lost",
  summary: "A Service or a probe names a container port that is not there",
  kinds: [...WORKLOAD_KINDS, "Service"],
  check(change, context) {
    (change.ref.kind === "Service" ? checkService : checkWorkload)(change, context);
  },
});
