import { get, getObjects, getString } from "../../base/json.js";
import { groupKind, kindOf, type KubeObject, type Ref } from "../../kube/object.js";

/** The cluster that `spec.kubeConfig` sends to, named after its Secret or ConfigMap. */
export function fluxDestinationOf(object: KubeObject): string | undefined {
  const name =
    getString(object, "spec.kubeConfig.secretRef.name") ?? getString(object, "spec.kubeConfig.configMapRef.name");
  return name?.replace(/-kubeconfig$/, "");
}

export function fluxInventoryOf(owner: KubeObject): Ref[] | undefined {
  if (!get(owner, "status.inventory")) return undefined;
  return getObjects(owner, "status.inventory.entries").map((entry) => {
    // `<namespace>_<name>_<group>_<kind>`, with each colon of a name written as two underscores.
    const [, namespace = "", name = "", group = "", kind = ""] =
      /^([^_]*)_(.*)_([^_]*)_([^_]*)$/.exec(getString(entry, "id") ?? "") ?? [];
    return { kind: groupKind(group, kind), namespace: namespace || undefined, name: name.replaceAll("__", ":") };
  });
}

export function fluxDependenciesOf(owner: KubeObject): Ref[] {
  return getObjects(owner, "spec.dependsOn").map((entry) => ({
    kind: kindOf(owner),
    namespace: getString(entry, "namespace") ?? owner.metadata.namespace,
    name: getString(entry, "name") ?? "",
  }));
}
