import { describe, expect, test } from "vitest";
import { withValue } from "../../src/base/with-value.js";
import { argoApplication, fluxKustomization } from "../support/appliers.js";
import { findingsOf } from "../support/lint-states.js";
import { managedBy } from "../support/managers.js";

const RULE = "field-ownership";
const severities = async (states) => (await findingsOf(RULE, states)).map(({ severity }) => severity);
const settings = (mode, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "settings", namespace: "shop", ...metadata },
  data: { mode },
});
const namespace = (metadata = {}) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop", ...metadata } });

describe("two declarations", () => {
  const OTHER = settings("x", { name: "other" });
  const wave = (number) => namespace({ annotations: { "argocd.argoproj.io/sync-wave": number } });
  const onlyCreated = { annotations: { "kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent" } };
  const appliers = { "clusters/prod/apps.yaml": ["a", "b"].map((name) => fluxKustomization(name, `./${name}`)) };
  const underFlux = (a, b) => ({ ...appliers, "a/objects.yaml": a, "b/objects.yaml": b });

  test.each([
    ["that differ", settings("a"), settings("b"), ["warning"]],
    ["that are equal", settings("a"), settings("a"), ["warning"]],
    ["of an equal Namespace", namespace(), namespace(), []],
    ["of a Namespace in two waves", wave("1"), wave("2"), []],
    ["of a Namespace with other labels", namespace(), namespace({ labels: { a: "b" } }), ["warning"]],
    ["of which one only creates", settings("a"), settings("b", onlyCreated), []],
  ])("by two appliers, %s", async (_, a, b, expected) => {
    expect(await severities({ base: underFlux(a, OTHER), head: underFlux(a, [OTHER, b]) })).toEqual(expected);
  });

  test("a move from one applier to another is none", async () => {
    const [a, b] = [namespace(), OTHER];
    expect(
      await severities({ base: underFlux([a, settings("a")], b), head: underFlux(a, [b, settings("a")]) }),
    ).toEqual([]);
  });

  test.each([
    ["a copy that differs", ["a"], ["a", "b"], ["warning"]],
    ["an equal copy", ["a"], ["a", "a"], ["info"]],
    ["copies that part", ["a", "a"], ["b", "a"], ["warning"]],
    ["copies that differed already", ["a", "b"], ["a", "c"], []],
    ["a copy that goes", ["a", "b"], ["a"], []],
  ])("in plain files: %s", async (_, was, is, expected) => {
    const [base, head] = [was, is].map((modes) =>
      Object.fromEntries(modes.map((mode, i) => [`${i}.yaml`, settings(mode)])),
    );
    expect(await severities({ base, head })).toEqual(expected);
  });

  test("in one file, under --all", async () => {
    const objects = [settings("a"), settings("b")];
    expect(await findingsOf(RULE, { base: objects, head: objects, all: true })).toMatchObject([
      { path: "data.mode", message: expect.stringContaining("twice") },
    ]);
  });

  test.each([
    ["elsewhere", ["warning"]],
    ["b", []],
  ])("a new object that the live Kustomization %s applies", async (name, expected) => {
    const live = [settings("a", { labels: { "kustomize.toolkit.fluxcd.io/name": name } })];
    const [base, head] = [[OTHER], [OTHER, settings("b")]].map((objects) => underFlux(namespace(), objects));
    expect(await severities({ base, head, live })).toEqual(expected);
  });
});

