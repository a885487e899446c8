import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseObjects } from "../../src/manifest/objects.js";
import { lint } from "../../src/run/lint.js";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { createRepository } from "../support/repository.js";
import { POOL, poolObjects } from "../support/small-pool.js";
import { snapshotOf } from "../support/snapshot.js";
import { ask, configMap, faultyCluster, mapRef, namesIn } from "./support.js";

const filed = (files) => ({ cwd: writeFiles(temporaryFolder(), files), live: Object.keys(files) });
const statusOf = (files, ref) => ask(filed(files), (live) => live.get(ref).status);

describe("dumps", () => {
  test.each([
    ["documents", [configMap("a")]],
    ["a List", { apiVersion: "v1", kind: "List", items: [configMap("a")] }],
    ["JSON", JSON.stringify({ apiVersion: "v1", kind: "List", items: [configMap("a")] })],
    ["a typed list", { apiVersion: "v1", kind: "ConfigMapList", items: [{ metadata: configMap("a").metadata }] }],
    ["UTF-16", Buffer.from(`\ufeff${JSON.stringify(configMap("a"))}`, "utf16le")],
  ])("reads %s", async (_, content) => {
    expect(await statusOf({ live: content }, mapRef("a"))).toBe("found");
  });

  test("suggests absence only in the kinds and namespaces that it holds", async () => {
    const refs = [mapRef("b"), mapRef("a", "other"), { ...mapRef("a"), kind: "Service" }];
    expect(await ask(filed({ live: [configMap("a")] }), (live) => refs.map((ref) => live.get(ref)))).toMatchObject(
      [true, false, false].map((likelyAbsent) => ({ status: "unknown", likelyAbsent })),
    );
  });

  test("takes an empty List as knowing nothing", async () => {
    expect(await statusOf({ live: { apiVersion: "v1", kind: "List", items: [] } }, mapRef("a"))).toBe("unknown");
  });

  test("lets the later file win", async () => {
    const files = {
      one: [configMap("a", "default", { n: "1" }), configMap("b")],
      two: [configMap("a", "default", { n: "2" })],
    };
    const { items } = await ask(filed(files), (live) => live.list("ConfigMap", "default"));
    expect(items.map(({ data }) => data)).toEqual([{ n: "2" }, {}]);
  });

  test.each(["karpenter.sh", "example.com"])(
    "drops a stray namespace from a cluster-scoped object of %s",
    async (group) => {
      const pool = { apiVersion: `${group}/v1`, kind: "NodePool", metadata: { name: "general", namespace: "stray" } };
      const lookup = await ask(filed({ live: [pool] }), (live) =>
        live.get({ kind: `NodePool.${group}`, name: "general" }),
      );
      expect(lookup.value.metadata).toEqual({ name: "general" });
    },
  );
});

describe("snapshots", () => {
  const narrow = { everyKind: false, served: { ConfigMap: ["v1"], Pod: ["v1"] }, undiscovered: ["metrics.k8s.io"] };
  const kinds = { ConfigMap: { namespaces: ["default"], objects: { v1: [configMap("a")] } } };

  test.each([
    ["found", mapRef("a"), []],
    ["absent", mapRef("b"), []],
    ["unknown", mapRef("${NAME}"), []],
    ["unknown", mapRef("a", "other"), [/only in some namespaces/]],
    ["unknown", { ...mapRef("a"), kind: "Pod" }, [/--kind Pod/]],
    ["unknown", { ...mapRef("a"), kind: "PodMetrics.metrics.k8s.io" }, [/did not answer discovery/]],
    ["unknown", { ...mapRef("a"), kind: "Secret" }, []],
    ["absent", { ...mapRef("a"), kind: "Widget.example.com" }, []],
  ])("answers %s for %j", async (status, ref, gaps) => {
    const options = filed({ live: snapshotOf([], { ...narrow, kinds }) });
    expect(await ask(options, (live) => [live.get(ref).status, live.gaps()])).toEqual([
      status,
      gaps.map((gap) => expect.stringMatching(gap)),
    ]);
  });

  test("is not taken for a manifest", () => {
    expect(parseObjects(snapshotOf([configMap("a")]))).toEqual({ objects: [], malformed: [] });
  });

  test("yields to a dump, which also fills its gaps", async () => {
    const pod = { ...configMap("web"), kind: "Pod" };
    const files = { dump: [configMap("b"), pod], snapshot: snapshotOf([configMap("a")], { forbidden: ["Pod"] }) };
    await ask(filed(files), (live) => {
      const listing = live.list("ConfigMap", undefined);
      expect([namesIn(listing), listing.incomplete]).toEqual([["b", "a"], undefined]);
      expect(live.get(mapRef("c")).status).toBe("absent");
      expect([live.get({ ...mapRef("web"), kind: "Pod" }).status, live.gaps()]).toEqual(["found", []]);
      expect([live.get({ ...mapRef("db"), kind: "Pod" }).status, live.gaps().length]).toEqual(["unknown", 1]);
    });
  });
});

