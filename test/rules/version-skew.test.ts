import { describe } from "vitest";
import {
  capi,
  clusterApiAt,
  machineDeployment,
  machinePool,
  patched,
  controlPlane as plane,
  reference,
  resource,
  topology,
} from "../support/fleet.js";
import { edit, verdicts } from "../support/verdicts.js";

const rows = (table) => verdicts("version-skew", table);
const PLANES = "controlplane.cluster.x-k8s.io";

describe("control planes", () => {
  const eks = (version) => resource(`${PLANES}/v1beta2`, "AWSManagedControlPlane", "prod", { version });
  rows([
    ["the next minor", edit(plane("v1.31.2"), plane("v1.32.9"))],
    [
      "a skipped minor",
      edit(plane("v1.31.2"), plane("v1.33.0")),
      "error KubeadmControlPlane spec.version",
      /to v1.32 first/,
    ],
    ["a minor back", edit(plane("v1.31.2"), plane("v1.30.9")), "error"],
    ["a patch back", edit(plane("v1.31.2"), plane("v1.31.1"))],
    ["a cluster that is behind Git", edit(plane("v1.32.0"), plane("v1.33.0"), [], [plane("v1.31.0")]), "error"],
    ["a cluster that is ahead of Git", edit(plane("v1.31.0"), plane("v1.33.0"), [], [plane("v1.32.0")])],
    [
      "an upgrade under way",
      edit(plane("v1.32.0"), plane("v1.33.0"), [], [{ ...plane("v1.32.0"), status: { version: "v1.31.0" } }]),
      "warning",
    ],
    ["a new one", edit([], plane("v1.33.0"))],
    ["an unresolved version", edit(plane("v1.31.0"), plane("${VERSION}"))],
    ["EKS, which is stepped through", edit(eks("v1.30"), eks("v1.33"))],
    ["EKS back", edit(eks("1.31"), eks("1.30")), "error"],
  ]);
});

describe("topologies", () => {
  const to = (version, ...others) => edit(topology(), topology({ version }), others);
  const standard = (spec = {}) => capi("ClusterClass", "standard", spec);
  const listing = standard({ kubernetesVersions: ["v1.31.2", "v1.32.0", "v1.33.0"] });
  const unchecked = patched(topology({ version: "v1.31.1" }), {
    "metadata.annotations": { "unsafe.topology.cluster.x-k8s.io/disable-update-version-check": "" },
  });
  rows([
    ["the next minor", to("v1.32.0")],
    ["a skipped minor", to("v1.33.0", standard()), "error Cluster spec.topology.version"],
    ["a skipped minor with an unknown class", to("v1.33.0"), "warning", /ClusterClass fleet\/standard/],
    ["the same before v1.12", to("v1.33.0", clusterApiAt("v1.11.2")), "error"],
    ["a chained upgrade", to("v1.33.0", listing)],
    [
      "an upgrade plan extension",
      to("v1.33.0", standard({ upgrade: { external: { generateUpgradePlanExtension: "plan" } } })),
    ],
    ["a version that the class does not list", to("v1.32.1", listing), "error", /does not list/],
    ["a patch back", to("v1.31.1"), "error"],
    ["a patch back with the check off", edit(topology(), unchecked)],
  ]);
});

describe.each([
  ["v1beta1", machineDeployment()],
  ["v1beta2", machinePool(2)],
])("workers of a %s Cluster", (style, object) => {
  const worker = (version) => patched(object, { "spec.template.spec.version": version });
  const cluster = capi(
    "Cluster",
    "prod",
    { controlPlaneRef: reference("KubeadmControlPlane", "plane", style, PLANES) },
    {},
    style,
  );
  const at31 = [cluster, plane("v1.31.2")];
  const together = (...others) =>
    edit([worker("v1.31.2"), plane("v1.31.2")], [worker("v1.32.0"), plane("v1.32.0")], [cluster, ...others]);
  const labelled = patched(plane("v1.31.2"), { "metadata.labels": { "cluster.x-k8s.io/cluster-name": "prod" } });
  rows([
    ["a minor ahead", edit(worker("v1.31.2"), worker("v1.32.0"), at31), `error ${object.kind}`],
    ["ahead of a control plane that is only live", edit([], worker("v1.32.0"), [], at31), "error"],
    ["ahead of a labelled control plane", edit([], worker("v1.32.0"), [labelled]), "error"],
    ["ahead of a topology", edit([], worker("v1.32.0"), [topology()]), "error"],
    ["a patch ahead", edit(worker("v1.31.2"), worker("v1.31.3"), at31)],
    ["an unknown control plane", edit([], worker("v1.32.0"))],
    ["upgraded together", together()],
    ["upgraded together before v1.9", together(clusterApiAt("v1.8.0")), "warning"],
    ["three minors behind", edit(plane("v1.31.2"), plane("v1.32.0"), [cluster, worker("v1.29.0")])],
    [
      "left four minors behind",
      edit(plane("v1.31.2"), plane("v1.32.0"), [cluster, worker("v1.28.0")]),
      "warning KubeadmControlPlane",
    ],
    [
      "one finding for a control plane that goes back",
      edit(plane("v1.31.2"), plane("v1.30.0"), [cluster, worker("v1.31.2")]),
      "error Kubeadm",
    ],
    ["a standing skew under --all", { ...edit([], [], [...at31, worker("v1.32.0")]), all: true }, "error"],
  ]);
});
