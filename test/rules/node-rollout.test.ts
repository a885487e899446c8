import { describe, expect, test } from "vitest";
import {
  clusterApiAt,
  clusterScoped,
  controlPlane,
  family,
  machineDeployment,
  machinePool,
  node,
  nodePool,
  ownedBy,
  patched,
  pod,
  providerPool,
  reference,
  resource,
  workload,
} from "../support/fleet.js";
import { lintStates } from "../support/lint-states.js";
import { snapshotOf } from "../support/snapshot.js";
import { edit, setting, verdicts } from "../support/verdicts.js";

const rows = (table) => verdicts("node-rollout", table);
const budget = (spec, name = "db") =>
  resource("policy/v1", "PodDisruptionBudget", name, { selector: { matchLabels: { app: "db" } }, ...spec });
const database = (nodeName, name = "db-0", annotations = undefined) =>
  pod(name, nodeName, { labels: { app: "db" }, annotations });

describe("Cluster API", () => {
  const md = patched(machineDeployment(), { "spec.template.spec.version": "v1.31.0" });
  const UPGRADE = { "spec.template.spec.version": "v1.31.1" };
  const running = family(md, {}, {});
  const asg = providerPool("AWSMachinePool", {
    minSize: 1,
    maxSize: 9,
    awsLaunchTemplate: { instanceType: "m6i.large" },
  });
  const ofAsg = machinePool(4, undefined, "AWSMachinePool");
  const RESIZE = { "spec.awsLaunchTemplate.instanceType": "m6i.xlarge" };
  const plane = controlPlane("v1.31.0", { kubeadmConfigSpec: { clusterConfiguration: {} } });
  const converted = {
    apiVersion: "cluster.x-k8s.io/v1beta1",
    "spec.template.spec.infrastructureRef": reference("AWSMachineTemplate", "nodes", "v1beta1"),
  };
  rows([
    ["a version", setting(md, UPGRADE), "info MachineDeployment spec.template.spec.version", /replace 2 nodes/],
    ["a machine template", setting(md, { "spec.template.spec.infrastructureRef.name": "next" }), "info"],
    ["a bootstrap secret", setting(md, { "spec.template.spec.bootstrap.dataSecretName": "next" }), "info"],
    ["rollout.after", setting(md, { "spec.rollout.after": "2026-01-01T00:00:00Z" }), "info"],
    [
      "in-place fields",
      setting(md, {
        "spec.replicas": 5,
        "spec.template.metadata.labels.a": "b",
        "spec.template.spec.deletion.nodeDrainTimeoutSeconds": 9,
      }),
    ],
    ["labels before v1.4", setting(md, { "spec.template.metadata.labels.a": "b" }, [clusterApiAt("v1.3.0")]), "info"],
    ["another reference style", setting(md, converted)],
    ["a version that runs already", setting(md, UPGRADE, [], [patched(md, UPGRADE)])],
    ["no replicas", setting(patched(md, { "spec.replicas": 0 }), UPGRADE)],
    ["a new one", edit([], md)],
    [
      "OnDelete",
      setting(md, { ...UPGRADE, "spec.rollout.strategy.type": "OnDelete" }),
      "info",
      /if their Machines are deleted/,
    ],
    [
      "a closed budget on its nodes",
      setting(md, UPGRADE, [budget({ minAvailable: 1 })], [...running, database("node-a")]),
      "warning",
      /fleet\/db will hold up node-a/,
    ],
    [
      "a closed budget on other nodes",
      setting(md, UPGRADE, [budget({ minAvailable: 1 })], [...running, database("node-z")]),
      "info",
    ],
    [
      "a drain timeout",
      setting(
        md,
        { ...UPGRADE, "spec.template.spec.deletion.nodeDrainTimeoutSeconds": 60 },
        [budget({ minAvailable: 1 })],
        [...running, database("node-a")],
      ),
      "warning",
      /until nodeDrainTimeoutSeconds/,
    ],
    ["a MachinePool's version", setting(ofAsg, UPGRADE, [asg]), "info", /4 nodes/],
    ["a launch template", setting(asg, RESIZE, [ofAsg]), "info AWSMachinePool", /4 nodes of MachinePool/],
    [
      "a launch template with refresh off",
      setting(asg, { ...RESIZE, "spec.refreshPreferences.disable": true }, [ofAsg]),
      "info",
      /if an instance refresh/,
    ],
    ["a pool's bounds", setting(asg, { "spec.maxSize": 8 }, [ofAsg])],
    ["a control plane's version", setting(plane, { "spec.version": "v1.31.1" }), "info", /3 nodes/],
    ["a control plane's files", setting(plane, { "spec.kubeadmConfigSpec.files": [{ path: "/a" }] }), "info"],
    ["a control plane's DNS", setting(plane, { "spec.kubeadmConfigSpec.clusterConfiguration.dns.imageTag": "v2" })],
  ]);
});

