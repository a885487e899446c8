// Small objects for tests of the pipeline. A pool is at fault when its minSize passes its MachinePool's replicas.

export const configMap = (name, data = { mode: "on" }, namespace = "shop") => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, ...(namespace && { namespace }) },
  data,
});

export const machinePool = (replicas = 1) => ({
  apiVersion: "cluster.x-k8s.io/v1beta2",
  kind: "MachinePool",
  metadata: { name: "batch", namespace: "shop" },
  spec: {
    replicas,
    template: {
      spec: {
        infrastructureRef: {
          apiGroup: "infrastructure.cluster.x-k8s.io",
          kind: "AWSManagedMachinePool",
          name: "batch",
        },
      },
    },
  },
});

/** As YAML, `minSize` is on line 8. */
export const nodeGroup = (minSize) => ({
  apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2",
  kind: "AWSManagedMachinePool",
  metadata: { name: "batch", namespace: "shop" },
  spec: { scaling: { minSize, maxSize: 20 } },
});

export const pool = (minSize, replicas = 1) => [nodeGroup(minSize), machinePool(replicas)];

export const fluxKustomization = (name, path, spec = {}) => ({
  apiVersion: "kustomize.toolkit.fluxcd.io/v1",
  kind: "Kustomization",
  metadata: { name, namespace: "flux-system" },
  spec: { interval: "5m", path, prune: true, sourceRef: { kind: "GitRepository", name: "flux-system" }, ...spec },
});

export const argoApplication = (name, source, spec = {}, metadata = {}) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name, namespace: "argocd", ...metadata },
  spec: {
    source: source && { repoURL: "https://git.example.com/team/fleet.git", ...source },
    destination: { server: "https://kubernetes.default.svc", namespace: "shop" },
    syncPolicy: { automated: { prune: true } },
    ...spec,
  },
});

/** A chart in `folder` that renders a pool from the value `floor`. */
export const poolChart = (folder, floor = 0) => ({
  [`${folder}/Chart.yaml`]: "apiVersion: v2\nname: pool\nversion: 0.1.0\n",
  [`${folder}/values.yaml`]: `note: none\nfloor: ${floor}\n`,
  [`${folder}/templates/machines.yaml`]: machinePool(),
  [`${folder}/templates/group.yaml`]: `apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata: { name: batch, namespace: shop }
spec:
  scaling:
    minSize: {{ .Values.floor }}
    maxSize: 20
`,
});
