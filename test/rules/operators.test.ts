import { describe } from "vitest";
import { refusals } from "../support/refusals.js";
import { object } from "../support/shop.js";
const hours = (count) => `${count}h`;

describe("CloudNativePG", () => {
  const tablespace = (size) => [{ name: "index", storage: { size } }];
  const cluster = object("postgresql.cnpg.io/v1", "Cluster", "db", {
    spec: {
      instances: 3,
      imageName: "postgresql:16.4",
      storage: { size: "10Gi" },
      walStorage: { size: "2Gi" },
      tablespaces: tablespace("2Gi"),
    },
  });
  refusals(cluster, "spec", [
    ["storage.size", "9Gi", "10240Mi"],
    ["walStorage", undefined, { size: "3Gi" }],
    ["tablespaces", tablespace("1Gi"), tablespace("3Gi")],
    ["postgresUID", 999, 26],
    ["replicationSlots.highAvailability.slotPrefix", "_ha_", "_cnpg_"],
    ["imageName", "postgresql:15.8", "mirror:5000/postgresql:16.1"],
    ["postgresql.parameters.wal_level", "minimal", "replica"],
    ["maxSyncReplicas", 3, 2],
    ["minSyncReplicas", 1, 0],
    ["bootstrap", { initdb: {}, recovery: {} }, { initdb: {} }],
  ]);
});

describe("cert-manager", () => {
  const certificate = object("cert-manager.io/v1", "Certificate", "web", {
    spec: { dnsNames: ["a.example"], secretName: "web", issuerRef: { name: "ca" } },
  });
  refusals(certificate, "spec", [
    ["dnsNames", undefined, ["b.example"]],
    ["commonName", "a".repeat(65), "a".repeat(64)],
    ["ipAddresses", ["a.example"], ["10.0.0.1"]],
    ["duration", "90d", hours(2160)],
    ["duration", "59m", hours(1)],
    ["renewBefore", hours(2160), hours(360)],
    ["issuerRef", { name: "ca", kind: "Vault" }, { name: "ca", kind: "Vault", group: "example.com" }],
    ["privateKey", { size: 256 }, { size: 256, algorithm: "ECDSA" }],
  ]);
  const acme = { server: "https://acme.example", privateKeySecretRef: { name: "key" } };
  refusals(object("cert-manager.io/v1", "Issuer", "ca", { spec: { acme } }), "spec", [
    ["selfSigned", {}, undefined],
    ["acme.solvers", [{ http01: {}, dns01: {} }], [{ http01: {} }, { dns01: {} }]],
  ]);
});

describe("KEDA", () => {
  const scaler = object("keda.sh/v1alpha1", "ScaledObject", "web", {
    spec: { scaleTargetRef: { name: "web" }, triggers: [{ type: "cpu" }] },
  });
  const named = (...names) => names.map((name) => ({ type: "cron", name }));
  refusals(scaler, "spec", [
    ["triggers", [], named("a")],
    ["triggers", named("a", "a"), named("a", "b")],
    ["triggers.0.useCachedMetrics", true, false],
    ["fallback", { failureThreshold: 3, replicas: 2 }, undefined],
    ["minReplicaCount", 0, 1],
  ]);
  refusals(scaler, "metadata", [["name", "a".repeat(55), "a".repeat(54)]], "created");
});

describe("External Secrets", () => {
  const keys = (...names) => names.map((secretKey) => ({ secretKey, remoteRef: { key: "a" } }));
  refusals(object("external-secrets.io/v1", "ExternalSecret", "web", { spec: { data: keys("a") } }), "spec", [
    ["data", undefined, keys("b")],
    ["data", keys("a", "a"), keys("a", "b")],
    ["target", { deletionPolicy: "Delete", creationPolicy: "Merge" }, { deletionPolicy: "Delete" }],
    ["dataFrom", [{ find: {}, extract: {} }], [{ find: {} }, { extract: {} }]],
  ]);
});
