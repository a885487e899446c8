import { getObjects, getString, getStrings, itemsAt, type JsonObject, type Path } from "../../base/json.js";
import { label, type KubeObject } from "../object.js";
import { isOlder, parseVersion, type Version } from "../version.js";

export const DEPLOYMENT = "Deployment.apps";

/** Controllers that are known by the last part of their image's name, which survives a move to a mirror. */
const IMAGES = {
  "Cluster API": /(^|\/)cluster-api-controller(-amd64|-arm64)?$/,
  "the kubeadm control plane provider": /(^|\/)kubeadm-control-plane-controller(-amd64|-arm64)?$/,
  "the kubeadm bootstrap provider": /(^|\/)kubeadm-bootstrap-controller(-amd64|-arm64)?$/,
  "the AWS provider": /(^|\/)cluster-api-aws-controller(-amd64|-arm64)?$/,
  "the EKS control plane provider": /(^|\/)eks-controlplane-controller(-amd64|-arm64)?$/,
  "the EKS bootstrap provider": /(^|\/)eks-bootstrap-controller(-amd64|-arm64)?$/,
  "the Azure provider": /(^|\/)cluster-api-azure-controller(-amd64|-arm64)?$/,
  "the GCP provider": /(^|\/)cluster-api-gcp-controller(-amd64|-arm64)?$/,
  Karpenter: /(^|\/)karpenter[/-]controller$/,
};
export type Product = keyof typeof IMAGES;

const PRODUCTS = Object.keys(IMAGES) as Product[];
const CONTAINERS = "spec.template.spec.containers";

export interface Controller {
  product: Product;
  deployment: KubeObject;
  container: JsonObject;
  /** Of the container, within the Deployment. */
  path: Path;
  version: Version | undefined;
}

/** In the text of every Deployment that `controllerIn` recognises. */
export const CONTROLLER_TEXT = /controller|karpenter/;

function mayBeController(deployment: KubeObject): boolean {
  return (
    label(deployment, "app.kubernetes.io/name") === "karpenter" ||
    getObjects(deployment, CONTAINERS).some(({ image }) => typeof image === "string" && image.includes("controller"))
  );
}

/** The known controller that a Deployment runs, if any. */
export function controllerIn(deployment: KubeObject | undefined): Controller | undefined {
  if (!deployment || !mayBeController(deployment)) return undefined;
  for (const { item: container, path } of itemsAt(deployment, CONTAINERS)) {
    const [, name = "", tag] = /^(.*?)(?::([^:/@]+))?(?:@.*)?$/.exec(getString(container, "image") ?? "") ?? [];
    const isLabelled = container.name === "controller" && label(deployment, "app.kubernetes.io/name") === "karpenter";
    const product = isLabelled ? "Karpenter" : PRODUCTS.find((known) => IMAGES[known].test(name));
    if (!product) continue;
    const version = parseVersion(tag) ?? parseVersion(label(deployment, "app.kubernetes.io/version"));
    return { product, deployment, container, path, version };
  }
  return undefined;
}

export function controllersIn(deployments: readonly KubeObject[]): Controller[] {
  return deployments.flatMap((deployment) => controllerIn(deployment) ?? []);
}

/** Whether a controller is known to be older than a release. One of unknown version counts as current. */
export function predates(controller: Controller | undefined, release: Version): boolean {
  return controller?.version !== undefined && isOlder(controller.version, release);
}

/** A flag's last value, in either spelling. Only a flag that is no switch takes the next word as its value. */
function flagOf({ container }: Controller, name: string, isSwitch = false): string | undefined {
  const words = [...getStrings(container, "command"), ...getStrings(container, "args")];
  const flag = new RegExp(`^--?${name}(?:=(.*))?$`);
  const index = words.findLastIndex((word) => flag.test(word));
  if (index < 0) return undefined;
  return flag.exec(words[index] ?? "")?.[1] ?? (isSwitch ? "true" : (words[index + 1] ?? ""));
}

/** An environment variable's value. One that comes from elsewhere reads as an unresolved `${NAME}`. */
function variableOf({ container, deployment }: Controller, name: string): string | undefined {
  const variable = getObjects(container, "env").findLast((entry) => entry.name === name);
  if (!variable) return getObjects(container, "envFrom").length > 0 ? `\${${name}}` : undefined;
  if (getString(variable, "valueFrom.fieldRef.fieldPath") === "metadata.namespace")
    return deployment.metadata.namespace;
  return variable.valueFrom ? `\${${name}}` : typeof variable.value === "object" ? "" : String(variable.value ?? "");
}

/** A setting by flag, else by variable, with the kubelet's `$(NAME)` references filled in. */
export function settingOf(
  controller: Controller,
  { flag, variable, isSwitch }: { flag: string; variable?: string; isSwitch?: boolean },
): string | undefined {
  const value = flagOf(controller, flag, isSwitch) ?? (variable && variableOf(controller, variable));
  return value?.replace(/\$\((\w+)\)/g, (_, name: string) => variableOf(controller, name) ?? `\${${name}}`);
}
