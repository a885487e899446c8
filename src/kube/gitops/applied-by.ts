import { label, type GroupKind, type KubeObject, type Ref } from "../object.js";
import { FLUX_KUSTOMIZATION, HELM_RELEASE } from "./kinds.js";

const OWNER_LABELS = { [HELM_RELEASE]: "helm.toolkit.fluxcd.io", [FLUX_KUSTOMIZATION]: "kustomize.toolkit.fluxcd.io" };

/** The HelmRelease or Kustomization that has labelled a live object as its own. */
export function fluxOwnerOf(object: KubeObject, only?: GroupKind): Ref | undefined {
  for (const [kind, prefix] of Object.entries(OWNER_LABELS)) {
    if (only !== undefined && kind !== only) continue;
    const name = label(object, `${prefix}/name`);
    if (name !== undefined) return { kind, namespace: label(object, `${prefix}/namespace`), name };
  }
  return undefined;
}
