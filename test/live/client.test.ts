// Where client-go sets the standard: certificates, proxies, impersonation and plugins.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createSecureServer } from "node:https";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { proxyFor } from "../../src/base/proxy.js";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { lacks } from "../support/programs.js";
import { startProxy } from "../support/proxy.js";
import { run } from "../support/repository.js";
import { ask, faultyCluster, kubeconfigFor, mapRef } from "./support.js";

const optionsFor = (cluster, user = undefined) => ({
  kubeconfigText: JSON.stringify({ ...kubeconfigFor("", user), clusters: [{ name: "one", cluster }] }),
});

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** An API server whose certificate comes from an intermediate authority. */
async function secureCluster() {
  const cwd = temporaryFolder();
  const issue = (name, issuer, extension) =>
    run(
      "openssl",
      [
        ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split(" "),
        ...["-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.crt`, "-addext", extension],
        ...(issuer ? ["-CA", `${issuer}.crt`, "-CAkey", `${issuer}.key`] : []),
      ],
      { cwd },
    );
  await issue("root", undefined, "keyUsage=keyCertSign");
  await issue("middle", "root", "keyUsage=keyCertSign");
  await issue("leaf", "middle", "subjectAltName=IP:127.0.0.1,DNS:cluster.test");
  const [key, cert] = ["leaf.key", "leaf.crt"].map((name) => readFileSync(join(cwd, name)));
  const port = await listening(
    createSecureServer({ key, cert }, (_, response) => response.end('{"groups":[{"name":"apps"}]}')),
  );
  return { port, cluster: { server: `https://127.0.0.1:${port}`, "certificate-authority": join(cwd, "middle.crt") } };
}

describe.skipIf(lacks("openssl", "tinyproxy"))("reaching the server", () => {
  test("an intermediate certificate is enough, and another authority's is not", async () => {
    const [{ cluster }, other] = [await secureCluster(), await secureCluster()];
    await ask(optionsFor(cluster));
    await expect(ask(optionsFor({ ...other.cluster, server: cluster.server }))).rejects.toThrow("certificates");
  });

  test("through proxy-url", async () => {
    const [{ cluster, port }, proxy] = [await secureCluster(), await startProxy(onTestFinished)];
    await ask(optionsFor({ ...cluster, "proxy-url": proxy.url }));
    expect(proxy.log()).toContain(`CONNECT 127.0.0.1:${port}`);
  });

  /** A SOCKS server that takes every name for 127.0.0.1. */
  async function socksProxy(port, names) {
    return listening(
      createServer(async (socket) => {
        socket.on("error", () => {});
        await once(socket, "data");
        socket.write(Buffer.from([5, 0]));
        const [request] = await once(socket, "data");
        names.push(request.subarray(5, -2).toString());
        socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        socket.pipe(connect(port, "127.0.0.1").on("error", () => {})).pipe(socket);
      }),
    );
  }

  test.each(["proxy-url", "HTTPS_PROXY"])("by a name that only the proxy in %s knows", async (setting) => {
    const [{ cluster, port }, names] = [await secureCluster(), []];
    const socks = await socksProxy(port, names);
    const isSocks = setting === "proxy-url";
    const proxy = isSocks
      ? `socks5://127.0.0.1:${socks}`
      : (await startProxy(onTestFinished, `Upstream socks5 127.0.0.1:${socks}`)).url;
    onTestFinished(() => void vi.unstubAllEnvs());
    if (!isSocks) vi.stubEnv("HTTPS_PROXY", proxy);
    await ask(optionsFor({ ...cluster, server: "https://cluster.test", ...(isSocks && { "proxy-url": proxy }) }));
    expect(names).toEqual(["cluster.test"]);
  });

  test("a plugin gets the authority's content", async () => {
    const { cluster } = await secureCluster();
    const script =
      'require("fs").writeFileSync(process.argv[1], process.env.KUBERNETES_EXEC_INFO); console.log(\'{"status":{"token":"t"}}\')';
    const file = join(writeFiles(temporaryFolder(), {}), "info");
    await ask(
      optionsFor(cluster, {
        exec: { command: process.execPath, args: ["-e", script, file], provideClusterInfo: true },
      }),
    );
    expect(JSON.parse(readFileSync(file, "utf8")).spec.cluster["certificate-authority-data"]).toBe(
      readFileSync(cluster["certificate-authority"], "base64"),
    );
  });
});

test.each([
  ["https://a.example.com", "", true],
  ["https://localhost", "", false],
  ["http://a.example.com", "", false],
  ["https://a.example.com", "b.test, EXAMPLE.com", false],
  ["https://example.com", ".example.com", true],
  ["https://badexample.com", "example.com", true],
  ["https://a.example.com", "*.example.com", false],
  ["https://example.com:6443", "example.com:443", true],
  ["https://10.1.2.3", "10.0.0.0/8", false],
  ["https://[fd00::1]", "fd00::/8", false],
  ["https://example.com", "*", false],
])("%s with NO_PROXY=%s is proxied: %s", (url, no_proxy, isProxied) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: "proxy.test:3128", no_proxy })).toBe(
    isProxied ? "http://proxy.test:3128" : undefined,
  );
});

test("every part of an impersonation is sent", async () => {
  const { url, requests } = await faultyCluster();
  const user = {
    token: "t",
    as: "viewer",
    "as-uid": "7",
    "as-groups": ["ops"],
    "as-user-extra": { "example.com/team": ["a"] },
  };
  await ask({ kubeconfigText: JSON.stringify(kubeconfigFor(url, user)) });
  expect(requests[0].headers).toMatchObject({
    "impersonate-user": "viewer",
    "impersonate-uid": "7",
    "impersonate-group": "ops",
    "impersonate-extra-example.com%2fteam": "a",
  });
});

describe("only the API server can say that an object is absent", () => {
  const lookUp = async (fault) => ask((await faultyCluster(fault)).options, (live) => live.get(mapRef("a")));

  test("a proxy's 404", async () => {
    await expect(
      lookUp(({ path }) => (path.includes("configmaps") ? { status: 404, body: "<html>" } : undefined)),
    ).rejects.toThrow("404");
  });

  test("empty discovery", async () => {
    await expect(lookUp(({ path }) => (path === "/apis" ? { body: { groups: [] } } : undefined))).rejects.toThrow(
      "not as an API server",
    );
    expect(await lookUp(({ path }) => (path === "/api/v1" ? { body: {} } : undefined))).toMatchObject({
      status: "unknown",
    });
  });

  test("endless paging", async () => {
    let page = 0;
    const { options } = await faultyCluster(({ path }) =>
      path.endsWith("configmaps") ? { body: { items: [], metadata: { continue: `${page++}` } } } : undefined,
    );
    await expect(ask(options, (live) => live.list("ConfigMap"))).rejects.toThrow("not as an API server");
  });
});
