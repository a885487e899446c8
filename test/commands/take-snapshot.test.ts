import { expect, test } from "vitest";
import { takeSnapshot } from "../../src/commands/take-snapshot.js";
import { configMap, faultyCluster } from "../live/support.js";
import { temporaryFolder } from "../support/files.js";
import { createRepository } from "../support/repository.js";

const cwd = temporaryFolder();

test("records a kind at the versions that work, when a conversion webhook is down", async () => {
  const resources = [{ name: "widgets", kind: "Widget", namespaced: true, verbs: ["get", "list"] }];
  const versions = [{ groupVersion: "example.com/v1" }, { groupVersion: "example.com/v1beta1" }];
  const answers = {
    "/apis": { body: { groups: [{ name: "example.com", versions }] } },
    "/apis/example.com/v1": { body: { resources } },
    "/apis/example.com/v1beta1": { body: { resources } },
    "/apis/example.com/v1/widgets": { body: { items: [{ metadata: { name: "one", namespace: "default" } }] } },
    "/apis/example.com/v1beta1/widgets": { status: 500, headers: { "retry-after": "0" } },
  };
  const { options } = await faultyCluster(({ path }) => answers[path]);
  const { snapshot, warnings } = await takeSnapshot({ ...options, cwd }, { kind: ["widget"] });
  expect(Object.keys(snapshot.kinds["Widget.example.com"].objects)).toEqual(["example.com/v1"]);
  expect(warnings).toEqual([expect.stringContaining("Widget is not recorded as example.com/v1beta1")]);
});

test("reads the context that the configuration names for the target", async () => {
  const { options } = await faultyCluster();
  const targets = { prod: { paths: ["prod"], context: "test", snapshot: "not-taken-yet.json" } };
  const { root } = createRepository({ ".lint-manifests.yaml": { targets }, "prod/map.yaml": configMap("a") });
  const kubeconfigText = JSON.stringify({ ...JSON.parse(options.kubeconfigText), "current-context": "staging" });
  const { snapshot } = await takeSnapshot({ cwd: root, kubeconfigText, target: "prod" }, {});
  expect(snapshot).toMatchObject({ context: "test", target: "prod", kinds: { ConfigMap: { objects: { v1: [] } } } });
});

test.each([
  [{ kind: ["Gadget"] }, /serves no kind Gadget/],
  [{ kind: ["Secret"] }, /Secrets are never read/],
  [{ onlyNamespace: ["*"] }, /not a namespace's name/],
])("refuses %j", async (flags, message) => {
  const { options } = await faultyCluster();
  await expect(takeSnapshot({ ...options, cwd }, flags)).rejects.toThrow(message);
});

test("contacts no cluster that is not named", async () => {
  await expect(takeSnapshot({ cwd }, {})).rejects.toThrow(/snapshot needs a cluster/);
});