describe("Karpenter", () => {
  const pool = nodePool();
  const TAINT = { "spec.template.spec.taints": [{ key: "a", effect: "NoSchedule" }] };
  const nodes = [node("n1", { arch: "arm64", cpu: "4" }), node("n2", { arch: "amd64", cpu: "8" })];
  const claim = { ...node("claim"), apiVersion: "karpenter.sh/v1", kind: "NodeClaim", status: { nodeName: "n1" } };
  const tainted = (...live) => setting(pool, TAINT, [], [...nodes, ...live]);
  const requiring = (key, operator, ...values) =>
    nodePool({ "spec.template.spec.requirements": [{ key, operator, values }] });
  const budgets = (...list) => setting(pool, { ...TAINT, "spec.disruption.budgets": list });
  const nodeClass = clusterScoped("karpenter.k8s.aws/v1", "EC2NodeClass", "default", {
    subnetSelectorTerms: [{ id: "subnet-1" }],
  });
  const KUBELET = { "spec.kubelet.maxPods": 50 };
  const pinned = patched(workload("db", {}, { replicas: 1 }), {
    "spec.template.spec.nodeSelector": { "karpenter.sh/nodepool": "general" },
  });
  const taints = (...keys) => nodePool({ "spec.template.spec.taints": keys.map((key) => ({ key })) });
  rows([
    ["a taint", tainted(), "info NodePool spec.template.spec.taints", /2 nodes/],
    [
      "a label, with no live state",
      setting(pool, { "spec.template.metadata.labels.a": "b" }),
      "info",
      /replace the nodes/,
    ],
    ["a pool with no nodes", setting(pool, TAINT, [], snapshotOf([pool]))],
    [
      "behaviour",
      setting(pool, { "spec.weight": 5, "spec.limits.cpu": 9, "spec.disruption.consolidateAfter": "1m" }, [], nodes),
    ],
    ["a default spelt out", setting(pool, { "spec.template.spec.expireAfter": "720h0m0s" })],
    ["reordered taints", edit(taints("a", "b"), taints("b", "a"))],
    ["a requirement that one node misses", edit(pool, requiring("arch", "In", "arm64"), [], nodes), "info", /1 node /],
    ["a comparison that all nodes meet", edit(pool, requiring("cpu", "Gt", "2"), [], nodes)],
    [
      "a narrower requirement, with no live state",
      edit(requiring("cpu", "Gt", "2"), requiring("cpu", "Gt", "4")),
      "info",
      /if they miss/,
    ],
    ["a wider requirement", edit(requiring("arch", "In", "arm64"), requiring("arch", "In", "arm64", "amd64"))],
    ["a budget of 0", budgets({ nodes: "0" }), "warning"],
    ["a budget of 0% for drift", budgets({ nodes: "0%", reasons: ["Drifted"] }), "warning"],
    ["a budget of 0 for other reasons", budgets({ nodes: "0", reasons: ["Empty"] }), "info"],
    [
      "a scheduled budget of 0",
      budgets({ nodes: "0", schedule: "@daily", duration: "8h" }),
      "info",
      /outside the hours/,
    ],
    ["a closed PodDisruptionBudget", tainted(database("n1"), budget({ maxUnavailable: 0 })), "warning", /hold up n1/],
    [
      "the same through a NodeClaim",
      setting(pool, TAINT, [], [claim, database("n1"), budget({ maxUnavailable: 0 })]),
      "warning",
    ],
    [
      "one closed by an unready pod",
      tainted(database("n1"), { ...budget({ maxUnavailable: 1 }), status: { expectedPods: 3, currentHealthy: 2 } }),
      "warning",
    ],
    ["one with room", tainted(database("n1"), database("other", "db-1"), budget({ minAvailable: 1 })), "info"],
    [
      "one over a DaemonSet",
      tainted(ownedBy(database("n1"), resource("apps/v1", "DaemonSet", "db")), budget({ maxUnavailable: 0 })),
      "info",
    ],
    [
      "two over one pod",
      tainted(database("n1"), budget({ maxUnavailable: 1 }), budget({ maxUnavailable: 1 }, "again")),
      "warning",
    ],
    [
      "do-not-disrupt",
      tainted(database("n2", "db-0", { "karpenter.sh/do-not-disrupt": "true" })),
      "warning",
      /hold up n2/,
    ],
    [
      "a workload pinned to the pool, in Git alone",
      setting(pool, TAINT, [pinned, budget({ minAvailable: 1 })]),
      "warning",
    ],
    ["a workload that may run anywhere", setting(pool, TAINT, [workload("db"), budget({ maxUnavailable: 0 })]), "info"],
    [
      "a node class's kubelet",
      setting(nodeClass, KUBELET, [pool], nodes),
      "info EC2NodeClass spec.kubelet",
      /2 nodes of NodePool general/,
    ],
    [
      "the same behind a budget",
      setting(nodeClass, KUBELET, [pool], [...nodes, database("n1"), budget({ minAvailable: 1 })]),
      "warning",
    ],
    ["a node class that no pool uses", setting(nodeClass, KUBELET, [], snapshotOf([nodeClass]))],
    [
      "one more subnet",
      setting(nodeClass, { "spec.subnetSelectorTerms": [{ id: "subnet-1" }, { id: "subnet-2" }] }, [pool]),
    ],
    [
      "another subnet",
      setting(nodeClass, { "spec.subnetSelectorTerms": [{ id: "subnet-2" }] }, [pool]),
      "info",
      /if the new terms/,
    ],
    ["a default metadata option", setting(nodeClass, { "spec.metadataOptions.httpTokens": "required" }, [pool])],
  ]);

  test("the plan counts each node once when a pool and its class both drift", async () => {
    const { plan } = await lintStates(
      edit([pool, nodeClass], [patched(pool, TAINT), patched(nodeClass, KUBELET)], [], nodes),
    );
    expect(plan[0].replacements).toMatchObject([{ object: { name: "general" }, nodes: 2 }]);
  });
});
