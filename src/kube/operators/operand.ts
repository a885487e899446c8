import { splitKind, type GroupKind } from "../object.js";

// Groups whose objects only describe or route to other things. Flux and Argo CD are rendered, or marked unknown.
const MAKES_NOTHING =
  /(^|\.)(k8s\.io|fluxcd\.io|argoproj\.io|cert-manager\.io|external-secrets\.io|istio\.io|traefik\.io|cilium\.io|keda\.sh)$/;
const DESCRIBES_ONLY = /^(\w+Monitor|PrometheusRule|SealedSecret|Route)$/;

/** Whether some operator may answer an object of this kind by making pods and other objects that Git never shows. */
export function isOperand(groupKind: GroupKind): boolean {
  const { group, kind } = splitKind(groupKind);
  return group.includes(".") && !MAKES_NOTHING.test(group) && !DESCRIBES_ONLY.test(kind);
}
