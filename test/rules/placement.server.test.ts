// The Nodes are stand-ins with no kubelet. The scheduler is real.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually, lacksControlPlane, startControlPlane } from "../support/control-plane.js";
import { findingsOf } from "../support/lint-states.js";
import { clusterWide, deployment, namespace, object } from "../support/shop.js";
import { snapshotOf } from "../support/snapshot.js";

const HOSTNAME = "kubernetes.io/hostname";
const ZONE = "topology.kubernetes.io/zone";
const node = (name, labels, taints, allocatable) =>
  clusterWide("v1", "Node", name, {
    metadata: { labels: { [HOSTNAME]: name, ...labels } },
    spec: { taints },
    status: { allocatable: { cpu: "4", memory: "8Gi", pods: "110", ...allocatable } },
  });
const NODES = [
  node("a", { pool: "general", [ZONE]: "east", cores: "4" }, [], {}),
  node("b", { pool: "general", [ZONE]: "east", cores: "4" }, [{ key: "old", effect: "PreferNoSchedule" }], {}),
  node("c", { pool: "gpu", [ZONE]: "west", cores: "16" }, [{ key: "gpu", value: "yes", effect: "NoSchedule" }], {
    cpu: "16",
    "example.com/gpu": "1",
  }),
];

const requiring = (key, operator, ...values) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key, operator, values }] }],
      },
    },
  },
});
const PLACES = [
  {},
  ...["general", "gpu", "batch"].map((pool) => ({ nodeSelector: { pool } })),
  requiring(ZONE, "NotIn", "east"),
  requiring(ZONE, "In", "north", "east"),
  requiring("cores", "Gt", "8"),
  requiring("pool", "DoesNotExist"),
];
const TOLERATIONS = [
  [],
  [{ operator: "Exists" }],
  [{ key: "gpu", value: "no" }],
  [{ key: "gpu", value: "yes", effect: "NoSchedule" }],
  [{ key: "gpu", operator: "Exists", effect: "NoExecute" }],
];
const NEEDS = [{}, { cpu: "4" }, { cpu: "4100m" }, { memory: "9Gi" }, { "example.com/gpu": "1" }];
const apart = (topologyKey) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: { matchLabels: { app: "web" } } }],
    },
  },
});

describe.skipIf(lacksControlPlane())("against a real scheduler", () => {
  const PODS = "/api/v1/namespaces/shop/pods";
  let plane;
  beforeAll(async () => {
    const apiServerFlags = ["--disable-admission-plugins=ServiceAccount,TaintNodesByCondition"];
    plane = await startControlPlane({ scheduler: true, apiServerFlags });
    await plane.apply([namespace()]);
    for (const one of NODES) await plane.request("POST", "/api/v1/nodes", one);
  });
  afterAll(() => plane?.stop());

  /** How many of `count` pods of a workload find a place among empty nodes. */
  async function placed({ spec: { template } }, count) {
    const names = Array.from({ length: count }, (_, index) => `pod-${index}`);
    let total = 0;
    for (const name of names) {
      await plane.request("POST", PODS, object("v1", "Pod", name, template));
      const verdict = await eventually(
        async () => (await plane.request("GET", `${PODS}/${name}`)).body.status.conditions?.[0],
        name,
        5,
      );
      total += Number(verdict.status === "True");
    }
    await plane.request("DELETE", `${PODS}?gracePeriodSeconds=0`);
    return total;
  }

  test("selectors, affinity, tolerations and requests", async () => {
    const workloads = PLACES.flatMap((place) =>
      TOLERATIONS.flatMap((tolerations) =>
        NEEDS.map((limits) => ({ pod: { ...place, tolerations }, container: { resources: { limits } } })),
      ),
    ).map((settings, index) => deployment(`app-${index}`, settings));
    const findings = await findingsOf("pod-placement", { head: workloads, live: snapshotOf(NODES) });
    const pending = [];
    for (const workload of workloads) if ((await placed(workload, 1)) === 0) pending.push(workload.metadata.name);
    expect(findings.map((finding) => finding.object.name).sort()).toEqual(pending.sort());
    expect(pending.length).toBeGreaterThan(0);
    expect(pending.length).toBeLessThan(workloads.length);
  });

  describe.each([
    ["a host port", { container: { ports: [{ containerPort: 80, hostPort: 80 }] } }],
    ["anti-affinity by node", { pod: apart(HOSTNAME) }],
    ["anti-affinity by zone", { pod: apart(ZONE) }],
  ])("%s", (_, settings) => {
    test.each([1, 2])("and the surge pod beside %i", async (replicas) => {
      const [was, is] = ["1", "2"].map((build) => deployment("web", { ...settings, replicas, labels: { build } }));
      const findings = await findingsOf("pod-placement", {
        head: [is],
        live: snapshotOf([...NODES, was]),
        base: [was],
      });
      const room = await placed(is, replicas + 1);
      // With too little room for the replicas themselves, the fault is older than the change.
      expect(findings.length).toBe(Number(room === replicas));
    });
  });
});
