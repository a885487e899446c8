import { describe, expect, test } from "vitest";
import { AUTOSCALER_MAX_SIZE, AUTOSCALER_MIN_SIZE, REPLICAS_MANAGED_BY } from "../../src/kube/operators/cluster-api.js";
import { argoApplication, fluxKustomization } from "../support/appliers.js";
import { findingsOf } from "../support/lint-states.js";
import { snapshotOf } from "../support/snapshot.js";

const RULE = "replicas-ownership";
const object = (type, spec, annotations = undefined) => {
  const [apiVersion, kind] = type.split(" ");
  return { apiVersion, kind, metadata: { name: "web", namespace: "shop", annotations }, spec };
};
const web = (replicas, spec = {}, annotations = undefined) =>
  object("apps/v1 Deployment", { replicas, ...spec }, annotations);
const target = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
const hpa = (spec = {}) =>
  object("autoscaling/v2 HorizontalPodAutoscaler", { scaleTargetRef: target, maxReplicas: 9, ...spec });
const keda = (annotations = undefined) =>
  object("keda.sh/v1alpha1 ScaledObject", { scaleTargetRef: { name: "web" } }, annotations);
const group = (kind, replicas, annotations) => object(`cluster.x-k8s.io/v1beta2 ${kind}`, { replicas }, annotations);
const BOUNDS = { [AUTOSCALER_MIN_SIZE]: "1", [AUTOSCALER_MAX_SIZE]: "9" };
const MANAGED = { [REPLICAS_MANAGED_BY]: "external-autoscaler" };
const REPLACE = { "argocd.argoproj.io/sync-options": "Replace=true" };

const found = async (states) =>
  (await findingsOf(RULE, states)).map(({ severity, object }) => `${severity} ${object.kind}`);

describe("a pinned count", () => {
  const [ON_WEB, ON_HPA] = [["warning Deployment"], ["warning HorizontalPodAutoscaler"]];
  const elsewhere = hpa({ scaleTargetRef: { ...target, name: "api" } });
  const custom = hpa({ scaleTargetRef: { apiVersion: "example.com/v1", kind: "Farm", name: "web" } });

  test.each([
    ["is added", [web(), hpa()], [web(3), hpa()], ON_WEB],
    ["is changed", [web(2), keda()], [web(3), keda()], ON_WEB],
    ["is a variable", [web(), hpa()], [web("${COUNT}"), hpa()], ON_WEB],
    ["comes with its autoscaler", [], [web(3), hpa()], ON_WEB],
    ["gets an autoscaler", [web(3)], [web(3), hpa()], ON_HPA],
    ["gets one, beside another edit", [web(3)], [web(3, {}, { a: "b" }), hpa()], ON_HPA],
    ["becomes a target", [web(3), elsewhere], [web(3), hpa()], ON_HPA],
    ["gets a ScaledObject", [web(3)], [web(3), keda()], ["warning ScaledObject"]],
    ["is implied by Replace", [web(undefined, {}, REPLACE)], [web(undefined, {}, REPLACE), hpa()], ON_HPA],
    ["is in a custom kind", [custom], [object("example.com/v1 Farm", { replicas: 2 }), custom], ["warning Farm"]],
    ["stands", [web(3), hpa()], [web(3, { paused: true }), hpa({ maxReplicas: 8 })], []],
    ["replaces the autoscaler", [web(), hpa()], [web(3)], []],
    ["is all that the bounds allow", [web(9)], [web(9), hpa({ minReplicas: 9 })], []],
    ["is under a paused ScaledObject", [], [web(3), keda({ "autoscaling.keda.sh/paused": "true" })], []],
    ["is only created", [], [web(3, {}, { "kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent" }), hpa()], []],
  ])("%s", async (_, base, head, expected) => {
    expect(await found({ base, head })).toEqual(expected);
  });

  test("stands, under --all", async () => {
    expect(await found({ base: [web(3), hpa()], head: [web(3), hpa()], all: true })).toEqual(ON_WEB);
  });

  test("stands harmlessly on a pool with an external autoscaler", async () => {
    const pool = [group("MachinePool", 3, MANAGED)];
    expect(await found({ base: pool, head: pool, all: true })).toEqual([]);
  });

  test.each([
    [7, ON_WEB],
    [3, []],
  ])("comes with another edit, while a live autoscaler holds %i", async (replicas, expected) => {
    expect(await found({ base: [web(3)], head: [web(3, { paused: true })], live: [web(replicas), hpa()] })).toEqual(
      expected,
    );
  });

  const ignoring = (rule, ...syncOptions) =>
    argoApplication("shop", "shop", {
      ignoreDifferences: [{ group: "apps", kind: "Deployment", ...rule }],
      syncPolicy: { syncOptions },
    });
  const POINTER = { jsonPointers: ["/spec/replicas"] };
  test.each([
    ["hidden from Argo CD's diff", ignoring(POINTER), ON_HPA],
    ["respected by Argo CD", ignoring(POINTER, "RespectIgnoreDifferences=true"), []],
    [
      "left to a manager",
      ignoring({ managedFieldsManagers: ["kube-controller-manager"] }, "RespectIgnoreDifferences=true"),
      [],
    ],
    ["applied by Flux", fluxKustomization("shop", "./shop"), ON_HPA],
    ["ignored by Flux", fluxKustomization("shop", "./shop", { ignore: [{ paths: ["/spec/replicas"] }] }), []],
  ])("is %s", async (_, applier, expected) => {
    const [base, head] = [[web(3)], [web(3), hpa()]].map((objects) => ({
      "clusters/prod/shop.yaml": applier,
      "shop/web.yaml": objects,
    }));
    expect(await found({ base, head })).toEqual(expected);
  });
});

