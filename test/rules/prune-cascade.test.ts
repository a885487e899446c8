import { describe, expect, test } from "vitest";
import { smallCrd } from "../support/crds.js";
import { lintStates } from "../support/lint-states.js";
import {
  claim,
  clusterWide,
  configMap,
  deployment,
  helmRelease,
  kustomization,
  namespace,
  object,
  ownedBy,
  service,
  withMetadata,
  workload,
} from "../support/shop.js";
import { snapshotOf } from "../support/snapshot.js";
import { verdictTable } from "../support/verdict-table.js";

const table = (rows) => verdictTable("prune-cascade", rows);
const annotated = (given, annotations) => withMetadata(given, { annotations });
const volume = (policy) =>
  clusterWide("v1", "PersistentVolume", "pv-1", { spec: { persistentVolumeReclaimPolicy: policy } });
const storageClass = (reclaimPolicy) =>
  clusterWide("storage.k8s.io/v1", "StorageClass", "disk", { provisioner: "a.example", reclaimPolicy });
const [data, bound] = [
  claim("data", { storageClassName: "disk" }),
  claim("data", { storageClassName: "disk", volumeName: "pv-1" }),
];
const database = (whenDeleted) =>
  workload("StatefulSet", "db", {
    persistentVolumeClaimRetentionPolicy: { whenDeleted },
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: data.spec }],
  });
const web = deployment("web");

describe("stored data", () => {
  const [error, warning, info] = ["error", "warning", "info"].map((severity) => [
    `${severity} PersistentVolumeClaim data`,
  ]);
  const operand = object("db.example.com/v1", "Database", "db");
  table([
    ["a claim of an unknown class", { base: [data] }, error, "pruning is assumed", "taken to be Delete"],
    ["a class that deletes", { kept: [storageClass(undefined)], base: [data] }, error],
    ["a class that retains", { kept: [storageClass("Retain")], base: [data] }, info],
    [
      "a default class that retains",
      {
        kept: [annotated(storageClass("Retain"), { "storageclass.kubernetes.io/is-default-class": "true" })],
        base: [claim("data")],
      },
      info,
    ],
    [
      "the volume retains, whatever its class",
      { base: [data], live: [bound, volume("Retain"), storageClass("Delete")] },
      info,
    ],
    [
      "the volume deletes, whatever its class",
      { base: [data], live: [bound, volume("Delete"), storageClass("Retain")] },
      error,
    ],
    ["a static volume that is not in sight", { base: [bound] }, warning],
    ["a claim that is already gone", { base: [data], live: snapshotOf([]) }, []],
    ["a renamed claim", { base: [data], head: [claim("files")] }, error],
    ["Flux's opt-out", { base: [annotated(data, { "kustomize.toolkit.fluxcd.io/prune": "disabled" })] }, []],
    ["Argo CD's opt-out", { base: [annotated(data, { "argocd.argoproj.io/sync-options": "Prune=false" })] }, []],
    ["Helm's opt-out", { base: [annotated(data, { "helm.sh/resource-policy": "keep" })] }, []],
    [
      "a prune that waits for a person",
      { base: [annotated(data, { "argocd.argoproj.io/sync-options": "Prune=confirm" })] },
      warning,
    ],
    ["a volume that deletes", { base: [volume("Delete")] }, ["error PersistentVolume pv-1"]],
    ["a volume that retains", { base: [volume(undefined)] }, []],
    ["a StatefulSet keeps its claims", { base: [database(undefined)], live: [claim("data-db-0")] }, []],
    [
      "a StatefulSet deletes its claims",
      { base: [database("Delete")], live: [claim("data-db-0"), claim("data-dbx-0")] },
      ["error StatefulSet db"],
      "with it go 1 object",
    ],
    ["the same from Git alone", { base: [database("Delete")] }, ["error StatefulSet db"]],
    ["a PostgreSQL cluster", { base: [object("postgresql.cnpg.io/v1", "Cluster", "db")] }, ["error Cluster db"]],
    [
      "an operator's claim, two owners down",
      { base: [operand], live: [ownedBy(operand, database("Delete")), claim("data-db-0")] },
      ["error Database db"],
      "data-db-0",
    ],
    ["an operator's stateless workload", { base: [operand], live: [ownedBy(operand, web)] }, []],
  ]);
});

