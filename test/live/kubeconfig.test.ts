import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { ask, faultyCluster, kubeconfigFor } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

const script = (code) => ({
  exec: { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args: ["-e", code] },
});
const printing = (token) => `console.log(JSON.stringify({ status: { token: ${token} } }))`;
const tokensSeenBy = ({ requests }) => requests.map(({ headers }) => headers.authorization);

test.each([
  ["a token file beside the kubeconfig", { tokenFile: "token" }, "from-file"],
  ["a plugin beside the kubeconfig", { exec: { command: "./plugin", env: [{ name: "WHO", value: "me" }] } }, "me"],
  [
    "a plugin that reads its request",
    script(printing("JSON.parse(process.env.KUBERNETES_EXEC_INFO).kind")),
    "ExecCredential",
  ],
])("logs in with %s", async (_, user, token) => {
  const cluster = await faultyCluster();
  const folder = writeFiles(temporaryFolder(), {
    config: kubeconfigFor(cluster.url, user),
    token: "from-file\n",
    plugin: `#!/bin/sh\necho '{"status": {"token": "'$WHO'"}}'\n`,
  });
  chmodSync(join(folder, "plugin"), 0o755);
  await ask({ kubeconfig: join(folder, "config") });
  expect(tokensSeenBy(cluster)).toEqual([`Bearer ${token}`]);
});

test("runs a plugin once, and again when its token expires", async () => {
  const cluster = await faultyCluster(() => (cluster.requests.length === 3 ? { status: 401 } : undefined));
  const kubeconfigText = JSON.stringify(kubeconfigFor(cluster.url, script(printing("crypto.randomUUID()"))));
  await ask({ kubeconfigText }, (live) => live.list("ConfigMap", "default"));
  const [first, ...rest] = tokensSeenBy(cluster);
  expect(rest.map((token) => token === first)).toEqual([true, true, false]);
});

test("merges KUBECONFIG as kubectl does, with the first file winning", async () => {
  const [first, second] = [await faultyCluster(), await faultyCluster()];
  const folder = writeFiles(temporaryFolder(), {
    a: kubeconfigFor(first.url, {}, "a"),
    b: kubeconfigFor(second.url, {}, "b"),
  });
  vi.stubEnv("KUBECONFIG", ["missing", "a", "b"].map((name) => join(folder, name)).join(delimiter));
  expect(await ask({ context: "b" }, (live) => live.label)).toBe("context b");
  expect([first.requests.length, second.requests.length]).toEqual([1, 0]);
});

test("keeps a server's path, and sends no credentials over plain HTTP", async () => {
  const cluster = await faultyCluster(() => ({ body: { groups: [{ name: "apps" }] } }));
  const config = { ...kubeconfigFor(""), clusters: [{ name: "one", cluster: { server: `${cluster.url}/k8s/prod/` } }] };
  await ask({ kubeconfigText: JSON.stringify(config) });
  expect([cluster.requests[0].path, ...tokensSeenBy(cluster)]).toEqual(["/k8s/prod/apis", undefined]);
});

const withUser = (user) => (url) => ({ kubeconfigText: JSON.stringify(kubeconfigFor(url, user)) });

test.each([
  [() => ({ context: "prod" }), /there is no kubeconfig at/],
  [() => ({ kubeconfig: "nowhere" }), /nowhere cannot be read/],
  [
    () => ({ kubeconfigText: "token: s3cret\n  x: [" }),
    /^the kubeconfig is not YAML at line \d; check it with kubectl config view$/,
  ],
  [() => ({ kubeconfigText: "" }), /no current context/],
  [(url) => ({ ...withUser({})(url), context: "prod" }), /no context prod; pass --context with one of: test/],
  [(url) => ({ kubeconfigText: JSON.stringify({ ...kubeconfigFor(url), users: [] }) }), /no user for context test/],
  [() => ({ inCluster: true }), /only in a pod/],
  [() => ({ inCluster: true, context: "prod" }), /leave out --context/],
  [withUser({ "client-certificate": "nowhere" }), /credentials .* cannot be loaded/],
  [withUser({ exec: { command: "no-such-plugin", installHint: "get it\nfrom us" } }), /not installed; get it from us$/],
  [withUser(script("console.error('log in first'); process.exit(1)")), /failed \(log in first\)/],
  [withUser(script("console.log('s3cret')")), /printed no credential;/],
  [(url) => ({ ...withUser(script("setInterval(() => {}, 1000)"))(url), requestTimeout: 0.3 }), /did not finish/],
])("explains bad access %#", async (optionsFor, message) => {
  const cluster = await faultyCluster();
  await expect(ask(optionsFor(cluster.url))).rejects.toMatchObject({
    name: "RunError",
    message: expect.stringMatching(message),
  });
  expect(cluster.requests).toEqual([]);
});
