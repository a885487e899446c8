import { describe, expect, test } from "vitest";
import { nameAsLabel } from "../../src/kube/operators/machine-template.js";
import {
  capi,
  clusterApiAt,
  family,
  machine,
  machineOwner,
  machineDeployment as md,
  ownedBy,
  patched,
} from "../support/fleet.js";
import { snapshotOf } from "../support/snapshot.js";
import { edit, verdicts } from "../support/verdicts.js";

const rows = (table) => verdicts("selector-orphans", table);
const OLD = { set: "node" };
const NEW = { set: "node", tier: "a" };
const ms = (selector = undefined, labels = undefined) => machineOwner("MachineSet", "solo", selector, labels);
const DEPLOYMENT_NAME = "cluster.x-k8s.io/deployment-name";
const SET_NAME = "cluster.x-k8s.io/set-name";
const CLUSTER_NAME = "cluster.x-k8s.io/cluster-name";
const running = family(md(), OLD, OLD);

describe("selector and template changed together", () => {
  const upgraded = patched(md(NEW), { "spec.template.spec.version": "v1.32.0" });
  const under = (version, head = md(NEW)) => edit(md(), head, [], [...running, clusterApiAt(version)]);
  rows([
    [
      "names each Machine",
      edit(md(), md(NEW), [], running),
      "error MachineDeployment spec.selector",
      /a and b of MachineSet nodes-1/,
    ],
    ["from Git alone", edit(md(), md(NEW)), "error"],
    ["from a dump of sets alone", edit(md(), md(NEW), [], family(md())), "error", /MachineSet fleet\/nodes-1/],
    [
      "from a dump of Machines alone",
      edit(md(), md(NEW), [], [machine("z", { ...OLD, [DEPLOYMENT_NAME]: "nodes" })]),
      "error",
      /Machine z/,
    ],
    ["a Machine that was stranded already", edit(md(NEW), md(OLD, NEW), [], family(md(NEW), NEW, {}))],
    ["with no Machines running", edit(md(), md(NEW), [], snapshotOf(family(md())))],
    ["scaled to zero in Git", edit(...[md(), md(NEW)].map((side) => patched(side, { "spec.replicas": 0 })))],
    ["v0.2.1", under("v0.2.1"), "error", /never scale down/],
    ["v0.2.2", under("v0.2.2"), "info"],
    ["v1.3", under("v1.3.10"), "info"],
    ["v1.4, labels only", under("v1.4.0"), "error"],
    ["v1.11, with a rollout", under("v1.11.3", upgraded), "info"],
    ["v1.12, with a rollout", under("v1.12.0", upgraded), "error"],
    ["an unknown version, with a rollout", under("latest", upgraded), "error"],
    ["a changed value", edit(md(), md({ set: "other" })), "error", /drop set from the selector/],
    ["an unresolved value", edit(md(), md({ set: "${SET}" }), [], running)],
  ]);
});

describe("the migration", () => {
  rows([
    ["step one", edit(md(), md(OLD, NEW), [], running)],
    ["step two", edit(md(OLD, NEW), md(NEW), [], family(md(OLD, NEW), NEW, NEW))],
    ["step two from Git alone", edit(md(OLD, NEW), md(NEW))],
    ["step two too early", edit(md(OLD, NEW), md(NEW), [], family(md(OLD, NEW), NEW, OLD)), "error", /Machine b of/],
    ["removal from the selector first", edit(md(NEW), md(OLD, NEW), [], family(md(NEW), NEW))],
    [
      "removal from the template first",
      edit(md(NEW), md(NEW, OLD)),
      "error MachineDeployment spec.template.metadata.labels",
    ],
  ]);
});

describe("what the webhook adds", () => {
  rows([
    ["the cluster's name", edit(md(), md({ ...OLD, [CLUSTER_NAME]: "prod" }, OLD))],
    ["another cluster's name is overwritten", edit(md(), md({ ...OLD, [CLUSTER_NAME]: "x" }, OLD), [], running)],
    ["an empty selector", edit([], md({}))],
    ["an empty selector spelt out", edit(md({}), md({ [DEPLOYMENT_NAME]: "nodes" }))],
    [
      "the name label is not added to a selector that is not empty",
      edit([], md({ [DEPLOYMENT_NAME]: "nodes" }, OLD)),
      "error",
    ],
  ]);
});