describe("a removed count", () => {
  test.each([
    ["under an autoscaler", [web(4), hpa()], [web(), hpa()], "unless it is applied server-side"],
    ["as the autoscaler comes", [web(4)], [web(), hpa()], "from 4 to 1"],
    ["with no autoscaler", [web(4)], [web()], "from 4 to 1"],
    ["of 1 that may have grown", [web(1), hpa()], [web(), hpa()], "fall to 1"],
    ["of 1 as the autoscaler comes", [web(1)], [web(), hpa()], undefined],
    ["of 1", [web(1)], [web()], undefined],
  ])("%s", async (_, base, head, words) => {
    const expected = words ? [{ severity: "warning", message: expect.stringContaining(words) }] : [];
    expect(await findingsOf(RULE, { base, head })).toMatchObject(expected);
  });

  test("names the flag that a dump lacks", async () => {
    const [{ message }] = await findingsOf(RULE, { base: [web(4)], head: [web()], live: [web(7), hpa()] });
    expect(message).toMatch(/from 7 to 1.*--show-managed-fields/);
  });

  test("is nothing to an object that does not exist yet", async () => {
    expect(await found({ base: [web(4)], head: [web()], live: snapshotOf([]) })).toEqual([]);
  });
});

test.each([
  ["gets bounds", "MachineDeployment", [3], [3, BOUNDS], "warning"],
  ["is resized within bounds", "MachineSet", [3, BOUNDS], [4, BOUNDS], "warning"],
  ["is handed to an external autoscaler", "MachinePool", [3], [3, MANAGED], "warning"],
  ["is seeded", "MachinePool", undefined, [3, MANAGED], "info"],
  ["loses its count", "MachineDeployment", [3], [], "warning"],
  ["trades its count for bounds", "MachineDeployment", [3], [undefined, BOUNDS], undefined],
  ["loses a count that is managed", "MachinePool", [3, MANAGED], [undefined, MANAGED], undefined],
  ["is taken back", "MachinePool", [0, MANAGED], [3, { [REPLICAS_MANAGED_BY]: "false" }], undefined],
  ["gets other bounds", "MachineDeployment", [3, BOUNDS], [3, { ...BOUNDS, [AUTOSCALER_MAX_SIZE]: "8" }], undefined],
])("a node group %s", async (_, kind, was, is, severity) => {
  const [base, head] = [was, is].map((state) => (state ? [group(kind, ...state)] : []));
  expect(await found({ base, head })).toEqual(severity ? [`${severity} ${kind}`] : []);
});
