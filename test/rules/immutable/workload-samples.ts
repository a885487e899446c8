import { affinity, CLAIM, CONTAINERS, JOB_TEMPLATE, LABELS, RELABELLED, SELECTOR, TEMPLATE } from "./parts.js";

const POD_SPEC = {
  restartPolicy: "Never",
  serviceAccountName: "runner",
  activeDeadlineSeconds: 60,
  nodeSelector: { disk: "ssd" },
  tolerations: [{ key: "spot", operator: "Exists", effect: "NoExecute", tolerationSeconds: 5 }],
  containers: [
    {
      name: "app",
      image: "web",
      env: [
        { name: "A", value: "1" },
        { name: "B", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
      ],
      ports: [{ containerPort: 80 }],
      resources: { limits: { memory: "1Gi" } },
      readinessProbe: { httpGet: { port: 80 } },
      volumeMounts: [{ name: "settings", mountPath: "/etc/web" }],
    },
  ],
  volumes: [{ name: "settings", configMap: { name: "web" } }],
};

const VOLUMES = Object.entries({
  secret: { secretName: "a" },
  emptyDir: { sizeLimit: "1Gi" },
  hostPath: { path: "/a" },
  persistentVolumeClaim: { claimName: "a" },
  projected: { sources: [{ serviceAccountToken: { path: "a" } }, { configMap: { name: "a" } }] },
  downwardAPI: { items: [{ path: "a", resourceFieldRef: { containerName: "app", resource: "limits.cpu" } }] },
  ephemeral: { volumeClaimTemplate: { spec: CLAIM } },
}).map(([source, settings]) => ({ name: source.toLowerCase(), [source]: settings }));

export function workloads(sample) {
  const workload = (kind, name, spec, ...edits) =>
    sample(
      `apps/v1 ${kind}`,
      name,
      { spec: { selector: SELECTOR, template: TEMPLATE, ...spec } },
      { skip: /^spec\.template\./, edits: [RELABELLED, ...edits] },
    );
  const recreate = { spec: { strategy: { type: "Recreate", rollingUpdate: null } } };
  const onDelete = { spec: { updateStrategy: { type: "OnDelete", rollingUpdate: null } } };
  const data = { metadata: { name: "data" }, spec: { ...CLAIM, storageClassName: "fast" } };
  return [
    workload("Deployment", "plain", {}, recreate),
    workload(
      "Deployment",
      "rolling",
      { strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 1 } } },
      recreate,
    ),
    workload("DaemonSet", "plain", {}, onDelete),
    workload("ReplicaSet", "plain", { selector: { matchExpressions: [{ key: "app", operator: "Exists" }] } }),
    workload("StatefulSet", "data", { serviceName: "web", volumeClaimTemplates: [data] }, onDelete),
    workload(
      "StatefulSet",
      "parallel",
      { podManagementPolicy: "Parallel", updateStrategy: { type: "RollingUpdate" } },
      onDelete,
    ),
    sample(
      "v1 ReplicationController",
      "plain",
      { spec: { selector: LABELS, template: TEMPLATE } },
      {
        skip: /^spec\.template\./,
        edits: [{ spec: { selector: { tier: "a" }, template: RELABELLED.spec.template } }],
      },
    ),
    sample("apps/v1 ControllerRevision", "plain", { revision: 1, data: { a: "b" } }),
  ];
}

export function jobs(sample) {
  const job = (name, spec, rest) => sample("batch/v1 Job", name, { spec: { template: JOB_TEMPLATE, ...spec } }, rest);
  const scheduling = [{ affinity: affinity("zone") }, { affinity: { podAffinity: {} } }, { nodeSelector: { a: "b" } }]
    .concat([{ tolerations: [{ operator: "Exists" }] }, { schedulingGates: [{ name: "wait" }] }, { hostname: "a" }])
    .map((spec) => ({ spec: { template: { spec } } }))
    .concat({ spec: { template: { metadata: { labels: LABELS, annotations: LABELS } } } });
  const shallow = { skip: /^spec\.template\./, grows: false };
  return [
    job("full", { template: { metadata: { labels: LABELS }, spec: POD_SPEC } }),
    job(
      "mounts",
      { template: { spec: { ...JOB_TEMPLATE.spec, volumes: VOLUMES } } },
      { grows: false, skip: /^spec\.(?!template($|\.spec($|\.volumes)))/ },
    ),
    job("suspended", { suspend: true }, { grows: false, edits: scheduling }),
    job(
      "interrupted",
      { suspend: true },
      { ...shallow, edits: scheduling, status: { startTime: "2026-01-01T00:00:00Z" } },
    ),
    job(
      "indexed",
      {
        completionMode: "Indexed",
        completions: 3,
        parallelism: 3,
        backoffLimitPerIndex: 2,
        podFailurePolicy: { rules: [{ action: "Ignore", onPodConditions: [{ type: "DisruptionTarget" }] }] },
      },
      { skip: shallow.skip, edits: [{ spec: { completions: 5, parallelism: 5 } }] },
    ),
    // The server's handler panics on a success policy with no completions, so that field stays.
    job(
      "early",
      { completionMode: "Indexed", completions: 3, successPolicy: { rules: [{ succeededCount: 2 }] } },
      { skip: /^spec\.(?!successPolicy)/ },
    ),
    job("queue", { parallelism: 2 }, { ...shallow, edits: [{ spec: { completions: 2 } }] }),
    job("single", { completions: 1, parallelism: 1, managedBy: "example.com/queue" }, shallow),
    job(
      "manual",
      { manualSelector: true, selector: SELECTOR, template: { ...TEMPLATE, ...JOB_TEMPLATE } },
      {
        ...shallow,
        edits: [RELABELLED, { spec: { manualSelector: null, selector: null } }],
      },
    ),
    sample(
      "batch/v1 CronJob",
      "plain",
      { spec: { schedule: "0 0 * * *", jobTemplate: { spec: { template: JOB_TEMPLATE } } } },
      { grows: false },
    ),
  ];
}

export function pods(sample) {
  const gated = { schedulingGates: [{ name: "wait" }], nodeSelector: { disk: "ssd" }, affinity: affinity("zone") };
  const profile = { "container.apparmor.security.beta.kubernetes.io/app": "unconfined" };
  return [
    sample("v1 Pod", "full", { spec: POD_SPEC }, { grows: false }),
    sample(
      "v1 Pod",
      "small",
      { spec: { containers: CONTAINERS } },
      { edits: [{ metadata: { annotations: profile } }] },
    ),
    sample(
      "v1 Pod",
      "gated",
      { spec: { containers: CONTAINERS, ...gated } },
      {
        grows: false,
        skip: /^spec\.containers/,
        edits: [{ spec: { affinity: affinity("zone", "rack") } }],
      },
    ),
  ];
}