describe("a Namespace", () => {
  const [error, warning] = ["error", "warning"].map((severity) => [`${severity} Namespace shop`]);
  table([
    [
      "with a claim that Git never held",
      { base: [namespace()], live: [data] },
      error,
      "PersistentVolumeClaim shop/data",
    ],
    ["with its claim, as one finding", { base: [namespace(), data, web] }, error],
    [
      "with a claim that opts out in vain",
      { base: [namespace(), annotated(data, { "helm.sh/resource-policy": "keep" })] },
      error,
    ],
    ["with a StatefulSet's claims", { base: [namespace(), database(undefined)] }, error],
    ["with a workload that Git still declares", { kept: [web], base: [namespace()] }, error, "still declares"],
    [
      "with a stateless application",
      { base: [namespace(), web, service("web", { app: "web" })] },
      warning,
      "Deployment shop/web",
    ],
    ["with unknown contents", { base: [namespace()] }, warning],
    ["that is empty", { base: [namespace()], live: snapshotOf([namespace(), configMap("kube-root-ca.crt")]) }, []],
  ]);
});

describe("a CRD", () => {
  const [crd, other] = ["Widget", "Gadget"].map((kind) => smallCrd("example.com/v1", kind));
  const widget = object("example.com/v1", "Widget", "one");
  const [error, warning] = ["error", "warning"].map((severity) => [
    `${severity} CustomResourceDefinition widgets.example.com`,
  ]);
  table([
    ["with a live instance", { base: [crd], live: [widget] }, error, "Widget shop/one"],
    ["with an instance that Git still declares", { kept: [widget], base: [crd] }, error],
    ["with unknown instances", { base: [crd, widget] }, warning],
    ["with none", { base: [crd], live: snapshotOf([crd]) }, []],
    [
      "with only the instances that go too",
      { base: [crd, widget], live: snapshotOf([crd, widget]) },
      ["info CustomResourceDefinition widgets.example.com"],
    ],
    ["with a sibling that has an instance", { base: [other, crd], live: [widget] }, error, "gadgets.example.com"],
    ["with its siblings, as one finding", { base: [crd, other] }, warning, "gadgets.example.com"],
  ]);
});

describe("clusters and pools", () => {
  const capi = (kind, name, spec = {}) =>
    object("cluster.x-k8s.io/v1beta2", kind, name, { spec: { clusterName: "prod", ...spec } });
  const [cluster, pool] = [
    object("cluster.x-k8s.io/v1beta2", "Cluster", "prod"),
    capi("MachineDeployment", "workers", { replicas: 3 }),
  ];
  const set = ownedBy(pool, capi("MachineSet", "workers-1"));
  const machines = ["a", "b"].map((name) => ownedBy(set, capi("Machine", `workers-1-${name}`)));
  const template = object("infrastructure.cluster.x-k8s.io/v1beta2", "AWSMachineTemplate", "large");
  const nodePool = clusterWide("karpenter.sh/v1", "NodePool", "general");
  const nodeClaim = ownedBy(nodePool, clusterWide("karpenter.sh/v1", "NodeClaim", "general-x"));
  table([
    [
      "a Cluster with its pool and templates",
      { base: [cluster, pool, template], live: [set, ...machines] },
      ["error Cluster prod"],
      "2 Machines",
      "AWSMachineTemplate shop/large until",
    ],
    [
      "a pool's live Machines",
      { base: [pool], live: [set, ...machines] },
      ["warning MachineDeployment workers"],
      "2 nodes",
      "workers-1-b",
    ],
    ["a pool from Git alone", { base: [pool] }, ["warning MachineDeployment workers"], "3 nodes"],
    ["a pool at zero", { base: [capi("MachinePool", "workers", { replicas: 0 })] }, []],
    ["a NodePool's nodes", { base: [nodePool], live: [nodeClaim] }, ["warning NodePool general"], "general-x"],
    ["a NodePool from Git alone", { base: [nodePool] }, ["warning NodePool general"]],
    ["an empty NodePool", { base: [nodePool], live: snapshotOf([nodePool]) }, []],
  ]);
});

