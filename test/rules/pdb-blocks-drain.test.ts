import { describe, expect, test } from "vitest";
import { lintStates } from "../support/lint-states.js";
import { autoscaler, budget, deployment, object, ownedBy, podOf, workload } from "../support/shop.js";
import { snapshotOf } from "../support/snapshot.js";
import { verdictTable } from "../support/verdict-table.js";

const table = (rows) => verdictTable("pdb-blocks-drain", rows);
const web = (replicas, rest = {}) => deployment("web", { replicas, ...rest });
const guard = (limit) => budget("web", { app: "web" }, limit);
const one = guard({ minAvailable: 1 });
const [BUDGET, WORKLOAD] = [["warning PodDisruptionBudget web"], ["warning Deployment web"]];

describe("a new budget", () => {
  table(
    [
      [{ minAvailable: 3 }, 3, true],
      [{ minAvailable: 2 }, 3, false],
      [{ minAvailable: 1 }, undefined, true],
      [{ minAvailable: "67%" }, 3, true],
      [{ minAvailable: "66%" }, 3, false],
      [{ minAvailable: "100%" }, 9, true],
      [{ maxUnavailable: 0 }, 9, true],
      [{ maxUnavailable: "0%" }, 9, true],
      [{ maxUnavailable: "1%" }, 1, false],
      [{ maxUnavailable: 0 }, 0, false],
      [{ minAvailable: 1 }, 0, false],
      [{ minAvailable: "${MIN}" }, 1, false],
      [{ minAvailable: [] }, 1, false],
    ].map(([limit, replicas, blocks]) => [
      `${JSON.stringify(limit).replace("%", " percent")} over ${replicas} replicas`,
      { kept: [web(replicas)], head: [guard(limit)] },
      blocks ? BUDGET : [],
    ]),
  );
});

describe("no eviction", () => {
  const shared = budget("web", { tier: "front" }, { minAvailable: 1 });
  const member = (name) => deployment(name, { labels: { tier: "front" } });
  const keda = object("keda.sh/v1alpha1", "ScaledObject", "web", {
    spec: { scaleTargetRef: { name: "web" }, minReplicaCount: 2 },
  });
  const operatorPod = ownedBy(
    object("db.example.com/v1", "Database", "db"),
    object("v1", "Pod", "db-1", { metadata: { labels: { app: "web" } } }),
  );
  table([
    [
      "scaled down to the minimum",
      { kept: [one], base: [web(2)], head: [web(1)] },
      WORKLOAD,
      "minAvailable 1 of 1 pod",
    ],
    [
      "scaled down with live pods",
      {
        kept: [one],
        base: [web(2)],
        head: [web(1)],
        live: snapshotOf([one, web(2), podOf(web(2)), podOf(web(2), "b")]),
      },
      WORKLOAD,
    ],
    ["scaled down with one to spare", { kept: [one], base: [web(3)], head: [web(2)] }, []],
    ["two workloads add up", { kept: [member("web"), member("site")], head: [shared] }, []],
    ["one of the two goes", { kept: [member("site"), shared], base: [member("web")] }, WORKLOAD],
    [
      "an autoscaler's minimum is lowered",
      { kept: [one, web()], base: [autoscaler("web", 2)], head: [autoscaler("web", 1)] },
      ["warning HorizontalPodAutoscaler web"],
      "at its minimum",
    ],
    ["an autoscaler keeps a spare", { kept: [web(), autoscaler("web", 2)], head: [one] }, []],
    ["KEDA keeps a spare", { kept: [web(), keda], head: [one] }, []],
    ["live replicas stand where Git has none", { kept: [web()], head: [one], live: [web(4)] }, []],
    ["a DaemonSet is not drained", { kept: [workload("DaemonSet", "web")], head: [one] }, []],
    ["an operator's only pod", { head: [one], live: [operatorPod] }, BUDGET],
    ["pods that Git does not know", { head: [one] }, []],
    ["unknown pods under a budget of zero", { head: [guard({ maxUnavailable: 0 })] }, BUDGET],
    [
      "an empty selector covers the namespace",
      { kept: [web(1)], head: [budget("web", {}, { minAvailable: 1 })] },
      BUDGET,
    ],
    [
      "a standing block and a new label",
      { kept: [one], base: [web(1)], head: [web(1, { labels: { version: "2" } })] },
      [],
    ],
    ["a standing block under --all", { kept: [one, web(1)], all: true }, BUDGET],
  ]);

  test("unresolved replicas are counted as skipped", async () => {
    const { findings, skipped } = await lintStates({ base: [one, web(2)], head: [one, web("${REPLICAS}")] });
    expect(findings.filter(({ rule }) => rule === "pdb-blocks-drain")).toEqual([]);
    expect(skipped.filter(({ rule }) => rule === "pdb-blocks-drain")).toHaveLength(1);
  });
});

describe("two budgets", () => {
  const second = budget("front", { tier: "front" }, { maxUnavailable: 1 });
  const [plain, both] = [web(3), web(3, { labels: { tier: "front" } })];
  table([
    [
      "a second budget arrives",
      { kept: [one, both], head: [second] },
      ["warning PodDisruptionBudget front"],
      "web and front",
    ],
    ["a label brings pods under a second", { kept: [one, second], base: [plain], head: [both] }, WORKLOAD],
    ["they cover different pods", { kept: [one, plain], head: [second] }, []],
    ["one replaces the other", { kept: [both], base: [one], head: [second] }, []],
    ["a standing overlap", { kept: [one, second], base: [both], head: [web(4, { labels: { tier: "front" } })] }, []],
    ["a standing overlap under --all", { kept: [one, second, both], all: true }, ["warning PodDisruptionBudget front"]],
  ]);
});
