import { get, getString, type JsonObject } from "../base/json.js";
import type { KubeObject } from "./object.js";

/** Undefined for the cluster that Argo CD itself runs in. */
export function argoDestinationOf(application: JsonObject): string | undefined {
  const [name, server] = ["name", "server"].map((key) => get(application, ["spec", "destination", key]));
  if (typeof name === "string" && name !== "") return name === "in-cluster" ? undefined : name;
  if (typeof server !== "string" || /^https:\/\/kubernetes\.default(\.svc|$)/.test(server)) return undefined;
  return server.replace(/^https?:\/\/|\/$/g, "") || undefined;
}

/** The cluster that `spec.kubeConfig` sends to, named after its Secret or ConfigMap. */
export function fluxDestinationOf(object: KubeObject): string | undefined {
  const name =
    getString(object, "spec.kubeConfig.secretRef.name") ?? getString(object, "spec.kubeConfig.configMapRef.name");
  return name?.replace(/-kubeconfig$/, "");
}
