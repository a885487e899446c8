import { CLAIM, LABELS, SELECTOR, terms } from "./parts.js";

export function services(sample, n) {
  const service = (name, spec, ...edits) =>
    sample(
      "v1 Service",
      name,
      { spec: { ports: [{ port: 80 }], ...spec } },
      {
        skip: /^spec\.ports\[/,
        edits: edits.map((edit) => ({ spec: edit })),
      },
    );
  const external = { type: "ExternalName", externalName: "example.com", clusterIP: null };
  const balancer = { type: "LoadBalancer", externalTrafficPolicy: "Local" };
  const families = [["IPv6"], ["IPv6", "IPv4"]].map((ipFamilies) => ({
    ipFamilies,
    ipFamilyPolicy: "PreferDualStack",
  }));
  const single = { ipFamilies: ["IPv4"], ipFamilyPolicy: "SingleStack" };
  return [
    service(
      "plain",
      { selector: LABELS },
      { clusterIP: "None" },
      external,
      { ...balancer, loadBalancerClass: "a" },
      ...families,
    ),
    service(
      "headless",
      { clusterIP: "None", selector: LABELS },
      { clusterIP: "10.96.0.90" },
      { clusterIP: null, type: "NodePort" },
      { clusterIP: null, type: "LoadBalancer" },
      external,
      ...families,
    ),
    service("pinned", { clusterIP: `10.96.0.${20 + 10 * n}` }, { clusterIP: "None" }, external),
    service(
      "dual",
      { ipFamilies: ["IPv4", "IPv6"], ipFamilyPolicy: "RequireDualStack" },
      single,
      { ipFamilies: ["IPv4"] },
      { ...single, ipFamilies: ["IPv6"] },
    ),
    service("balancer", balancer, { healthCheckNodePort: 30050 }, { type: "ClusterIP", externalTrafficPolicy: null }),
    service(
      "classed",
      { ...balancer, loadBalancerClass: "a", healthCheckNodePort: 30010 + 10 * n },
      { type: "NodePort", loadBalancerClass: null, healthCheckNodePort: null },
      { externalTrafficPolicy: "Cluster", healthCheckNodePort: null },
    ),
    service(
      "external",
      { type: "ExternalName", externalName: "example.com" },
      { type: null, externalName: null, clusterIP: "None" },
    ),
  ];
}

export function storage(sample, n) {
  const claim = (name, spec, rest) => sample("v1 PersistentVolumeClaim", name, { spec: { ...CLAIM, ...spec } }, rest);
  const bound = (storage = "10Gi") => ({
    later: { spec: { volumeName: "pv" } },
    status: { phase: "Bound", capacity: { storage } },
  });
  const volume = (name, spec, rest) =>
    sample(
      "v1 PersistentVolume",
      name,
      { spec: { accessModes: ["ReadWriteOnce"], capacity: { storage: "1Gi" }, ...spec } },
      rest,
    );
  const type = (kind) => `storage.k8s.io/v1 ${kind}`;
  const annotated = { metadata: { annotations: { "volume.beta.kubernetes.io/storage-class": "old" } }, spec: CLAIM };
  const only = (pattern) => ({ grows: false, skip: new RegExp(`^spec\\.(?!${pattern})`) });
  return [
    sample(type("StorageClass"), "growing", {
      provisioner: "example.com/disk",
      allowVolumeExpansion: true,
      parameters: { type: "gp3" },
    }),
    sample(type("StorageClass"), "rigid", {
      provisioner: "example.com/disk",
      reclaimPolicy: "Retain",
      volumeBindingMode: "WaitForFirstConsumer",
    }),
    claim("bound", { storageClassName: `growing-${n}` }, bound()),
    claim("expanding", { storageClassName: `growing-${n}` }, { ...bound("2Gi"), ...only("resources") }),
    claim("rigid", { storageClassName: `rigid-${n}` }, { ...bound(), ...only("resources") }),
    claim(
      "static",
      { storageClassName: "", volumeName: "pv", selector: SELECTOR, volumeAttributesClassName: "gold" },
      { ...bound(), grows: false },
    ),
    claim("pending", {}),
    claim("cloned", { dataSource: { kind: "PersistentVolumeClaim", name: "bound" } }, only("dataSource")),
    sample("v1 PersistentVolumeClaim", "annotated", annotated, {
      ...only("none"),
      edits: ["old", "new"].map((storageClassName) => ({ spec: { storageClassName } })),
    }),
    volume(
      "csi",
      { csi: { driver: "example.com", volumeHandle: "a" }, volumeAttributesClassName: "gold" },
      {
        edits: [
          { spec: { nodeAffinity: { required: terms("zone") } } },
          { spec: { csi: { controllerExpandSecretRef: { name: "a", namespace: "b" } } } },
        ],
        skip: /^spec\.(?!csi|volume|persistent|storage|mount|access|capacity|claim)/,
      },
    ),
    volume(
      "local",
      { hostPath: { path: "/data" }, nodeAffinity: { required: terms("beta.kubernetes.io/os") } },
      {
        grows: false,
        edits: [
          { spec: { nodeAffinity: { required: terms("kubernetes.io/os") } } },
          { spec: { hostPath: null, nfs: { server: "a", path: "/b" } } },
        ],
      },
    ),
    sample(
      type("CSIDriver"),
      "plain",
      { spec: { podInfoOnMount: true } },
      { edits: [{ spec: { volumeLifecycleModes: ["Ephemeral"] } }] },
    ),
    sample(type("CSINode"), "plain", { spec: { drivers: [{ name: "a", nodeID: "b" }] } }),
    sample(type("CSIStorageCapacity"), "plain", { storageClassName: "a", nodeTopology: SELECTOR, capacity: "1Gi" }),
    sample(type("VolumeAttachment"), "plain", {
      spec: { attacher: "a", nodeName: "b", source: { persistentVolumeName: "c" } },
    }),
    sample(type("VolumeAttributesClass"), "plain", { driverName: "a", parameters: { iops: "1" } }),
  ];
}
