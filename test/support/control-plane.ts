// A real etcd, kube-apiserver and, on request, kube-controller-manager and kube-scheduler, on loopback only.
import { spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, openSync, readFileSync } from "node:fs";
import { Agent, request as httpsRequest } from "node:https";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { temporaryFolder, toYaml, writeFiles } from "./files.js";
import { lacks } from "./programs.js";
import { run } from "./repository.js";

const CONTROLLERS =
  "deployment,replicaset,statefulset,garbagecollector,serviceaccount,namespace,endpointslice,disruption,resourcequota";

export const lacksControlPlane = () =>
  lacks("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl");

/** Polls until `probe` gives something truthy, and returns it. */
export async function eventually(probe, what = probe.toString(), pause = 150) {
  let last;
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(pause)) {
    try {
      if ((last = await probe())) return last;
    } catch (error) {
      last = error;
    }
  }
  throw new Error(`gave up waiting for ${what}; last saw ${last}`);
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export async function startControlPlane({ controllers = false, scheduler = false, apiServerFlags = [] } = {}) {
  const folder = temporaryFolder();
  const file = (name) => join(folder, name);
  const [etcdPort, peerPort, port] = await freePorts(3);
  const [etcd, peer, server] = [
    `http://127.0.0.1:${etcdPort}`,
    `http://127.0.0.1:${peerPort}`,
    `https://127.0.0.1:${port}`,
  ];
  const adminToken = randomUUID();
  const caFile = file("certs/apiserver.crt");
  const children = [];
  const kill = () => children.forEach((child) => child.kill("SIGKILL"));
  process.once("exit", kill);
  const start = (program, flags) => {
    const log = openSync(file(`${program}.log`), "a");
    children.push(spawn(program, flags, { stdio: ["ignore", log, log] }));
  };

  /** Writes a kubeconfig with the one context `test`, and returns its path. */
  const kubeconfigFor = (user) => {
    const name = `kubeconfig-${randomUUID()}`;
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "test",
      clusters: [{ name: "test", cluster: { server, "certificate-authority-data": readFileSync(caFile, "base64") } }],
      users: [{ name: "test", user }],
      contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    };
    return join(writeFiles(folder, { [name]: config }), name);
  };

  const agent = new Agent({ keepAlive: true, maxSockets: 8 });
  /** One request as the administrator. Far quicker than kubectl. */
  const request = (method, path, body = undefined, contentType = "application/json") =>
    new Promise((resolve, reject) => {
      const payload = body === undefined ? "" : JSON.stringify(body);
      const headers = {
        authorization: `Bearer ${adminToken}`,
        "content-type": contentType,
        "content-length": Buffer.byteLength(payload),
      };
      httpsRequest(server + path, { method, headers, agent, ca: readFileSync(caFile) }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        resolve({ status: response.statusCode, body: text.startsWith("{") ? JSON.parse(text) : text });
      })
        .on("error", reject)
        .end(payload);
    });

  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  writeFiles(folder, {
    "accounts.key": privateKey.export({ type: "pkcs1", format: "pem" }),
    "tokens.csv": `${adminToken},admin,admin,system:masters\n`,
    "audit.yaml": {
      apiVersion: "audit.k8s.io/v1",
      kind: "Policy",
      omitStages: ["RequestReceived"],
      rules: [{ level: "None", userGroups: ["system:masters"] }, { level: "Metadata" }],
    },
  });
  start("etcd", [
    `--data-dir=${file("etcd")}`,
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
  ]);
  start("kube-apiserver", [
    `--etcd-servers=${etcd}`,
    `--cert-dir=${file("certs")}`,
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    `--secure-port=${port}`,
    `--service-account-key-file=${file("accounts.key")}`,
    `--service-account-signing-key-file=${file("accounts.key")}`,
    `--service-account-issuer=${server}`,
    `--token-auth-file=${file("tokens.csv")}`,
    "--authorization-mode=RBAC",
    "--service-cluster-ip-range=10.96.0.0/16",
    `--audit-policy-file=${file("audit.yaml")}`,
    `--audit-log-path=${file("audit.log")}`,
    ...apiServerFlags,
  ]);
  await eventually(
    async () => existsSync(caFile) && (await request("GET", "/readyz")).status === 200,
    "the API server",
  ).catch((error) => {
    kill();
    throw new Error(`${error.message}\n${readFileSync(file("kube-apiserver.log"), "utf8").slice(-2000)}`);
  });

  const kubeconfig = kubeconfigFor({ token: adminToken });
  if (controllers) {
    start("kube-controller-manager", [
      `--kubeconfig=${kubeconfig}`,
      "--leader-elect=false",
      "--secure-port=0",
      `--service-account-private-key-file=${file("accounts.key")}`,
      `--controllers=${CONTROLLERS}`,
    ]);
  }

  if (scheduler) start("kube-scheduler", [`--kubeconfig=${kubeconfig}`, "--leader-elect=false", "--secure-port=0"]);

  const kubectl = async (args, input = "") => {
    const flags = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${file("kubectl-cache")}`];
    const { status, stdout, stderr } = await run("kubectl", [...flags, ...args], { input: toYaml(input) });
    if (status !== 0) throw new Error(`kubectl ${args.join(" ")}: ${stderr}`);
    return stdout;
  };

  return {
    server,
    caFile,
    /** The administrator's. */
    kubeconfig,
    kubeconfigFor,
    request,
    kubectl,
    /** Server-side, as Flux does. */
    apply: (objects, manager = "kustomize-controller", ...flags) =>
      kubectl(
        ["apply", "--server-side", "--force-conflicts", `--field-manager=${manager}`, "--filename=-", ...flags],
        objects,
      ),
    /** Every request by anyone but the administrator. */
    auditEvents: () =>
      readFileSync(file("audit.log"), "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    async stop() {
      agent.destroy();
      const running = children.filter((child) => child.exitCode === null && child.signalCode === null);
      kill();
      await Promise.all(running.map((child) => once(child, "exit")));
    },
  };
}
