// Rules find an object's neighbours by a key. In each row the neighbour has that key, and then one that is nearly it.
import { expect, test } from "vitest";
import * as fleet from "../support/fleet.js";
import { findingsOf } from "../support/lint-states.js";
import { configMap, machinePool, nodeGroup } from "../support/samples.js";

const { capi, patched, resource, workload } = fleet;
const web = workload("web", {}, { replicas: 2 });
const edit = (was, fields, others, live = undefined) => ({
  base: [was, ...others],
  head: [patched(was, fields), ...others],
  live,
});
const removal = (gone, others, live = undefined) => ({ base: [gone, ...others], head: others, live });
const budget = (app) =>
  resource("policy/v1", "PodDisruptionBudget", "guard", { minAvailable: 1, selector: { matchLabels: { app } } });
const store = {
  ...patched(workload("db"), {
    "spec.persistentVolumeClaimRetentionPolicy.whenDeleted": "Delete",
    "spec.volumeClaimTemplates": [{ metadata: { name: "data" }, spec: { storageClassName: "kept" } }],
  }),
  kind: "StatefulSet",
};
const kept = { ...fleet.clusterScoped("storage.k8s.io/v1", "StorageClass", "kept"), reclaimPolicy: "Retain" };
const claim = (name) => resource("v1", "PersistentVolumeClaim", name, { storageClassName: "fast" });
const shard = (namespace, watched) =>
  fleet.awsProvider("v2.9.0", ["--leader-elect", `--namespace=${watched}`], {}, namespace);

const ROWS = {
  "buffer-strands-nodes": [
    ["headroom", "headroom-2"],
    (name) =>
      removal(fleet.podTemplate(), [
        fleet.podTemplate("headroom-2"),
        fleet.capacityBuffer({ podTemplateRef: { name } }),
      ]),
  ],
  "condition-ownership": [
    ["team-1", "team-10"],
    (watched) => ({ base: [shard("a", "team-1")], head: [shard("a", "team-1"), shard("b", watched)] }),
  ],
  "dangling-reference": [
    ["settings", "settings-v2"],
    (name) => removal(configMap("settings", {}, "fleet"), [workload("web", { envFrom: [{ configMapRef: { name } }] })]),
  ],
  "node-rollout": [
    ["web", "web-canary"],
    (app) => {
      const pinned = patched(web, {
        "spec.replicas": 1,
        "spec.template.spec.nodeSelector": { "karpenter.sh/nodepool": "general" },
      });
      const taints = [{ key: "a", effect: "NoSchedule" }];
      return edit(fleet.nodePool(), { "spec.template.spec.taints": taints }, [pinned, budget(app)]);
    },
  ],
  "pdb-blocks-drain": [["web", "web-canary"], (app) => edit(web, { "spec.replicas": 1 }, [budget(app)])],
  "pool-size-bounds": [
    ["batch", "batch-2"],
    (name) =>
      edit(nodeGroup(0), { "spec.scaling.minSize": 3 }, [
        patched(machinePool(), { "spec.template.spec.infrastructureRef.name": name }),
      ]),
  ],
  "prune-cascade": [["data-db-0", "data-db-backup-0"], (name) => removal(store, [kept, claim(name)])],
  "selector-loses-pods": [
    ["web", "web-canary"],
    (app) =>
      edit(web, { "spec.template.metadata.labels.app": "site" }, [
        workload("web-canary"),
        resource("v1", "Service", "front", { selector: { app }, ports: [{ port: 80 }] }),
      ]),
  ],
  "selector-orphans": [
    ["node", "node-gpu"],
    (set) => {
      const stray = patched(fleet.machineOwner("MachineSet", "stray", { own: "yes" }), { "metadata.labels": { set } });
      return { base: [fleet.machineDeployment()], head: [fleet.machineDeployment(), stray] };
    },
  ],
  "version-skew": [
    ["prod", "prod-eu"],
    (clusterName) =>
      edit(
        patched(fleet.controlPlane("v1.31.0"), { "metadata.name": "prod-control-plane" }),
        { "spec.version": "v1.32.0" },
        [capi("MachineDeployment", "old", { clusterName, template: { spec: { version: "v1.28.0" } } })],
      ),
  ],
};

test.each(Object.keys(ROWS))("%s tells a neighbour from its look-alike", async (rule) => {
  const [keys, statesWith] = ROWS[rule];
  const [same, alike] = await Promise.all(keys.map((key) => findingsOf(rule, statesWith(key))));
  const loud = (findings) => findings.filter(({ severity }) => severity !== "info").map(({ message }) => message);
  expect(loud(same)).toHaveLength(1);
  expect(loud(alike)).toEqual([]);
});
