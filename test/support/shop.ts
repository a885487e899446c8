// The everyday objects of a small application, for the rules that judge what controllers do with them.
import { findingsOf } from "./lint-states.js";

export const object = (apiVersion, kind, name, fields = {}) => ({
  apiVersion,
  kind,
  ...fields,
  metadata: { name, namespace: "shop", ...fields.metadata },
});

export const clusterWide = (apiVersion, kind, name, fields = {}) => ({
  apiVersion,
  kind,
  ...fields,
  metadata: { name, ...fields.metadata },
});

/** A copy with more metadata. */
export const withMetadata = (given, metadata) => ({ ...given, metadata: { ...given.metadata, ...metadata } });

export const ownedBy = ({ apiVersion, kind, metadata }, given) =>
  withMetadata(given, {
    ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid ?? "0", controller: true }],
  });

export function workload(kind, name, { labels = {}, pod = {}, container = {}, ...spec } = {}) {
  const containers = [{ name: "main", image: "registry.example/app:1", ...container }];
  const template = { metadata: { labels: { app: name, ...labels } }, spec: { containers, ...pod } };
  return object("apps/v1", kind, name, { spec: { selector: { matchLabels: { app: name } }, template, ...spec } });
}

export const deployment = (name, settings = {}) => workload("Deployment", name, settings);

/** A pod as the controllers make it from a Deployment. */
export function podOf({ metadata, spec }, suffix = "a", labels = {}) {
  const replicaSet = object("apps/v1", "ReplicaSet", `${metadata.name}-5d8f`);
  const pod = object("v1", "Pod", `${metadata.name}-5d8f-${suffix}`, {
    metadata: { labels: { ...spec.template.metadata.labels, "pod-template-hash": "5d8f", ...labels } },
    spec: spec.template.spec,
  });
  return ownedBy(replicaSet, pod);
}

export const service = (name, selector, spec = {}) =>
  object("v1", "Service", name, { spec: { selector, ports: [{ name: "http", port: 80 }], ...spec } });

export const budget = (name, matchLabels, limit) =>
  object("policy/v1", "PodDisruptionBudget", name, { spec: { selector: { matchLabels }, ...limit } });

export const autoscaler = (name, minReplicas = undefined) =>
  object("autoscaling/v2", "HorizontalPodAutoscaler", name, {
    spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name }, minReplicas, maxReplicas: 9 },
  });

export const configMap = (name, data = { mode: "fast" }) => object("v1", "ConfigMap", name, { data });

export const namespace = (name = "shop") => clusterWide("v1", "Namespace", name);

export const claim = (name, spec = {}) =>
  object("v1", "PersistentVolumeClaim", name, {
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } }, ...spec },
  });

export const quota = (hard, used = undefined, spec = {}) =>
  object("v1", "ResourceQuota", "compute", { spec: { hard, ...spec }, status: used && { hard, used } });

export const kustomization = (name, spec = {}) =>
  object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, {
    metadata: { namespace: "flux-system" },
    spec: {
      interval: "10m",
      path: `./${name}`,
      prune: true,
      sourceRef: { kind: "GitRepository", name: "flux-system" },
      ...spec,
    },
  });

export const helmRelease = (name, spec = {}) =>
  object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, {
    spec: {
      interval: "10m",
      chart: { spec: { chart: name, sourceRef: { kind: "HelmRepository", name: "charts" } } },
      ...spec,
    },
  });

/** A rule's findings as `error Service web`, with the findings themselves. `kept` is on both sides. */
export async function verdictsOf(rule, { kept = [], base = [], head = [], ...rest }) {
  const side = (objects) => (Array.isArray(objects) ? [...kept, ...objects] : objects);
  const findings = await findingsOf(rule, { base: side(base), head: side(head), ...rest });
  return { findings, verdicts: findings.map(({ severity, object }) => `${severity} ${object.kind} ${object.name}`) };
}