describe("Flux", () => {
  const apps = (spec, ...objects) => ({
    "clusters/prod/keep.yaml": configMap("keep"),
    ...(spec && { "clusters/prod/apps.yaml": kustomization("apps", spec) }),
    "apps/all.yaml": objects,
  });
  const removed = (spec, ...objects) => ({
    base: apps(spec, ...objects),
    head: { "clusters/prod/keep.yaml": configMap("keep") },
  });
  const remote = kustomization("remote", { sourceRef: { kind: "OCIRepository", name: "vendor" } });
  const inventory = (...ids) => ({ ...remote, status: { inventory: { entries: ids.map((id) => ({ id, v: "v1" })) } } });
  const labels = { "helm.toolkit.fluxcd.io/name": "db", "helm.toolkit.fluxcd.io/namespace": "shop" };
  table([
    ["a Kustomization with a claim", removed({}, web, data), ["error Kustomization apps"], "shop/data"],
    ["a stateless one", removed({}, web), ["warning Kustomization apps"]],
    ["one with only configuration", removed({}, configMap("settings")), ["info Kustomization apps"]],
    ["one that does not prune", removed({ prune: false }, web, data), []],
    ["one that orphans", removed({ deletionPolicy: "Orphan" }, web, data), []],
    [
      "one whose claim opts out",
      removed({}, web, annotated(data, { "kustomize.toolkit.fluxcd.io/prune": "disabled" })),
      ["warning Kustomization apps"],
    ],
    ["one that holds its own Namespace", removed({}, namespace(), data), ["error Kustomization apps"]],
    [
      "a claim under pruning",
      { base: apps({}, web, data), head: apps({}, web) },
      ["error PersistentVolumeClaim data"],
      "acknowledge",
    ],
    ["a claim with pruning off", { base: apps({ prune: false }, web, data), head: apps({ prune: false }, web) }, []],
    ["a Kustomization of another source", { base: [remote] }, ["warning Kustomization remote"]],
    [
      "its live inventory holds a claim",
      {
        base: [remote],
        live: [inventory("shop_data__PersistentVolumeClaim", "_a__b_rbac.authorization.k8s.io_ClusterRole")],
      },
      ["error Kustomization remote"],
      "ClusterRole a:b",
    ],
    ["its live inventory is empty", { base: [remote], live: [inventory()] }, []],
    ["a remote chart", { base: [helmRelease("db")] }, ["warning HelmRelease db"]],
    [
      "a remote chart's live claim",
      { base: [helmRelease("db")], live: [withMetadata(data, { labels })] },
      ["error HelmRelease db"],
    ],
    ["a suspended HelmRelease", { base: [helmRelease("db", { suspend: true })] }, []],
  ]);
});

