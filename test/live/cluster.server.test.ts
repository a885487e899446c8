import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { usualPlural } from "../../src/commands/rbac.js";
import { Api } from "../../src/live/api.js";
import { Connection } from "../../src/live/connection.js";
import { podContext } from "../../src/live/kubeconfig.js";
import { eventually, lacksControlPlane, startControlPlane } from "../support/control-plane.js";
import { installCrds, smallCrd } from "../support/crds.js";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { credentialsOf, leastPrivilege, untilAllowed } from "../support/least-privilege.js";
import { lacks } from "../support/programs.js";
import { createRepository } from "../support/repository.js";
import { POOL, POOL_CRDS } from "../support/small-pool.js";
import { ask, configMap, mapRef, namesIn } from "./support.js";

const SECRET_VALUE = Buffer.from("a value that must stay in the cluster").toString("base64");
const secret = (type) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "key" },
  type,
  data: { key: SECRET_VALUE },
});
const deployment = (app, fields = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: {
    ...fields,
    selector: { matchLabels: { app } },
    template: { metadata: { labels: { app } }, spec: { containers: [{ name: "web", image: "web:1" }] } },
  },
});
const widget = (size, version = "v1") => ({
  apiVersion: `example.com/${version}`,
  kind: "Widget",
  metadata: { name: "one" },
  spec: { size },
});
const spec = {
  type: "object",
  properties: { size: { type: "integer", description: "How big." }, description: { type: "string" } },
};
const widgets = smallCrd("example.com/v1", "Widget", { schema: { type: "object", properties: { spec } } });
widgets.spec.versions.push({ ...widgets.spec.versions[0], name: "v1beta1", storage: false });