test.each([
  [null, /--live live does not exist/],
  ["\n", /live is empty/],
  ["a: [\n", /live:\d+ is not YAML or JSON/],
  ["NAME  READY\nweb  1/1\n", /holds no Kubernetes objects/],
  [{ apiVersion: "v1", kind: "Pod", metadata: {} }, /has no metadata.name/],
  [snapshotOf([configMap("a")]).slice(0, -20), /damaged snapshot \(not JSON/],
  [snapshotOf([], { kinds: { Pod: { objects: { v1: [{}] } } } }), /damaged snapshot \(\/kinds\/Pod\/objects\/v1\/0/],
  [snapshotOf([], { lintManifestsSnapshot: 2 }), /format 2.*upgrade lint-manifests/],
])("refuses bad file %#", async (content, message) => {
  await expect(ask(filed({ live: content }))).rejects.toMatchObject({
    name: "RunError",
    message: expect.stringMatching(message),
  });
});

describe("a configured target", () => {
  const configured = (settings, files = {}) => {
    const repository = createRepository({
      ".lint-manifests.yaml": { version: 1, targets: { prod: { paths: ["pool.yaml"], ...settings } } },
      ...POOL.base,
      ...files,
    });
    repository.write(POOL.head);
    return repository;
  };
  const errorsOf = async (options) => (await lint(options)).summary.errors;

  test("has its snapshot read from the side that the configuration is read from", async () => {
    const { root, write } = configured({ snapshot: "prod.json" }, { "prod.json": snapshotOf(POOL.live) });
    write({ "prod.json": snapshotOf(poolObjects({ replicas: 5 })) });
    expect([await errorsOf({ cwd: root }), await errorsOf({ cwd: root, configFrom: "base" })]).toEqual([0, 1]);
  });

  test("never has it read through a link that leaves the repository", async () => {
    const { root } = configured({ snapshot: "prod.json" });
    symlinkSync(
      join(writeFiles(temporaryFolder(), { outside: snapshotOf(POOL.live) }), "outside"),
      join(root, "prod.json"),
    );
    await expect(lint({ cwd: root })).rejects.toThrow(/leads out of the repository/);
  });

  test("says how to take a snapshot that is missing", async () => {
    await expect(lint({ cwd: configured({ snapshot: "prod.json" }).root })).rejects.toThrow(/snapshot --target prod/);
  });

  test("has its context contacted only on request", async () => {
    const { options, requests } = await faultyCluster();
    const { root } = configured({ context: "test" });
    writeFiles(process.env.TMPDIR, { "no-kubeconfig": options.kubeconfigText });
    await lint({ cwd: root });
    expect(requests).toEqual([]);
    expect((await lint({ cwd: root, cluster: true })).compared.live).toContain("context test");
    expect(requests).not.toEqual([]);
  });
});
