import { describe, expect, test } from "vitest";
import { smallCrd } from "../support/crds.js";
import {
  awsProvider,
  capi,
  clusterApiAt,
  clusterScoped,
  karpenter,
  machine,
  machineDeployment,
  nodePool,
  patched,
  reference,
  resource,
  workload,
} from "../support/fleet.js";
import { findingsOf, lintStates } from "../support/lint-states.js";
import { managedBy } from "../support/managers.js";
import { edit, verdicts } from "../support/verdicts.js";

const rows = (table) => verdicts("condition-ownership", table);
const PLANES = "controlplane.cluster.x-k8s.io";
const plane = resource(`${PLANES}/v1beta2`, "AWSManagedControlPlane", "prod", { region: "eu-west-1" });
const status = { conditions: [{ type: "Ready", status: "True" }] };

describe("live managedFields", () => {
  const writes = (manager, fields, apiVersion = undefined) => ({
    ...managedBy(manager, { "f:status": fields }, "Update", "status"),
    apiVersion,
  });
  const whole = { "f:conditions": {} };
  const typed = (type, field = "f:status") => ({ "f:conditions": { [`k:{"type":"${type}"}`]: { [field]: {} } } });
  const touched = (object, ...entries) =>
    edit(
      object,
      patched(object, { "metadata.labels.edited": "yes" }),
      [],
      [{ ...patched(object, { "metadata.managedFields": entries }), status }],
    );
  const [V1, V2] = ["cluster.x-k8s.io/v1beta1", "cluster.x-k8s.io/v1beta2"];
  const route = resource("gateway.networking.k8s.io/v1", "HTTPRoute", "web", {});
  rows([
    [
      "two on an atomic list",
      touched(plane, writes("a", whole), writes("b", whole)),
      "warning",
      /a and b each hold the atomic/,
    ],
    [
      "the same on deletion",
      { ...touched(plane, writes("a", whole), writes("b", whole)), head: [] },
      "warning",
      /deletion/,
    ],
    [
      "two on one condition",
      touched(nodePool(), writes("a", typed("Ready")), writes("b", typed("Ready", "f:reason"))),
      "warning",
      /condition Ready/,
    ],
    ["a condition each", touched(nodePool(), writes("a", typed("Ready")), writes("b", typed("Audited")))],
    ["one that only made the list", touched(nodePool(), writes("a", whole), writes("b", typed("Ready")))],
    ["one manager twice", touched(plane, writes("a", whole), { ...writes("a", whole), operation: "Apply" })],
    ["another status field", touched(plane, writes("a", whole), writes("b", { "f:ready": {} }))],
    ["one path that is two lists", touched(machineDeployment(), writes("a", whole, V1), writes("b", whole, V2))],
    [
      "two paths that are one list",
      touched(machineDeployment(), writes("a", { "f:v1beta2": typed("Ready") }, V1), writes("b", typed("Ready"), V2)),
      "warning",
    ],
    ...[machine("a"), capi("Cluster", "prod", {}), clusterScoped("v1", "Node", "a", {}), route, workload("web")].map(
      (object) => [
        `a ${object.kind} is shared by design`,
        touched(object, writes("a", typed("Ready")), writes("b", typed("Ready"))),
      ],
    ),
  ]);

  test("names the flag that a dump without managedFields needs", async () => {
    const { skipped } = await lintStates(touched(plane));
    expect(skipped.find(({ rule }) => rule === "condition-ownership").reason).toContain("--show-managed-fields");
  });
});

describe("status in Git", () => {
  const widget = resource("example.com/v1", "Widget", "w", {});
  const crd = smallCrd("example.com/v1", "Widget");
  const bare = patched(crd, { "spec.versions": [{ ...crd.spec.versions[0], subresources: undefined }] });
  rows([
    ["with a subresource", edit(widget, { ...widget, status }, [crd]), "warning Widget status.conditions", /discard/],
    ["without one", edit(widget, { ...widget, status }, [bare]), "error"],
    ["without one, by the live CRD", edit(widget, { ...widget, status }, [], [bare]), "error"],
    ["with an unknown CRD", edit(widget, { ...widget, status }), "warning", /if the CRD has no/],
    ["any status of a Cluster API kind", edit(plane, { ...plane, status: { ready: true } }), "warning"],
    [
      "a generator's empty status",
      edit(
        [],
        [
          { ...crd, status: { conditions: [] } },
          { ...plane, status: { ready: false } },
        ],
      ),
    ],
    ["one that stood already", edit({ ...plane, status }, patched({ ...plane, status }, { "spec.sshKeyName": "ops" }))],
    ["one that is removed", edit({ ...plane, status }, plane)],
  ]);
});

