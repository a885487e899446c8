import { describe, expect, test } from "vitest";
import { patched } from "../support/fleet.js";
import { lintStates } from "../support/lint-states.js";
import {
  bootstrapTemplate,
  classPatch,
  classVariable,
  cluster,
  clusterClass,
  machineTemplate,
  OTHER_TEMPLATES,
  TEMPLATES,
  workerClass,
} from "../support/topologies.js";
import { edit, verdicts } from "../support/verdicts.js";

const ofCluster = (was, is, fields = {}) => edit(was, is, [clusterClass(fields), ...TEMPLATES]);
const ofClass = (fields, ...more) => edit(clusterClass(), clusterClass(fields), [cluster(), ...TEMPLATES, ...more]);
const withPatch = (...patch) => ({ "spec.patches": [classPatch(...patch)] });
const workersFrom = (...classes) => ({ "spec.workers.machineDeployments": classes });
const upgraded = cluster({}, {}, { version: "v1.31.3" });

describe("rollouts", () => {
  const byTemplate = withPatch("instanceType", {
    valueFrom: { template: '{{ if hasPrefix "big" .size }}m6i.4xlarge{{ else }}m6i.large{{ end }}' },
  });
  const switched = withPatch("spot", { value: true }, { enabledIf: '{{ eq .size "cheap" }}' });
  const external = { "spec.patches": [{ name: "x", external: { generatePatchesExtension: "x" } }] };
  verdicts("node-rollout", [
    [
      "the version",
      ofCluster(cluster(), upgraded),
      "info Cluster spec.topology.version",
      /replace 5 nodes of the control plane and md in/,
    ],
    [
      "a variable that a patch reads",
      ofCluster(cluster(), cluster({ size: "m6i.xlarge" })),
      "info Cluster",
      /the variable size will replace 2 nodes of md/,
    ],
    ["a variable that none reads", ofCluster(cluster(), cluster({ owner: "data" }))],
    ["a default spelt out", ofCluster(cluster(), cluster({ size: "m6i.large" }))],
    [
      "an override",
      ofCluster(cluster(), cluster({}, { variables: { overrides: [{ name: "size", value: "a" }] } })),
      "info Cluster",
    ],
    [
      "a Go template with another result",
      ofCluster(cluster(), cluster({ size: "big" }), byTemplate),
      "info Cluster",
      /replace 2 nodes/,
    ],
    ["a Go template with the same result", ofCluster(cluster(), cluster({ size: "small" }), byTemplate)],
    ["a patch switched on", ofCluster(cluster(), cluster({ size: "cheap" }), switched), "info Cluster"],
    ["a patch that stays off", ofCluster(cluster(), cluster({ size: "dear" }), switched)],
    [
      "external patches",
      ofCluster(cluster(), cluster({ owner: "a" }), external),
      "info Cluster",
      /up to 5 nodes.*external patches/,
    ],
    ["an unknown class", edit(cluster(), cluster({ owner: "a" })), "info Cluster", /up to 5 nodes/],
    ["replicas", ofCluster(cluster(), cluster({}, { replicas: 4 }))],
    ["a paused Cluster", ofCluster(cluster(), patched(upgraded, { "spec.paused": true })), "info", /if it is unpaused/],
    [
      "another template",
      ofClass(workersFrom(workerClass("general", "b")), machineTemplate("b", { sshKeyName: "a" })),
      "info ClusterClass",
    ],
    ["an identical template", ofClass(workersFrom(workerClass("general", "b")), machineTemplate("b"))],
    [
      "a new default, as the Cluster has stored the old",
      ofClass({ "spec.variables.0": classVariable("size", { default: "other" }) }),
    ],
    [
      "a class's bootstrap template edited in place",
      edit(bootstrapTemplate(), bootstrapTemplate({ verbosity: 2 }), [
        cluster(),
        clusterClass(),
        machineTemplate(),
        ...OTHER_TEMPLATES,
      ]),
      "info KubeadmConfigTemplate",
    ],
  ]);

  test("the plan names each Cluster that a class edit reaches", async () => {
    const second = patched(cluster({}, { replicas: 7 }), { "metadata.name": "staging" });
    const { plan } = await lintStates(ofClass(withPatch("sshKeyName", { value: "a" }), second));
    expect(plan[0].replacements.map(({ object, nodes }) => `${object.kind} ${object.name} ${nodes}`)).toEqual([
      "Cluster prod 2",
      "Cluster staging 7",
    ]);
  });

  test("the plan counts nodes added and removed", async () => {
    const { plan } = await lintStates(ofCluster(cluster(), cluster({}, { name: "other", replicas: 5 })));
    expect(plan[0]).toMatchObject({ additions: [{ nodes: 5 }], removals: [{ nodes: 2 }], replacements: [] });
  });
});

