// The package's main module loads a client for every API group, which takes most of a second.
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { readFile } from "node:fs/promises";
import type { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import { messageOf, RunError } from "../base/errors.js";
import { getObject, getString, getStrings, type JsonObject } from "../base/json.js";
import { runExecPlugin } from "./exec-plugin.js";
import type { ClusterContext } from "./kubeconfig.js";

export type Credentials = Omit<RequestOptions, "headers"> & {
  agent: Agent;
  headers: Record<string, string | string[]>;
};

async function currentUser({ cluster, user }: ClusterContext, seconds: number): Promise<JsonObject> {
  const { exec, ...settings } = user;
  const tokenFile = getString(user, "tokenFile");
  if (tokenFile) return { ...settings, token: (await readFile(tokenFile, "utf8")).trim() };
  const plugin = getString(user, "token") ? undefined : getObject(exec, "");
  return plugin ? { ...settings, ...(await runExecPlugin(plugin, cluster, seconds)) } : settings;
}

/** The TLS settings, proxy and headers of a request. Each call logs in afresh. */
export async function logIn(context: ClusterContext, seconds: number): Promise<Credentials> {
  const { cluster } = context;
  // As kubectl does, reach a plain HTTP server such as `kubectl proxy` with no credentials.
  const isPlain = cluster.server.startsWith("http:") && cluster["insecure-skip-tls-verify"] !== true;
  try {
    const user = isPlain ? {} : await currentUser(context, seconds);
    const config = new KubeConfig();
    config.loadFromString(
      JSON.stringify({
        "current-context": "only",
        contexts: [{ name: "only", context: { cluster: "only", user: "only" } }],
        clusters: [{ name: "only", cluster: isPlain ? { ...cluster, "insecure-skip-tls-verify": true } : cluster }],
        users: [{ name: "only", user }],
      }),
    );
    const groups = getStrings(user, "as-groups");
    const options: RequestOptions = { headers: groups.length > 0 ? { "Impersonate-Group": groups } : {} };
    await config.applyToHTTPSOptions(options);
    Object.assign(options.agent as Agent, { keepAlive: true });
    return options as Credentials;
  } catch (error) {
    if (error instanceof RunError) throw error;
    const [cause = ""] = messageOf(error).split("\n");
    throw new RunError(`the credentials for ${cluster.server} cannot be loaded (${cause}); check the kubeconfig`);
  }
}