describe("controllers", () => {
  const ELECT = "--leader-elect";
  const first = (...args) => awsProvider("v2.11.1", args);
  const second = (...args) => awsProvider("v2.11.1", args, {}, "team-b");
  const neighbour = (...args) => awsProvider("v2.11.1", args, {}, "fleet", "capa-2");
  const scaled = (deployment, replicas) => patched(deployment, { "spec.replicas": replicas });
  const eksProvider = workload("eks", {
    image: "example.com/eks-controlplane-controller:v0.6.3",
    args: ["--enable-leader-election"],
  });
  rows([
    ["a second with another lease", edit([], second(ELECT), [first(ELECT)]), "error Deployment", /team-b/],
    ["a second beside one that is only live", edit([], second(ELECT), [], [first(ELECT)]), "error"],
    ["two new at once", edit([], [first(ELECT), second(ELECT)]), "error"],
    ["a second without election", edit([], second(), [first(ELECT)]), "error"],
    ["a move to another namespace", edit(first(ELECT), second(ELECT))],
    ["a second scaled to 0", edit([], scaled(second(ELECT), 0), [first(ELECT)])],
    ["another product", edit([], clusterApiAt("v1.12.0"), [first(ELECT)])],
    ["disjoint namespaces", edit([], second(ELECT, "--namespace", "b"), [first(ELECT, "--namespace=a")])],
    ["disjoint filters", edit([], second(ELECT, "--watch-filter=b"), [first(ELECT, "--watch-filter=a")])],
    ["a filter beside no filter", edit([], second(ELECT, "--watch-filter=b"), [first(ELECT)]), "error"],
    ["a scope widened", edit(first(ELECT, "--namespace=a"), first(ELECT), [second(ELECT, "--namespace=b")]), "error"],
    ["an unresolved scope", edit([], second(ELECT, "--namespace=${TEAM}"), [first(ELECT, "--namespace=a")])],
    ["the same lease", edit([], neighbour(ELECT), [first(ELECT)]), "info"],
    ["the same lease by flag", edit([], second(ELECT, "--leader-elect-namespace=fleet"), [first(ELECT)]), "info"],
    [
      "the same lease over disjoint scopes",
      edit([], neighbour(ELECT, "--namespace=b"), [first(ELECT, "--namespace=a")]),
      "error",
      /never be reconciled/,
    ],
    ["a standing pair, upgraded", edit(first(ELECT), awsProvider("v2.12.0"), [second(ELECT)])],
    ["a standing pair under --all", { ...edit([], [], [first(ELECT), second(ELECT)]), all: true }, "error"],
    ["v0.6's separate binaries", edit([], eksProvider, [awsProvider("v0.6.3", ["--enable-leader-election"])])],
    [
      "v0.7 beside the binary that it absorbed",
      edit(awsProvider("v0.6.3"), awsProvider("v0.7.0"), [eksProvider]),
      "error",
    ],
    ["replicas without election", edit(first(), scaled(first(), 2)), "error Deployment spec.replicas"],
    ["election switched off", edit(scaled(first(ELECT), 2), scaled(first(`${ELECT}=false`), 2)), "error"],
    ["replicas with election", edit(first(ELECT), scaled(first(ELECT), 2))],
    ["one replica without election", edit(first(ELECT), first()), "warning", /rolling update/],
    ["one that is recreated", edit([], patched(first(), { "spec.strategy.type": "Recreate" }))],
    ["Karpenter elects by default", edit([], karpenter({}, { replicas: 2 }))],
    ["Karpenter with election off", edit([], karpenter({ DISABLE_LEADER_ELECTION: "true" }, { replicas: 2 })), "error"],
    ["a second Karpenter", edit([], karpenter({}, {}, "other"), [karpenter()]), "error"],
    [
      "a second Karpenter on the same lease",
      edit([], karpenter({ LEADER_ELECTION_NAMESPACE: "kube-system" }, {}, "other"), [karpenter()]),
      "info",
    ],
    [
      "an ordinary operator",
      edit([], workload("operator", { image: "example.com/widget-controller:v1" }, { replicas: 2 })),
    ],
  ]);
});

