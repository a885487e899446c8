import { describe } from "vitest";
import {
  capi,
  clusterScoped,
  controlPlane,
  family,
  machineDeployment,
  nodePool,
  patched,
  reference,
} from "../support/fleet.js";
import { bootstrapTemplate, machineTemplate } from "../support/topologies.js";
import { edit, setting, verdicts } from "../support/verdicts.js";

const VERSION = "spec.template.spec.version";
const workers = patched(machineDeployment(), {
  [VERSION]: "v1.32.0",
  "spec.template.spec.bootstrap": {
    configRef: reference("KubeadmConfigTemplate", "worker", "v1beta2", "bootstrap.cluster.x-k8s.io"),
  },
});

describe("machine-stall", () => {
  const plane = (version) => patched(controlPlane(version), { "metadata.name": "prod-control-plane" });
  const skipping = {
    "metadata.annotations": { "machineset.cluster.x-k8s.io/skip-preflight-checks": "KubeadmVersionSkew" },
  };
  const pinned = (name, id) => machineTemplate(name, { ami: { id } });
  const moved = { "spec.template.spec.infrastructureRef.name": "next" };
  const louder = bootstrapTemplate({ verbosity: 2 });
  verdicts("machine-stall", [
    ["more workers, a minor behind", setting(workers, { "spec.replicas": 3 }, [plane("v1.33.0")]), "warning"],
    ["fewer", setting(workers, { "spec.replicas": 1 }, [plane("v1.33.0")])],
    ["more, a patch behind", setting(workers, { "spec.replicas": 3 }, [plane("v1.32.4")])],
    ["more, with the check skipped", setting(workers, { "spec.replicas": 3, ...skipping }, [plane("v1.33.0")])],
    ["a version on the same image", setting(workers, { [VERSION]: "v1.33.0" }, [pinned("nodes", "a")]), "warning"],
    [
      "a version on a new image",
      setting(workers, { [VERSION]: "v1.33.0", ...moved }, [pinned("nodes", "a"), pinned("next", "b")]),
    ],
    ["a bootstrap template edited in place", edit(bootstrapTemplate(), louder, [workers]), "warning"],
    [
      "the same, with a rollout",
      edit([bootstrapTemplate(), workers], [louder, patched(workers, { [VERSION]: "v1.33.0" })]),
    ],
    [
      "the old template deleted at once",
      edit([machineTemplate("nodes"), workers], [machineTemplate("next"), patched(workers, moved)]),
      "warning",
    ],
    ["the old template deleted later", edit(machineTemplate("nodes"), [], [patched(workers, moved)])],
  ]);
});

describe("node-loss", () => {
  const check = (status, cap, type = "Ready") =>
    capi("MachineHealthCheck", "nodes", {
      clusterName: "prod",
      selector: { matchLabels: { set: "node" } },
      checks: { unhealthyNodeConditions: [{ type, status, timeoutSeconds: 300 }] },
      remediation: { triggerIf: { unhealthyLessThanOrEqualTo: cap } },
    });
  verdicts("node-loss", [
    ["replicas at 0", setting(workers, { "spec.replicas": 0 }), "warning"],
    ["replicas at 1", setting(workers, { "spec.replicas": 1 })],
    ["a check on Ready=True", edit(check("False", "40%"), check("True", "40%")), "error"],
    ["a check on DiskPressure=True", edit(check("False", "40%"), check("True", "40%", "DiskPressure"))],
    ["a cap removed", edit(check("False", "40%"), check("False")), "warning"],
    ["a cap raised to all", edit(check("False", "40%"), check("False", "100%")), "warning"],
    ["a new check that allows all on purpose", edit([], check("False", "100%"))],
    ["an edit to a check that had no cap", edit(check("False"), check("Unknown"))],
  ]);
});

describe("rollout.after", () => {
  const at = (time) => ({ "spec.rollout.after": time });
  const live = family(workers, { set: "node" }).map((object) =>
    patched(object, { "metadata.creationTimestamp": "2024-06-01T00:00:00Z" }),
  );
  verdicts("node-rollout", [
    ["before the Machines were made", setting(workers, at("2024-01-01T00:00:00Z"), [], live)],
    ["after", setting(workers, at("2024-07-01T00:00:00Z"), [], live), "info", /replace 1 node/],
    [
      "in the past, with no live state",
      setting(workers, at("2024-01-01T00:00:00Z")),
      "info",
      /if they were created before/,
    ],
  ]);
});

describe("Karpenter", () => {
  const AWS = "karpenter.k8s.aws/instance-";
  const asking = (...all) => ({
    "spec.template.spec.requirements": all.map(([key, operator, ...values]) => ({ key, operator, values })),
  });
  const pool = nodePool({ "spec.limits.cpu": "6", ...asking([`${AWS}size`, "In", "large"]) });
  const running = { ...pool, status: { resources: { cpu: "6" } } };
  const budgets = (...list) => setting(pool, { "spec.disruption.budgets": list });
  const window = (schedule, duration) => ({ nodes: "1", schedule, duration });
  verdicts("node-pool-limits", [
    ["a limit under use", setting(pool, { "spec.limits.cpu": "4" }, [], [running]), "warning"],
    ["a limit of 0, which retires the pool", setting(pool, { "spec.limits.cpu": "0" }, [], [running])],
    ["a limit under one node", setting(pool, asking([`${AWS}cpu`, "Gt", "7"])), "warning"],
    ["lists with nothing in common", setting(pool, asking(["a", "In", "x"], ["a", "In", "y"])), "error"],
    ["an empty range", setting(pool, asking(["a", "Gt", "4"], ["a", "Lt", "5"])), "error"],
    ["a range of one", setting(pool, asking(["a", "Gt", "4"], ["a", "Lt", "6"]))],
    [
      "a label that a requirement excludes",
      setting(pool, { ...asking(["a", "NotIn", "x"]), "spec.template.metadata.labels.a": "x" }),
      "error",
    ],
    [
      "Graviton on amd64",
      setting(pool, asking([`${AWS}family`, "In", "m7g"], ["kubernetes.io/arch", "In", "amd64"])),
      "warning",
    ],
    [
      "a GPU family on amd64",
      setting(pool, asking([`${AWS}family`, "In", "g5"], ["kubernetes.io/arch", "In", "amd64"])),
    ],
    ["only office hours", budgets(window("0 9 * * mon-fri", "8h")), "warning", /Mon 00:00 UTC/],
    ["windows that miss the weekend", budgets(window("0 0 * * mon-fri", "24h")), "warning", /Sat 00:00 UTC/],
    ["windows that meet", budgets(window("0 9 * * *", "8h"), window("0 17 * * *", "16h"))],
    ["a window beside a standing budget", budgets(window("0 9 * * *", "8h"), { nodes: "10%" })],
    ["a reason left out", budgets({ nodes: "1", reasons: ["Drifted"] }), "warning", /as Underutilized/],
  ]);

  const labels = { "karpenter.sh/nodepool": "general", [`${AWS}size`]: "large" };
  const claim = {
    ...clusterScoped("karpenter.sh/v1", "NodeClaim", "a", {}, { labels }),
    status: { capacity: { cpu: "2" } },
  };
  verdicts("node-rollout", [
    [
      "bigger nodes at the limit",
      setting(pool, asking([`${AWS}size`, "In", "xlarge"]), [], [running, claim]),
      "warning",
      /instance-size.*cpu limit/,
    ],
    [
      "nodes of the same size at the limit",
      setting(pool, { "spec.template.spec.expireAfter": "1h" }, [], [running, claim]),
      "info",
    ],
  ]);
});