describe.skipIf(lacksControlPlane() || lacks("openssl"))("a real cluster", () => {
  const keys = temporaryFolder();
  let plane, repository, account;
  const json = async (...flags) => JSON.parse((await repository.cli(["--format", "json", ...flags])).stdout);
  const eventsOf = ({ username }) => plane.auditEvents().filter(({ user }) => user.username === username);
  const snapshot = async ({ kubeconfig }, ...flags) => {
    const file = join(temporaryFolder(), "snapshot.json");
    const { status, stderr } = await repository.cli([
      "snapshot",
      "--kubeconfig",
      kubeconfig,
      "--output",
      file,
      ...flags,
    ]);
    expect(status, stderr).toBe(0);
    return { file, stderr, text: readFileSync(file, "utf8") };
  };

  beforeAll(async () => {
    const certificate =
      "req -x509 -newkey rsa:2048 -nodes -keyout key -out certificate -subj /CN=reader/O=system:masters";
    execFileSync("openssl", certificate.split(" "), { cwd: keys, stdio: "ignore" });
    plane = await startControlPlane({ apiServerFlags: [`--client-ca-file=${join(keys, "certificate")}`] });
    await installCrds(plane, [...POOL_CRDS, widgets]);
    const others = [deployment("web"), secret("Opaque"), widget(1)];
    await plane.apply([...POOL.live, ...others, configMap("near"), configMap("far", "kube-public")]);
    repository = createRepository({ ...POOL.base, "others.yaml": others });
    repository.write({
      ...POOL.head,
      "others.yaml": [deployment("site", { replicas: "two" }), secret("example.com/other"), widget("big", "v1beta1")],
    });
    account = await leastPrivilege(plane, { cwd: repository.root });
  });
  afterAll(() => plane?.stop());

  test("gives the same findings as its snapshot, to an account that only reads", async () => {
    const [direct, taken] = await Promise.all([
      json("--kubeconfig", account.kubeconfig, "--context", "test"),
      snapshot(account),
    ]);
    const recorded = await json("--live", taken.file);
    expect(direct.findings).toContainEqual(expect.objectContaining({ rule: "pool-size-bounds", severity: "error" }));
    expect([recorded.findings, recorded.skipped, recorded.plan]).toEqual([
      direct.findings,
      direct.skipped,
      direct.plan,
    ]);
    expect(taken.text).not.toContain(SECRET_VALUE);

    const events = eventsOf(account);
    expect(new Set(events.map(({ verb }) => verb))).toEqual(new Set(["get", "list"]));
    expect(events.filter(({ requestURI }) => requestURI.includes("secret"))).toEqual([]);
    expect(events.filter(({ responseStatus }) => responseStatus.code === 403)).toEqual([]);
  });

  test("answers each sort of lookup as its snapshot does", async () => {
    const kind = "Widget.example.com";
    const lookups = (live) => ({
      old: live.get({ kind, namespace: "default", name: "one" }, "example.com/v1beta1"),
      unserved: live.get({ kind, namespace: "default", name: "one" }, "example.com/v9"),
      missing: live.get(mapRef("missing")),
      noSuchKind: live.list("Gadget.example.com", undefined),
      strayNamespace: live.get({ kind: "Namespace", namespace: "default", name: "kube-public" }),
      versions: live.servedVersions(kind),
      server: live.serverVersion(),
      fields: Object.keys(
        live.openApi("example.com/v1").value.components.schemas["com.example.v1.Widget"].properties.spec.properties,
      ),
      noSchemas: live.openApi("example.com/v9"),
    });
    const { file, text } = await snapshot(plane, "--kind", "namespace", "--kind", "ConfigMap");
    const direct = await ask({ kubeconfig: plane.kubeconfig }, lookups);
    expect(direct).toMatchObject({
      old: { value: { apiVersion: "example.com/v1beta1" } },
      unserved: { value: { apiVersion: "example.com/v1" } },
      missing: { status: "absent" },
      strayNamespace: { status: "found" },
      versions: { value: ["example.com/v1", "example.com/v1beta1"] },
      fields: ["description", "size"],
    });
    expect(await ask({ live: [file] }, lookups)).toEqual(direct);
    expect(JSON.stringify(JSON.parse(text).openApi)).not.toContain("How big.");
  });

  test("takes what a namespaced role forbids as unknown, as its snapshot does", async () => {
    await plane.kubectl(["create", "serviceaccount", "tenant"]);
    await plane.kubectl(["create", "role", "tenant", "--verb=get,list", "--resource=configmaps"]);
    await plane.kubectl(["create", "rolebinding", "tenant", "--role=tenant", "--serviceaccount=default:tenant"]);
    const tenant = await credentialsOf(plane, "tenant");
    await untilAllowed(plane, tenant.username, { verb: "list", resource: "configmaps", namespace: "default" });
    const lookups = (live) => [
      namesIn(live.list("ConfigMap", "default")),
      live.get(mapRef("far", "kube-public")),
      live.list("ConfigMap", undefined),
      live.gaps(),
    ];
    const direct = await ask({ kubeconfig: tenant.kubeconfig }, lookups);
    expect(direct).toMatchObject([
      ["near"],
      { status: "unknown" },
      { incomplete: {} },
      [expect.stringContaining("may not read ConfigMap")],
    ]);
    const { file, stderr } = await snapshot(tenant, "--kind", "ConfigMap", "--no-schemas");
    expect(await ask({ live: [file] }, lookups)).toEqual(direct);
    expect(stderr).toContain("may not list");

    const report = await json("--kubeconfig", tenant.kubeconfig);
    expect(report.skipped).toContainEqual({ reason: expect.stringContaining("may not read AWSManagedMachinePool") });
  });

  test("has a snapshot narrowed and widened by flags", async () => {
    const flags = ["--all-kinds", "--exclude-kind", "Widget", "--only-namespace", "kube-public", "--no-schemas"];
    const { kinds, openApi } = JSON.parse((await snapshot(plane, ...flags)).text);
    expect(kinds.ConfigMap).toMatchObject({
      namespaces: ["kube-public"],
      objects: { v1: [{ metadata: { name: "far" } }] },
    });
    expect(kinds["PriorityClass.scheduling.k8s.io"].objects["scheduling.k8s.io/v1"]).not.toEqual([]);
    expect([kinds.Secret, kinds["Widget.example.com"], openApi]).toEqual([undefined, undefined, undefined]);
  });

  test("refuses a bad token with exit 2, and the last snapshot is kept", async () => {
    const folder = writeFiles(temporaryFolder(), { "snapshot.json": "the last one" });
    const flags = ["--kubeconfig", plane.kubeconfigFor({ token: "wrong" }), "--output", join(folder, "snapshot.json")];
    const { status, stderr } = await repository.cli(["snapshot", ...flags]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^[^\n]*refused the credentials[^\n]*\n$/)]);
    expect([readdirSync(folder), readFileSync(join(folder, "snapshot.json"), "utf8")]).toEqual([
      ["snapshot.json"],
      "the last one",
    ]);
  });

  test("takes a client certificate, from a file or from a plugin", async () => {
    const [certificate, key] = [join(keys, "certificate"), join(keys, "key")];
    const status = {
      clientCertificateData: readFileSync(certificate, "utf8"),
      clientKeyData: readFileSync(key, "utf8"),
    };
    const plugin = { command: "cat", args: [join(writeFiles(keys, { answer: JSON.stringify({ status }) }), "answer")] };
    for (const user of [{ "client-certificate": certificate, "client-key": key }, { exec: plugin }]) {
      expect(await ask({ kubeconfig: plane.kubeconfigFor(user) }, (live) => live.get(mapRef("near")).status)).toBe(
        "found",
      );
    }
  });

  test("is not trusted without its certificate authority", async () => {
    const kubeconfigText = readFileSync(plane.kubeconfig, "utf8").replace("certificate-authority-data", "unused");
    await expect(ask({ kubeconfigText })).rejects.toThrow(/cannot be reached .*check the certificates/);
  });

  test("is read from a pod, and names its resources as rbac expects", async ({ onTestFinished }) => {
    vi.stubEnv("KUBERNETES_SERVICE_HOST", "127.0.0.1").stubEnv("KUBERNETES_SERVICE_PORT", new URL(plane.server).port);
    onTestFinished(() => vi.unstubAllEnvs());
    const mounted = { token: account.token, "ca.crt": readFileSync(plane.caFile), namespace: "ci" };
    const context = podContext(writeFiles(temporaryFolder(), mounted));
    const api = await Api.open(new Connection(context));
    onTestFinished(() => api.close());
    const groups = await Promise.all([...api.groups.keys()].map((group) => api.kindsOf(group)));
    const resources = groups.flatMap((kinds) => [...kinds.values()].flat());
    expect([context.namespace, resources.length > 50]).toEqual(["ci", true]);
    expect(resources.map(({ kind }) => usualPlural(kind))).toEqual(resources.map(({ plural }) => plural));
  });

  test("gets no more requests for a larger change", async () => {
    const maps = (amount, data) =>
      Array.from({ length: amount }, (_, index) => configMap(`map-${index}`, "default", data));
    await Promise.all(maps(100).map((map) => plane.request("POST", "/api/v1/namespaces/default/configmaps", map)));
    const requestsFor = async (amount) => {
      const changed = createRepository({ "maps.yaml": maps(amount) });
      changed.write({ "maps.yaml": maps(amount, { key: "value" }) });
      const reader = await leastPrivilege(plane, { cwd: changed.root, name: `reader-${amount}` });
      expect((await changed.cli(["--kubeconfig", reader.kubeconfig])).status).toBe(0);
      return eventually(() => eventsOf(reader).length);
    };
    expect(await requestsFor(100)).toBe(await requestsFor(10));
  });
});
