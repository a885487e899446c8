// The package's main module loads a client for every API group, which takes most of a second.
import { readFile } from "node:fs/promises";
import type { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { messageOf, RunError } from "../base/errors.js";
import { getObject, getString, getStrings, type JsonObject } from "../base/json.js";
import { agentFor, checkingName, hostOf, proxyFor } from "../base/proxy.js";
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

/** The library sends only the user's name. */
function impersonation(user: JsonObject): Record<string, string[]> {
  const extra = getObject(user, "as-user-extra") ?? {};
  const headers: [string, string[]][] = [
    ["Impersonate-Group", getStrings(user, "as-groups")],
    ["Impersonate-Uid", [getString(user, "as-uid") ?? []].flat()],
    ...Object.keys(extra).map((key): [string, string[]] => [
      `Impersonate-Extra-${encodeURIComponent(key).replace(/[()]/g, (c) => (c === "(" ? "%28" : "%29"))}`,
      getStrings(extra, [key]),
    ]),
  ];
  return Object.fromEntries(headers.filter(([, values]) => values.length > 0));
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
        clusters: [
          {
            name: "only",
            cluster: { ...cluster, "proxy-url": undefined, ...(isPlain && { "insecure-skip-tls-verify": true }) },
          },
        ],
        users: [{ name: "only", user }],
      }),
    );
    const options: RequestOptions = { headers: impersonation(user) };
    await config.applyToHTTPSOptions(options);
    const server = new URL(cluster.server);
    const { ca, rejectUnauthorized } = options;
    const agent = await agentFor(server, getString(cluster, "proxy-url") || proxyFor(server), {
      ca,
      rejectUnauthorized,
    });
    // Go trusts any certificate that it is given, and not only a root.
    return {
      ...options,
      agent,
      allowPartialTrustChain: true,
      ...checkingName(options.servername ?? hostOf(server)),
    } as Credentials;
  } catch (error) {
    if (error instanceof RunError) throw error;
    const [cause = ""] = messageOf(error).split("\n");
    throw new RunError(`the credentials for ${cluster.server} cannot be loaded (${cause}); check the kubeconfig`);
  }
}
