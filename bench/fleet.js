// Repositories to measure with. Each has a clean `main`, and branches that change one thing.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const FILES_PER_TEAM = 50;

/** A Deployment, its Service and its ConfigMap: about 1 KiB. */
export const service = (name, namespace, release = 1) => `apiVersion: v1
kind: ConfigMap
metadata:
  name: ${name}
  namespace: ${namespace}
data:
  QUEUE: ${name}-jobs
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  namespace: ${namespace}
  labels:
    app.kubernetes.io/instance: ${name}
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/instance: ${name}
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: ${name}
    spec:
      containers:
        - name: server
          image: images.example.com/${name}:2.${release}.0
          args: ["--listen=:9000", "--verbose=false"]
          envFrom:
            - configMapRef:
                name: ${name}
          ports:
            - containerPort: 9000
              name: web
          livenessProbe:
            httpGet: { port: web, path: /alive }
          resources:
            limits: { memory: 512Mi }
            requests: { memory: 256Mi, cpu: 250m }
---
apiVersion: v1
kind: Service
metadata:
  name: ${name}
  namespace: ${namespace}
spec:
  ports:
    - targetPort: web
      port: 443
  selector:
    app.kubernetes.io/instance: ${name}
`;

/** An autoscaled pool of one node. A `floor` above 1 is a warning from Git alone, and an error with live state. */
export const nodePool = (namespace, floor) => `apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata:
  name: nodes
  namespace: ${namespace}
spec:
  scaling:
    maxSize: 9
    minSize: ${floor}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: nodes
  namespace: ${namespace}
  annotations:
    cluster.x-k8s.io/replicas-managed-by: external-autoscaler
spec:
  replicas: 1
  clusterName: ${namespace}
  template:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: AWSManagedMachinePool
        name: nodes
`;

/** Leaves the first branch checked out. */
function createRepository(root, files, branches) {
  const settings = ["user.name=bench", "user.email=bench@example.com", "gc.auto=0"].flatMap((setting) => [
    "-c",
    setting,
  ]);
  const git = (...args) => execFileSync("git", [...settings, ...args], { cwd: root, stdio: "pipe" });
  const commit = (contents) => {
    for (const [path, text] of Object.entries(contents)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    git("add", "--all");
    git("commit", "--quiet", "--message=bench");
  };
  mkdirSync(root, { recursive: true });
  git("init", "--initial-branch=main");
  commit(files);
  for (const [branch, contents] of Object.entries(branches)) {
    git("switch", "--create", branch, "main");
    commit(contents);
  }
  git("switch", Object.keys(branches)[0]);
  git("gc", "--quiet");
  // Git rereads a file that is no older than the index, as every file is just after a checkout.
  execFileSync("sleep", ["1"]);
  git("update-index", "--really-refresh", "--force-write-index");
  return root;
}

/** One file in fifty is a team's node pool. */
export function fleet(root, size, namespaceOf = (team) => `team-${team}`) {
  const files = {};
  for (let index = 0; index < size; index++) {
    const team = Math.floor(index / FILES_PER_TEAM);
    if (index % FILES_PER_TEAM === 0) files[`team-${team}/nodes.yaml`] = nodePool(`team-${team}`, 0);
    else files[`team-${team}/service-${index}.yaml`] = service(`service-${index}`, namespaceOf(team));
  }
  return createRepository(root, files, {
    pool: { "team-0/nodes.yaml": nodePool("team-0", 3) },
    release: { "team-0/service-1.yaml": service("service-1", namespaceOf(0), 2) },
  });
}

/** About `size` objects, all in one file and one namespace. */
export function bundle(root, size) {
  const services = Array.from({ length: Math.round(size / 3) }, (_, index) => service(`service-${index}`, "shared"));
  const text = (floor) => [...services, nodePool("shared", floor)].join("---\n");
  return createRepository(root, { "all.yaml": text(0) }, { pool: { "all.yaml": text(3) } });
}

export function overlays(root, size) {
  const overlay = (index, floor) => `resources: [../../base]
namespace: site-${index}
patches:
  - target: { kind: AWSManagedMachinePool }
    patch: '[{"op": "replace", "path": "/spec/scaling/minSize", "value": ${floor}}]'
`;
  const files = {
    "base/kustomization.yaml": "resources: [nodes.yaml, web.yaml]\n",
    "base/nodes.yaml": nodePool("base", 0),
    "base/web.yaml": service("web", "base"),
  };
  for (let index = 0; index < size; index++) files[`sites/${index}/kustomization.yaml`] = overlay(index, 0);
  return createRepository(root, files, {
    one: { "sites/0/kustomization.yaml": overlay(0, 3) },
    shared: { "base/web.yaml": service("web", "base", 2) },
    "shared-again": { "base/web.yaml": service("web", "base", 3) },
  });
}

/** Flux releases of one local chart, spread evenly over `clusters`. The branch `shared` edits the chart. */
export function releases(root, size, clusters = 1) {
  const release = (index) => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: app-${index}, namespace: team-${index} }
spec:
  interval: 10m
  chart:
    spec:
      chart: ./chart
      sourceRef: { kind: GitRepository, name: flux-system, namespace: flux-system }
`;
  const template = (version) => service("web", "{{ .Release.Namespace }}", version);
  const files = {
    "chart/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
    "chart/templates/web.yaml": template(1),
  };
  for (let index = 0; index < size; index++)
    files[`clusters/site-${index % clusters}/app-${index}.yaml`] = release(index);
  return createRepository(root, files, { shared: { "chart/templates/web.yaml": template(2) } });
}