describe("selectors that cannot work", () => {
  const expression = (owner, operator, values = undefined) =>
    patched(owner, {
      "spec.selector.matchExpressions": [{ key: operator === "DoesNotExist" ? "x" : "set", operator, values }],
    });
  const long = "n".repeat(64);
  rows([
    ["one that misses its template", edit([], md(NEW, OLD)), "error", /will refuse/],
    ...[["Exists"], ["DoesNotExist"], ["NotIn", ["x"]], ["In", ["node", "x"]]].flatMap(([operator, values]) =>
      [md(), ms()].map((owner) => [
        `${operator} on a ${owner.kind}`,
        edit(owner, expression(owner, operator, values)),
        "error",
        /Every reconcile/,
      ]),
    ),
    ["In with one value", edit(md(), expression(md(), "In", ["node"]), [], running)],
    ["another deployment's name", edit([], md({ [DEPLOYMENT_NAME]: "other" })), "error", /without end/],
    ["another set's name", edit([], ms({ [SET_NAME]: "other" })), "error", /without end/],
    ["its own set name", edit([], ms({ [SET_NAME]: "solo" }))],
    ["a long name, hashed", edit([], machineOwner("MachineSet", long, { [SET_NAME]: nameAsLabel(long) }))],
    ["a long name, cut short", edit([], machineOwner("MachineSet", long, { [SET_NAME]: long.slice(1) })), "error"],
    ["a standing fault", edit(md(NEW, OLD), patched(md(NEW, OLD), { "spec.replicas": 3 }))],
    ["a standing fault under --all", { ...edit([], [], [md(NEW, OLD)]), all: true }, "error"],
  ]);

  test("hashes a long name as Cluster API does", () => {
    expect(nameAsLabel("machineSetName".repeat(12))).toBe("hash_FR_ghQ_z");
  });
});

describe("MachineSets and adoption", () => {
  const labelled = (object, labels) => patched(object, { "metadata.labels": labels });
  const stray = labelled(ms({ solo: "yes" }), OLD);
  const other = ownedBy(stray, machineOwner("MachineDeployment", "other"));
  rows([
    [
      "a standalone set excludes its Machines",
      edit(ms(), ms(NEW), [], [ms(), ownedBy(machine("a", OLD), ms())]),
      "error MachineSet",
    ],
    [
      "an owned set is edited",
      edit(ms(), ms(NEW), [], [ownedBy(ms(), md())]),
      "warning",
      /MachineDeployment fleet\/nodes/,
    ],
    ["a deployment reaches a set with no controller", edit([], md(), [], [stray]), "error", /adopt MachineSet solo/],
    ["a widened selector reaches one", edit(md(NEW), md(OLD, NEW), [stray]), "error MachineDeployment"],
    ["a new set comes within reach", edit([], stray, [md()]), "error MachineSet metadata.labels"],
    ["both are new", edit([], [md(), stray]), "error MachineDeployment"],
    ["a set of another cluster", edit([], md(), [patched(stray, { "spec.clusterName": "dev" })])],
    [
      "its own set after a restore",
      edit([], md(), [], [labelled(stray, { ...OLD, [DEPLOYMENT_NAME]: "nodes", "machine-template-hash": "1" })]),
    ],
    ["another deployment's set", edit([], md(), [], [other]), "info"],
    ["a set reaches Machines with no controller", edit([], ms(), [], [machine("a", OLD)]), "error", /adopt Machine a/],
    ["a set reaches controlled Machines", edit([], ms(), [], running)],
  ]);
});

describe("MachineHealthChecks", () => {
  const check = (matchLabels, matchExpressions = undefined) =>
    capi("MachineHealthCheck", "check", { clusterName: "prod", selector: { matchLabels, matchExpressions } });
  rows([
    ["an empty selector", edit([], check({})), "error", /empty/],
    ["another cluster", edit([], check({ [CLUSTER_NAME]: "dev" })), "error", /names cluster dev/],
    ["a new one", edit([], check(OLD), [], running)],
    ["any operator", edit(check(OLD), check(undefined, [{ key: "set", operator: "Exists" }]), [], running)],
    ["gains live Machines", edit(check(NEW), check(OLD), [], family(md(), NEW, OLD)), "warning", /cover Machine b,/],
    ["gains a deployment in Git", edit(check(NEW), check(OLD), [md()]), "warning"],
    [
      "gains through a relabelled template",
      edit(md(), md(OLD, NEW), [check(NEW)], running),
      "warning MachineDeployment",
    ],
    ["follows its Machines' new labels", edit([md(), check(OLD)], [md(OLD, NEW), check(NEW)], [], running)],
    ["never reaches another cluster", edit(check(NEW), check(OLD), [patched(md(), { "spec.clusterName": "dev" })])],
  ]);
});
