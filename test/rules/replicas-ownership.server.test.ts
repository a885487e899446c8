// Each change is predicted from the live objects, then made. No metrics exist here, so a scale request plays the HPA.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacksControlPlane, startControlPlane } from "../support/control-plane.js";
import { findingsOf } from "../support/lint-states.js";

const web = (namespace, replicas, image = "web:1") => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web", namespace },
  spec: {
    replicas,
    selector: { matchLabels: { app: "web" } },
    template: { metadata: { labels: { app: "web" } }, spec: { containers: [{ name: "app", image }] } },
  },
});
const hpa = (namespace) => ({
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name: "web", namespace },
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 9 },
});
const urlOf = (namespace) => `/apis/apps/v1/namespaces/${namespace}/deployments/web`;

describe.skipIf(lacksControlPlane())("replicas-ownership against a real API server", () => {
  let plane;
  beforeAll(async () => {
    plane = await startControlPlane();
  });
  afterAll(() => plane?.stop());

  const APPLY = {
    "server-side": (objects) => plane.apply(objects),
    "client-side": (objects) => plane.kubectl(["apply", "--validate=false", "--filename=-"], objects),
  };
  const scaleTo7 = (namespace) =>
    plane.request(
      "PATCH",
      `${urlOf(namespace)}/scale?fieldManager=kube-controller-manager`,
      { spec: { replicas: 7 } },
      "application/merge-patch+json",
    );
  const STEPS = {
    nothing: () => undefined,
    scaling: scaleTo7,
    sharing: (namespace) => plane.apply([{ ...web(namespace), spec: { replicas: 4 } }], "handover", "--validate=false"),
    forgetting: async (namespace) => {
      await scaleTo7(namespace);
      await plane.kubectl(["apply", "set-last-applied", "--filename=-"], [web(namespace)]);
    },
  };

  test.concurrent.for([
    ["server-side", 4, undefined, "nothing", 4, 1],
    ["server-side", 4, undefined, "scaling", 7, 7],
    ["server-side", 4, undefined, "sharing", 4, 4],
    ["server-side", 4, 4, "scaling", 7, 4],
    ["server-side", undefined, 3, "scaling", 7, 3],
    ["server-side", undefined, undefined, "scaling", 7, 7],
    ["client-side", 4, undefined, "nothing", 4, 1],
    ["client-side", 4, undefined, "scaling", 7, 1],
    ["client-side", 4, undefined, "forgetting", 7, 7],
    ["client-side", 4, 4, "scaling", 7, 4],
    ["client-side", undefined, undefined, "scaling", 7, 7],
  ])("%s, replicas %s to %s after %s: %i becomes %i", async ([mode, was, is, step, before, after]) => {
    const namespace = [mode, was ?? "none", is ?? "none", step].join("-");
    await plane.request("POST", "/api/v1/namespaces", { metadata: { name: namespace } });
    const [base, head] = [web(namespace, was), web(namespace, is, "web:2")].map((object) => [object, hpa(namespace)]);
    await APPLY[mode](base);
    await STEPS[step](namespace);
    const read = async () => (await plane.request("GET", urlOf(namespace))).body;
    const live = await read();
    expect(live.spec.replicas).toBe(before);

    const findings = await findingsOf("replicas-ownership", { base, head, live: [live] });
    await APPLY[mode](head);

    expect((await read()).spec.replicas).toBe(after);
    const predicted = { severity: "warning", message: expect.stringContaining(`from ${before} to ${after} replica`) };
    expect(findings).toMatchObject(before === after ? [] : [predicted]);
  });
});
