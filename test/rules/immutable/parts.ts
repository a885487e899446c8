export const LABELS = { app: "web" };
export const SELECTOR = { matchLabels: LABELS };
export const CONTAINERS = [{ name: "app", image: "web:1" }];
export const TEMPLATE = { metadata: { labels: LABELS }, spec: { containers: CONTAINERS } };
export const JOB_TEMPLATE = { spec: { containers: CONTAINERS, restartPolicy: "Never" } };
export const CLAIM = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "10Gi" } } };
export const RELABELLED = {
  spec: { selector: { matchLabels: { tier: "a" } }, template: { metadata: { labels: { tier: "a" } } } },
};
export const terms = (...keys) => ({
  nodeSelectorTerms: [{ matchExpressions: keys.map((key) => ({ key, operator: "In", values: ["a"] })) }],
});
export const affinity = (...keys) => ({
  nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms(...keys) },
});
