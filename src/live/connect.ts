import { resolve } from "node:path";
import { RunError } from "../base/errors.js";
import { Api } from "./api.js";
import { Cluster } from "./cluster.js";
import { Connection } from "./connection.js";
import { kubeconfigContext, podContext, type ClusterContext } from "./kubeconfig.js";
import type { LiveOptions } from "./options.js";

/** Reaches the cluster that the options name: by default, the current context. */
export async function connect(options: LiveOptions): Promise<{ api: Api; context: ClusterContext }> {
  const { inCluster, kubeconfig, kubeconfigText, cwd = "." } = options;
  if (inCluster && (options.context ?? kubeconfig ?? kubeconfigText) !== undefined) {
    throw new RunError("--in-cluster uses the pod's own account; leave out --context and --kubeconfig");
  }
  const context = inCluster ? podContext() : kubeconfigContext(options, resolve(cwd));
  options.onProgress?.(`Connecting to ${context.name ?? "the cluster"}`);
  return { api: await Api.open(new Connection(context, options.requestTimeout)), context };
}

export async function openCluster(options: LiveOptions): Promise<Cluster> {
  const { api, context } = await connect(options);
  return new Cluster(api, context, options.onProgress);
}