describe("Argo CD", () => {
  const spec = {
    project: "default",
    source: { repoURL: "https://git.example/fleet.git", path: "apps" },
    destination: { server: "https://kubernetes.default.svc", namespace: "shop" },
    syncPolicy: { automated: { prune: true } },
  };
  const application = (finalizers) =>
    object("argoproj.io/v1alpha1", "Application", "shop", { metadata: { namespace: "argocd", finalizers }, spec });
  const FINALIZERS = ["resources-finalizer.argocd.argoproj.io"];
  const removed = (owner, ...objects) => ({ base: { "argo/app.yaml": owner, "apps/all.yaml": objects }, head: {} });
  const set = (syncPolicy) =>
    object("argoproj.io/v1alpha1", "ApplicationSet", "fleet", {
      metadata: { namespace: "argocd" },
      spec: {
        syncPolicy,
        generators: [{ clusters: {} }],
        template: { metadata: { name: "{{name}}" }, spec: { ...spec, source: { ...spec.source, path: "{{name}}" } } },
      },
    });
  const REMOTE = { repoURL: "https://charts.example", chart: "{{name}}", targetRevision: "1.0.0" };
  const listed = (source, ...names) => {
    const generators = [{ list: { elements: names.map((name) => ({ name })) } }];
    const template = { metadata: { name: "{{name}}" }, spec: { ...spec, source, syncPolicy: undefined } };
    return { ...set(undefined), spec: { generators, template } };
  };
  const local = (...names) => ({
    "argo/set.yaml": listed({ ...spec.source, path: "{{name}}" }, ...names),
    "blog/all.yaml": web,
    ...(names.includes("apps") && { "apps/all.yaml": data }),
  });
  const generated = {
    ...ownedBy(set(undefined), application(FINALIZERS)),
    status: { resources: [{ kind: "PersistentVolumeClaim", namespace: "shop", name: "data" }] },
  };
  table([
    ["an Application with a finalizer", removed(application(FINALIZERS), web, data), ["error Application shop"]],
    ["one without", removed(application(undefined), web, data), []],
    [
      "Prune=false does not outlive it",
      removed(application(FINALIZERS), annotated(data, { "argocd.argoproj.io/sync-options": "Prune=false" })),
      ["error Application shop"],
    ],
    [
      "Delete=false does",
      removed(application(FINALIZERS), annotated(data, { "argocd.argoproj.io/sync-options": "Delete=false" })),
      [],
    ],
    [
      "an ApplicationSet with a cluster generator",
      { base: [set(undefined)] },
      ["warning ApplicationSet fleet"],
      "pruning is assumed",
    ],
    [
      "its live Applications hold a claim",
      { base: [set(undefined)], live: [generated] },
      ["error ApplicationSet fleet"],
      "Application argocd/shop",
    ],
    [
      "a remote element leaves its list",
      { base: [listed(REMOTE, "apps", "blog")], head: [listed(REMOTE, "blog")] },
      ["warning ApplicationSet fleet"],
      "stop generating apps",
    ],
    ["a remote element joins its list", { base: [listed(REMOTE, "blog")], head: [listed(REMOTE, "apps", "blog")] }, []],
    [
      "an element with a claim leaves its list",
      { base: local("apps", "blog"), head: local("blog") },
      ["error PersistentVolumeClaim data"],
    ],
    ["one that preserves resources", { base: [set({ preserveResourcesOnDeletion: true })] }, []],
  ]);
});

describe("everyday removals and mass removals", () => {
  const many = (amount, prefix = "c") => Array.from({ length: amount }, (_, index) => configMap(`${prefix}${index}`));
  table([
    ["a lone Deployment and its Service", { base: [web, service("web", { app: "web" }), configMap("settings")] }, []],
    [
      "most of a target",
      { kept: many(2, "k"), base: many(9) },
      ["warning ConfigMap c0"],
      "9 of the target's 11 objects",
    ],
    ["half of a target", { kept: many(9, "k"), base: many(9) }, []],
    ["renames", { base: many(9), head: many(9, "r") }, []],
    ["what a Namespace accounts for", { base: [namespace(), ...many(9)] }, ["warning Namespace shop"]],
  ]);
});

test.each([
  [data, "shop/data"],
  [namespace(), "shop"],
])("an acknowledge entry lets the deletion through: %#", async (given, name) => {
  const configuration = { acknowledge: [{ rule: "prune-cascade", object: `${given.kind}/${name}`, reason: "moved" }] };
  const report = await lintStates({ base: [given], head: { ".lint-manifests.yaml": configuration } });
  expect(report.findings).toEqual([]);
  expect(report.suppressed).toMatchObject([{ rule: "prune-cascade", suppression: { by: "acknowledge" } }]);
});
