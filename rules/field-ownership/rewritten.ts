import { annotation, CRD, equal, get, getList, kindOf, type KubeObject, type Path } from "../../src/rule-kit/index.js";

/** A field that Git declares and something else writes too. */
export interface Contest {
  path: Path;
  /** The controller, or its manager's name. */
  rival: string;
}

const CA_INJECTORS = Object.entries({
  "cert-manager.io/inject-ca-from": "cert-manager's CA injector",
  "cert-manager.io/inject-ca-from-secret": "cert-manager's CA injector",
  "cert-manager.io/inject-apiserver-ca": "cert-manager's CA injector",
  "service.beta.openshift.io/inject-cabundle": "OpenShift's service CA operator",
});

function injected(object: KubeObject, bundles: Path[]): Contest[] {
  const [, rival] = CA_INJECTORS.find(([key]) => (annotation(object, key) ?? "false") !== "false") ?? [];
  return rival === undefined ? [] : bundles.map((path) => ({ path, rival }));
}

const webhookBundles = (object: KubeObject): Contest[] =>
  injected(
    object,
    getList(object, "webhooks").map((_, index) => ["webhooks", index, "clientConfig", "caBundle"]),
  );

const REWRITTEN = new Map<string, (object: KubeObject) => Contest[]>([
  ["MutatingWebhookConfiguration.admissionregistration.k8s.io", webhookBundles],
  ["ValidatingWebhookConfiguration.admissionregistration.k8s.io", webhookBundles],
  [CRD, (crd) => injected(crd, [["spec", "conversion", "webhook", "clientConfig", "caBundle"]])],
  ["APIService.apiregistration.k8s.io", (service) => injected(service, [["spec", "caBundle"]])],
  [
    "ClusterRole.rbac.authorization.k8s.io",
    (role) => (role.aggregationRule ? [{ path: ["rules"], rival: "the ClusterRole aggregation controller" }] : []),
  ],
]);

/** The declared fields that the manifest itself hands to a controller. An empty value only holds the place. */
export function rewrittenFields(object: KubeObject | undefined): Contest[] {
  const contests = object && REWRITTEN.get(kindOf(object))?.(object);
  return contests?.filter(({ path }) => ![undefined, "", []].some((blank) => equal(get(object, path), blank))) ?? [];
}
