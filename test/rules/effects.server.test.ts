// Each test asks a rule about a change, then makes the change for real and watches the controllers.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually, lacksControlPlane } from "../support/control-plane.js";
import { installCrds, smallCrd } from "../support/crds.js";
import {
  budget,
  claim,
  configMap,
  deployment,
  namespace,
  object,
  ownedBy,
  quota,
  service,
  workload,
} from "../support/shop.js";
import { ON_STAGE, startStage } from "../support/stage.js";

const web = ({ pod = {}, ...settings } = {}) =>
  deployment("web", { replicas: 2, pod: { ...ON_STAGE, ...pod }, ...settings });
const [widgets, databases] = ["Widget", "Database"].map((kind) => smallCrd("example.com/v1", kind));

// Nothing here removes a claim's protection finalizer, so a deleted claim stays marked.
const isDeleted = ({ code, metadata }) => code === 404 || metadata.deletionTimestamp !== undefined;
const untilDeleted = (scene, given) => eventually(async () => isDeleted(await scene.get(given)));
const untilRolledOut = (scene) =>
  eventually(async () => {
    const { metadata, spec, status } = await scene.get(web());
    const counts = [status.replicas, status.updatedReplicas, status.availableReplicas];
    return status.observedGeneration === metadata.generation && counts.every((count) => count === spec.replicas);
  });
const untilRefused = (scene, words) =>
  eventually(async () =>
    (await scene.get(web())).status.conditions.some(
      ({ type, message }) => type === "ReplicaFailure" && message.includes(words),
    ),
  );

