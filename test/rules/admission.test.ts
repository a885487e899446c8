import { describe, expect, test } from "vitest";
import { patched } from "../support/fleet.js";
import { lintStates } from "../support/lint-states.js";
import {
  autoscaler,
  claim,
  clusterWide,
  configMap,
  deployment,
  namespace,
  object,
  quota,
  service,
  withMetadata,
} from "../support/shop.js";
import { snapshotOf } from "../support/snapshot.js";
import { edit, setting, verdicts } from "../support/verdicts.js";
const POD = "spec.template.spec";
const web = deployment("web");
const limitRange = (limit) => object("v1", "LimitRange", "limits", { spec: { limits: [limit] } });
const defaults = limitRange({ type: "Container", default: { cpu: "1" } });
const GROUP = "admissionregistration.k8s.io/v1";
const ON_PODS = [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }];

describe("pod-admission", () => {
  const baseline = withMetadata(namespace(), { labels: { "pod-security.kubernetes.io/enforce": "baseline" } });
  const onHost = deployment("web", { pod: { hostPID: true } });
  const mender = clusterWide(GROUP, "MutatingWebhookConfiguration", "mender", {
    webhooks: [{ name: "mender.example.com", rules: ON_PODS }],
  });
  const small = limitRange({ type: "PersistentVolumeClaim", max: { storage: "500Mi" } });
  verdicts("pod-admission", [
    ["a fault that the pods have already", setting(onHost, { [`${POD}.containers.0.image`]: "app:2" }, [baseline])],
    [
      "a mutating webhook may mend the pod",
      edit(web, onHost, [baseline, mender]),
      "warning Deployment",
      /mender.example.com/,
    ],
    ["a workload at zero makes no pod", edit(web, patched(onHost, { "spec.replicas": 0 }), [baseline])],
    [
      "the defaults that a quota relied on go",
      edit(defaults, undefined, [web, quota({ "requests.cpu": "9" })]),
      "warning LimitRange",
    ],
    ["a claim over the range", edit(undefined, claim("data"), [small]), "error PersistentVolumeClaim"],
    [
      "a Namespace that the cluster lacks",
      edit(undefined, web, [], snapshotOf([namespace("other")])),
      "warning Deployment metadata.namespace",
    ],
    ["a Namespace that comes with the change", { head: [namespace(), web], live: snapshotOf([]) }],
  ]);
});

describe("admission-policy", () => {
  const policy = (expression) =>
    clusterWide(GROUP, "ValidatingAdmissionPolicy", "own", {
      spec: { matchConstraints: { resourceRules: ON_PODS }, validations: [{ expression }] },
    });
  const binding = (action) =>
    clusterWide(GROUP, "ValidatingAdmissionPolicyBinding", "own", {
      spec: { policyName: "own", validationActions: [action] },
    });
  verdicts("admission-policy", [
    ["a binding that warns", edit(undefined, web, [policy("false"), binding("Warn")]), "warning Deployment"],
    ["one that audits", edit(undefined, web, [policy("false"), binding("Audit")])],
    ["no binding", edit(undefined, web, [policy("false")])],
    ["a policy that does not compile", edit(policy("true"), policy("1 +")), "error ValidatingAdmissionPolicy"],
    [
      "a stricter policy",
      edit(policy("true"), policy("false"), [web, binding("Deny")]),
      "warning ValidatingAdmissionPolicy",
      /Deployment shop.web/,
    ],
    [
      "a binding that starts to deny",
      edit(binding("Warn"), binding("Deny"), [web, policy("false")]),
      "warning ValidatingAdmissionPolicyBinding",
    ],
  ]);

  test("a webhook that matches is named", async () => {
    const rules = [{ ...ON_PODS[0], resources: ["configmaps"] }];
    const guard = clusterWide(GROUP, "ValidatingWebhookConfiguration", "guard", {
      webhooks: [{ name: "guard.example.com", rules }],
    });
    const { skipped } = await lintStates({ head: [configMap("a")], live: snapshotOf([guard, namespace()]) });
    expect(skipped.map(({ reason }) => reason)).toContainEqual(expect.stringContaining("guard.example.com"));
  });

  test("what an older role may not read is skipped", async () => {
    const forbidden = ["ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io", "Node"];
    const { findings, skipped } = await lintStates({ head: [web], live: snapshotOf([namespace()], { forbidden }) });
    expect(findings).toEqual([]);
    expect(JSON.stringify(skipped)).toMatch(
      /ValidatingAdmissionPolicyBinding[^]*Node|Node[^]*ValidatingAdmissionPolicyBinding/,
    );
  });
});

