import {
  get,
  getString,
  isObject,
  withValue,
  type Json,
  type JsonObject,
  type KubeObject,
} from "../../src/rule-kit/index.js";

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

/** Maps whose keys are the user's own, and whose values are stored as they are. */
const FREE_MAPS = words(`labels annotations matchLabels nodeSelector data binaryData parameters volumeAttributes
  options limits overhead`);

// The server's types cannot tell a zero from an unset field, unless the field is a pointer.
const UNSET_IF_EMPTY = words("metadata resources requests status capacity deprecatedSource");
const UNSET_IF_ZERO = words(`hostNetwork hostPID hostIPC readOnly stdin stdinOnce tty hostPort initialDelaySeconds
  timeoutSeconds periodSeconds successThreshold failureThreshold healthCheckNodePort chapAuthDiscovery
  chapAuthSession sslEnabled generation count deprecatedCount`);
const KEPT_IF_BLANK = words("storageClassName volumeAttributesClassName runtimeClassName");

function pullPolicyOf(image = ""): string {
  const [, tag, digest] = /^(?:.*\/)?[^:@]*(?::([^@]*))?(@.*)?$/.exec(image) ?? [];
  return tag === "latest" || (image !== "" && tag === undefined && digest === undefined) ? "Always" : "IfNotPresent";
}

const container = (given: JsonObject): JsonObject => ({
  imagePullPolicy: pullPolicyOf(getString(given, "image")),
  terminationMessagePath: "/dev/termination-log",
  terminationMessagePolicy: "File",
});
const PROBE = { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 };
const FILES = { defaultMode: 0o644 };

/** Defaults by the name of the field that holds the map, or the list of maps. */
const DEFAULTS = new Map<string, JsonObject | ((given: JsonObject) => JsonObject)>(
  Object.entries({
    containers: container,
    initContainers: container,
    ports: { protocol: "TCP" },
    livenessProbe: PROBE,
    readinessProbe: PROBE,
    startupProbe: PROBE,
    httpGet: { path: "/", scheme: "HTTP" },
    fieldRef: { apiVersion: "v1" },
    resourceFieldRef: { divisor: "0" },
    fileKeyRef: { optional: false },
    volumes: (given: JsonObject) => (Object.keys(given).length === 1 ? { emptyDir: {} } : {}),
    secret: FILES,
    configMap: FILES,
    downwardAPI: FILES,
    projected: FILES,
    serviceAccountToken: { expirationSeconds: 3600 },
    iscsi: { iscsiInterface: "default" },
    rbd: { pool: "rbd", user: "admin", keyring: "/etc/ceph/keyring" },
    azureDisk: { cachingMode: "ReadWrite", kind: "Shared", fsType: "ext4" },
    scaleIO: { storageMode: "ThinProvisioned", fsType: "xfs" },
    onPodConditions: { status: "True" },
    roleRef: { apiGroup: "rbac.authorization.k8s.io" },
    exactly: requestDefaults,
    firstAvailable: requestDefaults,
  }),
);

function requestDefaults({ allocationMode = "ExactCount" }: JsonObject): JsonObject {
  return { allocationMode, ...(allocationMode === "ExactCount" && { count: 1 }) };
}

/** `given` with the fields that it lacks. Its own come first, so that a finding follows the file's order. */
export function orDefaults<T extends JsonObject>(given: T, defaults: JsonObject): T {
  return { ...given, ...Object.fromEntries(Object.entries(defaults).filter(([key]) => given[key] === undefined)) };
}

/** Fills in the map at a path, and makes it if it is missing. */
export function fillAt(object: KubeObject, path: string, defaults: JsonObject): KubeObject {
  const given = get(object, path) ?? {};
  return isObject(given) ? withValue(object, path, orDefaults(given, defaults)) : object;
}

function storedMap(map: JsonObject, name: string, parent: string): JsonObject | undefined {
  const isFree = FREE_MAPS.has(name);
  const entries = Object.entries(map)
    .map(([key, value]): [string, Json | undefined] => [key, isFree ? (value ?? undefined) : stored(value, key, name)])
    .filter(([, value]) => value !== undefined);
  const isPodResources = name === "resources" && parent === "spec";
  if (entries.length === 0 && (isFree || UNSET_IF_EMPTY.has(name)) && !isPodResources) return undefined;
  const given = Object.fromEntries(entries);
  const defaults = DEFAULTS.get(name) ?? {};
  const filled = orDefaults(given, typeof defaults === "function" ? defaults(given) : defaults);
  return parent === "volumeClaimTemplate" && name === "spec"
    ? orDefaults(filled, { volumeMode: "Filesystem" })
    : filled;
}

/** A built-in kind's field as the server stores it: with the defaults that go by name, and without zero values. */
export function stored(value: Json | undefined, name: string, parent = ""): Json | undefined {
  if (isObject(value)) return storedMap(value, name, parent);
  if (Array.isArray(value)) {
    return value.length === 0
      ? undefined
      : value.map((item) => (isObject(item) && storedMap(item, name, parent)) || item);
  }
  if (value === "") return KEPT_IF_BLANK.has(name) ? value : undefined;
  return value === null || (!value && UNSET_IF_ZERO.has(name)) ? undefined : value;
}

/** The defaults of a pod's spec, in a Pod or a template. */
export function fillPodSpec(object: KubeObject, path: string): KubeObject {
  const account = get(object, `${path}.serviceAccountName`) ?? get(object, `${path}.serviceAccount`);
  // The deprecated name is an alias, so it brings back an account that only the new name gives up.
  return fillAt(withValue(object, `${path}.serviceAccount`, account), path, {
    serviceAccountName: account,
    dnsPolicy: "ClusterFirst",
    restartPolicy: "Always",
    schedulerName: "default-scheduler",
    securityContext: {},
    terminationGracePeriodSeconds: 30,
  });
}