describe("other rules see what is generated", () => {
  verdicts("immutable-field", [
    [
      "a variable that moves the region",
      ofCluster(cluster(), cluster({ region: "south" })),
      "error Cluster spec.topology.variables",
      /spec.region/,
    ],
    ["one that rotates a template", ofCluster(cluster(), cluster({ size: "a" }))],
  ]);
  verdicts("replicas-ownership", [
    [
      "replicas removed",
      ofCluster(cluster(), cluster({}, { replicas: undefined })),
      "warning Cluster",
      /md in Cluster fleet.prod will fall from 2/,
    ],
  ]);
  verdicts("node-loss", [
    [
      "a worker removed",
      ofCluster(cluster(), cluster({}, {}, { workers: {} })),
      "warning Cluster",
      /Removing md in .* 2 nodes/,
    ],
    ["a worker renamed", ofCluster(cluster(), cluster({}, { name: "other" })), "warning Cluster", /Renaming/],
    ["an empty worker removed", ofCluster(cluster({}, { replicas: 0 }), cluster({}, {}, { workers: {} }))],
    ["a worker at 0", ofCluster(cluster(), cluster({}, { replicas: 0 })), "warning Cluster"],
  ]);
  const orphaned = ofClass(withPatch("ami/id", { value: "a" }));
  verdicts("machine-stall", [
    [
      "a patch that reads an unset variable",
      ofClass(withPatch("sshKeyName", { valueFrom: { variable: "owner" } })),
      "warning ClusterClass",
      /owner, which has no value/,
    ],
    [
      "the same, switched off",
      ofClass(
        withPatch("sshKeyName", { valueFrom: { variable: "owner" } }, { enabledIf: "{{ if .owner }}true{{ end }}" }),
      ),
    ],
    ["a patch with no parent in Git, where a default may supply one", orphaned],
    [
      "a patch with no parent in the stored template",
      { ...orphaned, live: orphaned.base.map((object) => patched(object, { "metadata.uid": "1" })) },
      "warning ClusterClass",
    ],
    [
      "an upgrade on a pinned image",
      ofCluster(cluster(), upgraded, withPatch("ami", { value: { id: "ami-1" } })),
      "warning Cluster spec.topology.version",
    ],
    ["an upgrade on a looked-up image", ofCluster(cluster(), upgraded)],
  ]);
});

describe("refusals", () => {
  const checked = cluster({}, { healthCheck: { enabled: true } });
  const otherKind = { "spec.infrastructure.templateRef.kind": "GCPClusterTemplate", "spec.patches": [] };
  const dropped = clusterClass({ ...workersFrom(workerClass("other")) });
  verdicts("webhook-refusal", [
    [
      "a patch that makes a template invalid",
      ofClass(withPatch("rootVolume", { value: { type: "io2" } })),
      "error ClusterClass spec.patches",
      /generated for md/,
    ],
    [
      "an even control plane",
      ofCluster(cluster(), cluster({}, {}, { controlPlane: { replicas: 2 } })),
      "error Cluster spec.topology.controlPlane.replicas",
    ],
    ["an unknown worker class", ofCluster(cluster(), cluster({}, { class: "gpu" })), "error Cluster"],
    ["a health check that nothing defines", ofCluster(cluster(), checked), "error Cluster"],
    [
      "a new Cluster at a version that is not listed",
      ofCluster([], cluster(), { "spec.kubernetesVersions": ["v1.32.0"] }),
      "error Cluster",
    ],
    ["a used worker class removed", ofClass(workersFrom(workerClass("other"))), "error ClusterClass"],
    [
      "removed with its last use",
      edit([clusterClass(), cluster()], [dropped, cluster({}, { class: "other" })], TEMPLATES),
      "warning ClusterClass",
    ],
    ["a class deleted with its Cluster", edit([clusterClass(), cluster()], [], TEMPLATES), "warning ClusterClass"],
    ["another kind of infrastructure", ofClass(otherKind), "error ClusterClass"],
    [
      "a move to a class with another kind",
      edit(cluster(), cluster({}, {}, { classRef: { name: "gcp" } }), [
        clusterClass(),
        clusterClass({ ...otherKind, "metadata.name": "gcp" }),
      ]),
      "error Cluster",
    ],
  ]);
  const short = {
    "spec.variables.1": classVariable("owner", { "x-kubernetes-validations": [{ rule: "self.size() < 5" }] }),
  };
  verdicts("schema", [
    [
      "a variable that is not defined",
      ofCluster(cluster(), cluster({ zone: "a" })),
      "error Cluster spec.topology.variables",
    ],
    ["a variable of the wrong type", ofCluster(cluster(), cluster({ owner: 1 })), "error Cluster"],
    ["a variable that breaks its rule", ofCluster(cluster(), cluster({ owner: "platform" }), short), "error Cluster"],
    ["one that keeps it", ofCluster(cluster(), cluster({ owner: "ops" }), short)],
    [
      "a new required variable",
      ofClass({ "spec.variables.1": classVariable("owner", {}, true) }),
      "error ClusterClass",
    ],
    ["the same with a default", ofClass({ "spec.variables.1": classVariable("owner", { default: "a" }, true) })],
    [
      "a default outside its enum",
      ofClass({ "spec.variables.1": classVariable("owner", { default: "a", enum: ["b"] }) }),
      "error ClusterClass",
    ],
  ]);
});
