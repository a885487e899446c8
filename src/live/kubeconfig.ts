import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { codeOf, RunError } from "../base/errors.js";
import { getObject, getObjects, getString, isObject, type JsonObject } from "../base/json.js";
import { listOf } from "../base/prose.js";
import { decode } from "../manifest/decode.js";
import { parseDocuments } from "../manifest/documents.js";
import type { LiveOptions } from "./options.js";

/** One context of a kubeconfig, with every path in it absolute. */
export interface ClusterContext {
  /** Undefined in a pod. */
  name: string | undefined;
  namespace: string | undefined;
  cluster: JsonObject & { server: string };
  user: JsonObject;
}

interface Kubeconfig {
  label: string;
  folder: string;
  document: JsonObject;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const PATH_FIELDS = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

function parse(text: string, label: string, folder: string): Kubeconfig {
  const { values, problem } = parseDocuments(text);
  // The parser's own message could quote a credential.
  if (problem) throw new RunError(`${label} is not YAML at line ${problem.line}; check it with kubectl config view`);
  const document = values[0] ?? {};
  if (!isObject(document)) throw new RunError(`${label} is not a kubeconfig; check it with kubectl config view`);
  return { label, folder, document };
}

function read(path: string): Kubeconfig {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new RunError(`the kubeconfig ${path} cannot be read (${codeOf(error) ?? "unknown error"}); check the path`);
  }
  return parse(decode(bytes), `the kubeconfig ${path}`, dirname(path));
}

function load({ kubeconfig, kubeconfigText }: LiveOptions, cwd: string): Kubeconfig[] {
  if (kubeconfigText !== undefined) return [parse(kubeconfigText, "the kubeconfig", cwd)];
  if (kubeconfig !== undefined) return [read(resolve(cwd, kubeconfig))];
  const paths = (process.env.KUBECONFIG || join(homedir(), ".kube", "config")).split(delimiter).filter(Boolean);
  const files = paths.map((path) => resolve(cwd, path)).filter((path) => existsSync(path));
  if (files.length === 0) throw new RunError(`there is no kubeconfig at ${listOf(paths)}; pass --kubeconfig FILE`);
  return files.map(read);
}

function withAbsolutePaths(settings: JsonObject, folder: string): JsonObject {
  const result = { ...settings };
  for (const field of PATH_FIELDS) {
    const path = getString(settings, field);
    if (path) result[field] = resolve(folder, path);
  }
  const command = getString(settings, "exec.command");
  if (command && /[/\\]/.test(command))
    result.exec = { ...getObject(settings, "exec"), command: resolve(folder, command) };
  return result;
}

/** As for kubectl, the first file that has a name wins. */
function entry(files: Kubeconfig[], sort: "context" | "cluster" | "user", name: string): JsonObject | undefined {
  for (const { document, folder } of files) {
    const named = getObjects(document, `${sort}s`).find((item) => item.name === name);
    if (named) return withAbsolutePaths(getObject(named, sort) ?? {}, folder);
  }
  return undefined;
}

/** The context that the options name, else the kubeconfig's current one. */
export function kubeconfigContext(options: LiveOptions, cwd: string): ClusterContext {
  const files = load(options, cwd);
  const where = listOf(files.map(({ label }) => label));
  const name = options.context ?? files.map(({ document }) => getString(document, "current-context")).find(Boolean);
  const context = name === undefined ? undefined : entry(files, "context", name);
  if (name === undefined || !context) {
    const names = files.flatMap(({ document }) =>
      getObjects(document, "contexts").flatMap((item) => getString(item, "name") ?? []),
    );
    const cure =
      names.length > 0 ? `pass --context with one of: ${listOf(names)}` : "add one with kubectl config set-context";
    throw new RunError(`${where} has no ${name === undefined ? "current context" : `context ${name}`}; ${cure}`);
  }
  const lacking = (what: string): RunError =>
    new RunError(`${where} has no ${what} for context ${name}; check it with kubectl config view`);
  const cluster = entry(files, "cluster", getString(context, "cluster") ?? "");
  const server = getString(cluster, "server");
  if (!server) throw lacking("server");
  const userName = getString(context, "user");
  const user = userName ? entry(files, "user", userName) : {};
  if (!user) throw lacking("user");
  return { name, namespace: getString(context, "namespace") || undefined, cluster: { ...cluster, server }, user };
}

/** The service account of the pod that this runs in. */
export function podContext(folder = SERVICE_ACCOUNT): ClusterContext {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  if (!host || !port) {
    throw new RunError("--in-cluster works only in a pod, and KUBERNETES_SERVICE_HOST is not set; use --context");
  }
  const [tokenFile, namespaceFile] = [join(folder, "token"), join(folder, "namespace")];
  if (!existsSync(tokenFile)) {
    throw new RunError(`this pod has no token at ${tokenFile}; set automountServiceAccountToken: true on it`);
  }
  return {
    name: undefined,
    namespace: existsSync(namespaceFile) ? readFileSync(namespaceFile, "utf8").trim() : undefined,
    cluster: {
      server: `https://${host.includes(":") ? `[${host}]` : host}:${port}`,
      "certificate-authority": join(folder, "ca.crt"),
    },
    user: { tokenFile },
  };
}