describe("grants", () => {
  const RBAC = "rbac.authorization.k8s.io";
  const STATUS = "awsmanagedcontrolplanes/status";
  const role = (name, verbs = ["patch"], resources = [STATUS], group = PLANES) => ({
    ...clusterScoped(`${RBAC}/v1`, "ClusterRole", name),
    rules: [{ apiGroups: [group], resources, verbs }],
  });
  const binding = (name, account = name, namespace = undefined) => ({
    ...clusterScoped(`${RBAC}/v1`, namespace ? "RoleBinding" : "ClusterRoleBinding", `${name}-${account}`, undefined, {
      namespace,
    }),
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name },
    subjects: [{ kind: "ServiceAccount", name: account, namespace: "fleet" }],
  });
  const holder = [role("a"), binding("a")];
  const pair = (resources, group) =>
    edit(
      [],
      [role("b", ["patch"], resources, group), binding("b")],
      [role("a", ["patch"], resources, group), binding("a")],
    );
  rows([
    [
      "a role gains a verb",
      edit(role("b", ["get"]), role("b"), [...holder, binding("b")]),
      "warning ClusterRole ",
      /fleet\/b.*fleet\/a/,
    ],
    ["a new role and binding", edit([], [role("b"), binding("b")], holder), "warning ClusterRole "],
    ["a new binding to the same role", edit([], binding("a", "b"), holder), "warning ClusterRoleBinding"],
    ["the first holder is only live", edit([], [role("b"), binding("b")], [], holder), "warning"],
    ["read-only verbs", edit([], [role("b", ["get", "watch"]), binding("b")], holder)],
    ["a role that nobody holds", edit([], role("b"), holder)],
    ["the only holder", edit([], holder)],
    ["the same account again", edit([], [role("b"), binding("b", "a")], holder)],
    ["a handover", edit(binding("a"), binding("a", "b"), [role("a")])],
    ["separate namespaces", edit([], binding("a", "b", "two"), [role("a"), binding("a", "a", "one")])],
    ["an administrator's wildcard", edit([], [role("b", ["*"], ["*"]), binding("b")], holder)],
    ["machines/status", pair(["machines/status"], "cluster.x-k8s.io")],
    ["ingresses/status", pair(["ingresses/status"], "networking.k8s.io")],
  ]);
});

describe("deleting an AWSManagedControlPlane", () => {
  const cluster = capi("Cluster", "prod", { controlPlaneRef: reference(plane.kind, "prod", "v1beta2", PLANES) });
  const kept = patched(plane, { "metadata.annotations": { "kustomize.toolkit.fluxcd.io/prune": "disabled" } });
  rows([
    ["under v1.3", edit(plane, [], [awsProvider("v1.3.0")]), "warning", /ClusterSecurityGroupsReady/],
    ["under v1.4.0", edit(plane, [], [awsProvider("v1.4.0")])],
    ["under an unknown version", edit(plane, [])],
    ["through its Cluster", edit(cluster, [], [], [awsProvider("v1.3.0")]), "warning Cluster"],
    ["along with its Cluster", edit([cluster, plane], [], [awsProvider("v1.3.0")]), "warning AWSManagedControlPlane"],
    ["with pruning off", edit(kept, [], [awsProvider("v1.3.0")])],
  ]);
});

describe("among many shards", () => {
  const shard = (namespace, watched) =>
    awsProvider("v2.9.0", ["--leader-elect", ...(watched ? [`--namespace=${watched}`] : [])], {}, namespace);
  const shards = Array.from({ length: 30 }, (_, index) => shard(`team-${index}`, `team-${index}`));
  const standby = (name) => patched(shards[3], { "metadata.name": name });

  test.each([
    ["one more with a scope of its own", [shard("new", "new")], []],
    ["one that takes a shard's scope", [shard("new", "team-17")], [/^error capa Two controllers .* team-17\/capa /]],
    ["one that watches everything", [shard("new")], [/^error capa Two controllers/]],
    [
      "one under a shard's lease",
      [patched(shard("team-9", "new"), { "metadata.name": "late" })],
      [/^error late One shard will never .* team-9\/capa /],
    ],
    ["three standbys", ["a", "b", "c"].map(standby), [/^info a .* team-3\/capa /, /^info b /, /^info c /]],
  ])("%s", async (_, added, expected) => {
    const findings = await findingsOf("condition-ownership", { base: shards, head: [...shards, ...added] });
    expect(findings.map(({ severity, object, message }) => `${severity} ${object.name} ${message}`)).toEqual(
      expected.map((pattern) => expect.stringMatching(pattern)),
    );
  });
});