describe.skipIf(lacksControlPlane()).concurrent("on a real control plane", () => {
  let stage;
  beforeAll(async () => {
    stage = await startStage();
    await installCrds(stage.plane, [widgets, databases]);
  });
  afterAll(() => stage?.stop());

  describe("prune-cascade", () => {
    test("a Namespace takes a claim that Git never held", async () => {
      const scene = await stage.scene([namespace()]);
      await scene.add(claim("data"));
      expect(await scene.merge("prune-cascade", [])).toEqual(["error"]);
      await untilDeleted(scene, claim("data"));
    });

    test("a CRD takes its instances", async () => {
      const [scene, widget] = [await stage.scene([widgets]), object("example.com/v1", "Widget", "one")];
      await scene.add(widget);
      expect(await scene.merge("prune-cascade", [])).toEqual(["error"]);
      await eventually(
        async () =>
          (
            await stage.plane.request(
              "GET",
              `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${widgets.metadata.name}`,
            )
          ).status === 404,
      );
      await installCrds(stage.plane, [widgets]);
      expect(await eventually(() => scene.list("/apis/example.com/v1", "widgets"))).toEqual([]);
    });

    test("the garbage collector takes the claim that an object owns, and no other", async () => {
      const [owner, bystander] = ["owner", "bystander"].map((name) => object("example.com/v1", "Database", name));
      const [harmful, harmless] = await Promise.all([stage.scene([owner]), stage.scene([owner, bystander])]);
      for (const scene of [harmful, harmless]) await scene.add(ownedBy(await scene.get(owner), claim("data")));
      expect(await harmless.merge("prune-cascade", [owner])).toEqual([]);
      expect(await harmful.merge("prune-cascade", [])).toEqual(["error"]);
      await untilDeleted(harmful, claim("data"));
      expect(isDeleted(await harmless.get(claim("data")))).toBe(false);
    });

    test.each([
      ["Delete", ["error"]],
      ["Retain", []],
    ])("a StatefulSet whose claims are set to %s", async (whenDeleted, predicted) => {
      const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: claim("data").spec }];
      const set = workload("StatefulSet", "db", {
        pod: ON_STAGE,
        volumeClaimTemplates,
        persistentVolumeClaimRetentionPolicy: { whenDeleted },
      });
      const scene = await stage.scene([set]);
      await eventually(async () => (await scene.get(set)).status.readyReplicas === 1);
      expect(await scene.merge("prune-cascade", [])).toEqual(predicted);
      await untilDeleted(scene, object("v1", "Pod", "db-0"));
      if (whenDeleted === "Delete") await untilDeleted(scene, claim("data-db-0"));
      else expect(isDeleted(await scene.get(claim("data-db-0")))).toBe(false);
    });
  });

  describe("selector-loses-pods", () => {
    const untilEndpoints = (scene, amount) =>
      eventually(async () => {
        const slices = await scene.list("/apis/discovery.k8s.io/v1", "endpointslices");
        return (
          slices.flatMap(({ endpoints }) => endpoints ?? []).filter(({ conditions }) => conditions.ready).length ===
          amount
        );
      });
    const release = (version) => web({ labels: { version } });

    test.each([
      ["the label that it selects", { version: "1" }, ["error"], 0],
      ["another label", { app: "web" }, [], 2],
    ])("a Service's endpoints when %s changes", async (_what, selector, predicted, endpoints) => {
      const scene = await stage.scene([release("1"), service("web", selector)]);
      await untilEndpoints(scene, 2);
      expect(await scene.merge("selector-loses-pods", [release("2"), service("web", selector)])).toEqual(predicted);
      await untilRolledOut(scene);
      await untilEndpoints(scene, endpoints);
    });

    test("a Service that matches only future pods has none until they are ready", async () => {
      const scene = await stage.scene([release("1"), service("web", { version: "1" })]);
      await untilEndpoints(scene, 2);
      scene.freeze();
      expect(await scene.merge("selector-loses-pods", [release("2"), service("web", { version: "2" })])).toEqual([
        "warning",
      ]);
      await untilEndpoints(scene, 0);
      scene.thaw();
      await untilEndpoints(scene, 2);
    });
  });

  describe("pdb-blocks-drain", () => {
    const guard = (limit, name = "web") => budget(name, { app: "web" }, limit);
    test.each([
      ["a scale-down to the minimum", 2, [guard({ minAvailable: 2 })], ["warning"], 429],
      ["a percentage that rounds up to all", 3, [guard({ minAvailable: "67%" })], ["warning"], 429],
      ["a percentage that spares one", 3, [guard({ minAvailable: "66%" })], [], 201],
      ["a second budget", 3, [guard({ minAvailable: 2 }), guard({ maxUnavailable: 2 }, "other")], ["warning"], 500],
    ])("eviction after %s", async (_what, replicas, budgets, predicted, answer) => {
      const scene = await stage.scene([web({ replicas: 3 }), guard({ minAvailable: 2 })]);
      expect(await scene.merge("pdb-blocks-drain", [web({ replicas }), ...budgets])).toEqual(predicted);
      await untilRolledOut(scene);
      await eventually(async () => {
        const { metadata, status } = await scene.get(budgets[0]);
        return status.observedGeneration === metadata.generation && status.currentHealthy === replicas;
      });
      const { name } = (await scene.list("/api/v1", "pods")).find((pod) => !isDeleted(pod)).metadata;
      const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name } };
      expect((await scene.post(`pods/${name}/eviction`, eviction)).status).toBe(answer);
    });
  });

  describe("quota-headroom", () => {
    const sized = (image, settings = {}) =>
      web({ container: { image, resources: { requests: { cpu: "500m" } } }, ...settings });
    const cpu = (hard) => quota({ "requests.cpu": hard });
    const metered = async (hard, settings) => {
      const scene = await stage.scene([sized("app:1", settings), cpu(hard)]);
      await eventually(async () => (await scene.get(cpu(hard))).status.used["requests.cpu"] === "1");
      return scene;
    };

    test.each([
      ["no room to surge", "1400m", {}, ["error"], false],
      ["room for one more pod", "1500m", {}, [], true],
      ["no room, but a pod to spare", "1", { strategy: { rollingUpdate: { maxUnavailable: 1 } } }, ["warning"], true],
    ])("a rollout with %s", async (_what, hard, settings, predicted, finishes) => {
      const scene = await metered(hard, settings);
      expect(await scene.merge("quota-headroom", [sized("app:2", settings), cpu(hard)])).toEqual(predicted);
      await (finishes ? untilRolledOut(scene) : untilRefused(scene, "exceeded quota"));
    });

    test("a quota lowered below usage refuses a replacement pod", async () => {
      const scene = await metered("4");
      expect(await scene.merge("quota-headroom", [sized("app:1"), cpu("50m")])).toEqual(["error"]);
      await eventually(async () => (await scene.get(cpu("50m"))).status.hard["requests.cpu"] === "50m");
      const [{ metadata }] = await scene.list("/api/v1", "pods");
      await stage.plane.request("DELETE", `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`);
      await untilRefused(scene, "exceeded quota");
    });
  });

  describe("dangling-reference", () => {
    test.each([
      ["its service account", configMap("spare"), ["error"]],
      ["something unused", object("v1", "ServiceAccount", "robot"), []],
    ])("new pods of a workload that loses %s", async (_what, kept, predicted) => {
      const user = (replicas) => web({ replicas, pod: { serviceAccountName: "robot" } });
      const scene = await stage.scene([object("v1", "ServiceAccount", "robot"), configMap("spare"), user(1)]);
      expect(await scene.merge("dangling-reference", [kept, user(1)])).toEqual(predicted);
      await scene.add(user(2));
      await (predicted.length > 0 ? untilRefused(scene, 'serviceaccount "robot" not found') : untilRolledOut(scene));
    });
  });
});