describe("a field that the manifest hands to a controller", () => {
  const INJECTED = { "cert-manager.io/inject-ca-from": "shop/webhook" };
  const webhooks = (caBundle, annotations) => ({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name: "shop", annotations },
    webhooks: ["a", "b"].map((name) => ({ name, clientConfig: { caBundle } })),
  });
  const role = (rules) => ({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "shop" },
    aggregationRule: { clusterRoleSelectors: [] },
    rules,
  });

  test.each([
    ["a bundle is added", webhooks(undefined, INJECTED), webhooks("Cg==", INJECTED), ["warning"]],
    ["the injector is added", webhooks("Cg=="), webhooks("Cg==", INJECTED), ["warning"]],
    ["the injector replaces the bundle", webhooks("Cg=="), webhooks(undefined, INJECTED), []],
    ["the bundle replaces the injector", webhooks(undefined, INJECTED), webhooks("Cg=="), []],
    ["both stand", webhooks("Cg==", INJECTED), webhooks("Cg==", { ...INJECTED, a: "b" }), []],
    ["an aggregated role gets rules", role([]), role([{ verbs: ["get"] }]), ["warning"]],
    ["it gets an empty list", role(undefined), role([]), []],
  ])("%s", async (_, base, head, expected) => {
    expect(await severities({ base: [base], head: [head] })).toEqual(expected);
  });

  test("Argo CD is told to ignore it", async () => {
    const rule = { group: "admissionregistration.k8s.io", kind: "ValidatingWebhookConfiguration" };
    const run = (jqPathExpressions) => {
      const application = argoApplication("shop", "shop", { ignoreDifferences: [{ ...rule, jqPathExpressions }] });
      const [base, head] = [undefined, "Cg=="].map((bundle) => ({
        "apps/shop.yaml": application,
        "shop/hooks.yaml": webhooks(bundle, INJECTED),
      }));
      return severities({ base, head });
    };
    expect(await run([".webhooks[]?.clientConfig.caBundle"])).toEqual([]);
    expect(await run([".webhooks[]?.timeoutSeconds"])).toEqual(["warning"]);
  });
});

describe("a field that another manager owns", () => {
  const MODE = { "f:data": { "f:mode": {} } };
  const FLUX = managedBy("kustomize-controller", { "f:data": { "f:other": {} } }, "Apply");
  const live = (mode, ...managedFields) => [settings(mode, { managedFields })];
  const [operator, edited] = ["operator", "kubectl-edit"].map((name) => live("c", FLUX, managedBy(name, MODE)));

  test.each([
    ["has been overwritten before", settings("a"), settings("b"), operator, "has replaced"],
    ["is declared for the first time", settings(undefined), settings("b"), operator, "only once"],
    [
      "is in an object that is new to Git",
      undefined,
      settings("b"),
      live("c", managedBy("operator", MODE, "Apply")),
      "only once",
    ],
    ["gets the manager's value", settings("a"), settings("c"), operator, undefined],
    ["is removed", settings("a"), settings(undefined), operator, undefined],
    ["is left alone", settings("a"), settings("a", { labels: { a: "b" } }), operator, undefined],
    ["was edited by hand", settings("a"), settings("b"), edited, undefined],
    [
      "belongs to an applier with a name of its own",
      settings("a"),
      settings("b"),
      live("a", managedBy("ci", MODE)),
      undefined,
    ],
    ["gets a variable", settings("a"), settings("${MODE}"), operator, undefined],
  ])("%s", async (_, base, head, state, words) => {
    const expected = words ? [{ severity: "warning", path: "data.mode", message: expect.stringContaining(words) }] : [];
    expect(await findingsOf(RULE, { base: base ? [base] : [], head: [head], live: state })).toMatchObject(expected);
  });

  test("stands, under --all", async () => {
    expect(await severities({ base: [settings("a")], head: [settings("a")], live: operator, all: true })).toEqual([
      "warning",
    ]);
  });

  test("lies in a keyed list, and is not replicas", async () => {
    const web = (replicas, ...containers) => ({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "web", namespace: "shop" },
      spec: { replicas, template: { spec: { containers } } },
    });
    const app = (image) => ({ name: "app", image });
    const containers = { "f:containers": { 'k:{"name":"app"}': { "f:image": {} } } };
    const owned = { "f:spec": { "f:replicas": {}, "f:template": { "f:spec": containers } } };
    const stored = withValue(web(7, { name: "proxy" }, app("c")), "metadata.managedFields", [
      FLUX,
      managedBy("updater", owned),
    ]);
    const findings = await findingsOf(RULE, { base: [web(1, app("a"))], head: [web(2, app("b"))], live: [stored] });
    expect(findings).toMatchObject([{ path: "spec.template.spec.containers[0].image", evidence: [{ value: "c" }] }]);
    expect(findings[0].message).not.toContain("replicas");
  });
});