describe("quota-headroom, on what is stored", () => {
  const storage = (used) => quota({ "requests.storage": "2Gi" }, used && { "requests.storage": used });
  const adding = (used) => edit(undefined, claim("data"), [storage()], snapshotOf([storage(used)]));
  verdicts("quota-headroom", [
    ["a claim that fits", adding("1Gi")],
    ["one that does not", adding("1025Mi"), "error PersistentVolumeClaim"],
    [
      "a rename needs room for both",
      edit(configMap("a"), configMap("b"), [quota({ configmaps: "1" })]),
      "warning ConfigMap",
    ],
  ]);
});

describe("links", () => {
  const issuer = (name) => clusterWide("cert-manager.io/v1", "ClusterIssuer", name);
  const certificate = (name) =>
    object("cert-manager.io/v1", "Certificate", "web", { spec: { issuerRef: { kind: "ClusterIssuer", name } } });
  const gateway = object("gateway.networking.k8s.io/v1", "Gateway", "edge", {
    spec: { listeners: [{ name: "https" }] },
  });
  const route = (sectionName) =>
    object("gateway.networking.k8s.io/v1", "HTTPRoute", "web", {
      spec: { parentRefs: [{ name: "edge", sectionName }] },
    });
  const withPriority = (name) => setting(web, { [`${POD}.priorityClassName`]: name }, [], snapshotOf([]));
  verdicts("dangling-reference", [
    [
      "an issuer that is not among the declared",
      edit(certificate("ca"), certificate("cb"), [issuer("ca")]),
      "warning Certificate",
    ],
    ["no issuer is declared", edit(certificate("ca"), certificate("cb"))],
    ["a listener that the Gateway lacks", edit(route("https"), route("http"), [gateway]), "error HTTPRoute"],
    ["a PriorityClass that the cluster lacks", withPriority("high"), "error Deployment"],
    ["a built-in one", withPriority("system-node-critical")],
  ]);

  const ingress = (name, ingressClassName = "nginx") =>
    object("networking.k8s.io/v1", "Ingress", name, {
      spec: { ingressClassName, rules: [{ host: "a.example", http: { paths: [{ path: "/" }] } }] },
    });
  const scaler = (name) =>
    object("keda.sh/v1alpha1", "ScaledObject", name, { spec: { scaleTargetRef: { name: "web" } } });
  verdicts("unique-claim", [
    ["a renamed Ingress", edit(ingress("a"), ingress("b")), "warning Ingress", /a.example\//],
    ["one of another controller", edit(ingress("a", "traefik"), ingress("b", "traefik"))],
    [
      "a ScaledObject takes over from an autoscaler",
      edit(autoscaler("web"), scaler("web"), [web]),
      "warning ScaledObject",
    ],
  ]);

  verdicts("port-name-lost", [
    [
      "a probe names no port",
      setting(web, { [`${POD}.containers.0.readinessProbe`]: { tcpSocket: { port: "http" } } }),
      "error Deployment",
    ],
    [
      "a Service names none",
      setting(service("web", { app: "web" }), { "spec.ports.0.targetPort": "http" }, [web]),
      "warning Service",
    ],
  ]);
});
