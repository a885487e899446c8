// The Pod Security Standards.
import {
  containersOf,
  findAll,
  type Found,
  get,
  getObject,
  getStrings,
  holdsUnresolved,
  isUnresolved,
  type Json,
  type JsonObject,
  type KubeObject,
  label,
  parseVersion,
  type Path,
  toPath,
} from "../../src/rule-kit/index.js";
import { containerName, type Refusal } from "./refusal.js";

const ENFORCE = "pod-security.kubernetes.io/enforce";
const words = (text: string): string[] => text.split(/\s+/);

const CAPABILITIES = words(
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT",
);
const VOLUME_TYPES = words(
  "name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret",
);

/** By the minor version that allowed them. */
const SYSCTLS = {
  0: "kernel.shm_rmid_forced ip_local_port_range tcp_syncookies ping_group_range ip_unprivileged_port_start",
  27: "ip_local_reserved_ports",
  29: "tcp_keepalive_time tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes",
  32: "tcp_rmem tcp_wmem",
  37: "tcp_slow_start_after_idle tcp_notsent_lowat",
};

const CONTAINERS = "{containers,initContainers}.*";
const EITHER = `{${CONTAINERS}.,}securityContext`;

interface Subject {
  spec: JsonObject;
  minor: number;
}

/** Fields, each with a test for the values that it may have. */
type Limit = [at: string, allows: (value: Json, subject: Subject) => boolean];

const never = (value: Json): boolean => !value;
const among =
  (...allowed: Json[]) =>
  (value: Json): boolean =>
    allowed.includes(value);
const hasUserNamespace = ({ spec, minor }: Subject): boolean => minor >= 35 && spec.hostUsers === false;

const BASELINE: Limit[] = [
  ["{hostNetwork,hostPID,hostIPC,volumes.*.hostPath}", never],
  [`${CONTAINERS}.{securityContext.privileged,ports.*.hostPort}`, never],
  [`${CONTAINERS}.securityContext.capabilities.add.*`, among(...CAPABILITIES)],
  [`${CONTAINERS}.securityContext.procMount`, (value, subject) => value === "Default" || hasUserNamespace(subject)],
  [
    `${CONTAINERS}.{livenessProbe,readinessProbe,startupProbe,lifecycle.*}.{httpGet,tcpSocket}.host`,
    (value, { minor }) => !value || minor < 34,
  ],
  [`${EITHER}.{windowsOptions.hostProcess,seLinuxOptions.user,seLinuxOptions.role}`, never],
  [`${EITHER}.appArmorProfile.type`, among("RuntimeDefault", "Localhost")],
  [`${EITHER}.seccompProfile.type`, (value, { minor }) => value !== "Unconfined" || minor < 19],
  [
    `${EITHER}.seLinuxOptions.type`,
    (value, { minor }) =>
      among("", "container_t", "container_init_t", "container_kvm_t")(value) ||
      (value === "container_engine_t" && minor >= 31),
  ],
  [
    "securityContext.sysctls.*.name",
    (value, { minor }) =>
      Object.entries(SYSCTLS).some(
        ([since, names]) =>
          minor >= Number(since) &&
          words(names).some((name) => value === (name.includes(".") ? name : `net.ipv4.${name}`)),
      ),
  ],
];

const isWindows = ({ spec, minor }: Subject): boolean => minor >= 25 && get(spec, "os.name") === "windows";

const RESTRICTED: Limit[] = [
  [
    `${CONTAINERS}.securityContext.capabilities.add.*`,
    (value, subject) => value === "NET_BIND_SERVICE" || subject.minor < 22 || isWindows(subject),
  ],
  [`${CONTAINERS}.securityContext.procMount`, among("Default")],
  [`${EITHER}.runAsUser`, (value, subject) => value !== 0 || subject.minor < 23 || hasUserNamespace(subject)],
  [`${EITHER}.runAsNonRoot`, (value, subject) => value === true || hasUserNamespace(subject)],
];

/** What each container must have under `restricted`: the field, what to write, and whether that is so. */
function demandsOn(own: Json | undefined, subject: Subject): [string, Json, boolean][] {
  const inherited = (field: string): Json | undefined =>
    get(own, field) ?? get(subject.spec, `securityContext.${field}`);
  const isSpared = (since: number): boolean => subject.minor < since || isWindows(subject);
  return [
    ["runAsNonRoot", true, inherited("runAsNonRoot") !== undefined || hasUserNamespace(subject)],
    ["allowPrivilegeEscalation", false, get(own, "allowPrivilegeEscalation") === false || isSpared(8)],
    ["seccompProfile.type", "RuntimeDefault", inherited("seccompProfile.type") !== undefined || isSpared(19)],
    ["capabilities.drop", ["ALL"], getStrings(own, "capabilities.drop").includes("ALL") || isSpared(22)],
  ];
}

export function podSecurityRefusals(
  pod: KubeObject,
  namespace: KubeObject | undefined,
  serverMinor: () => number | undefined,
): Refusal[] {
  const level = namespace && label(namespace, ENFORCE);
  if (!namespace || (level !== "baseline" && level !== "restricted")) return [];
  const spec = getObject(pod, "spec") ?? {};
  const pinned = parseVersion(label(namespace, `${ENFORCE}-version`))?.[1];
  const subject = { spec, minor: Math.min(pinned ?? Infinity, serverMinor() ?? Infinity) };
  const refusal = (path: Path, fault: string, fix: string): Refusal => {
    const container = /ontainers$/.test(String(path[0])) ? getObject(spec, path.slice(0, 2)) : undefined;
    const says = `${container ? containerName(container) : "the pod"} ${fault}`;
    return { by: namespace, path, says: `${says}, against Pod Security's ${level} level`, fix, key: says };
  };
  const forbidden = ({ path, value }: Found): Refusal => {
    const field = path.filter((step) => typeof step === "string" && !/ontainers$/.test(step)).join(".");
    return refusal(path, `has ${field}${typeof value === "object" ? "" : ` ${String(value)}`}`, `remove ${field}`);
  };
  const limits = level === "restricted" ? [...BASELINE, ...RESTRICTED] : BASELINE;
  const profiles = Object.entries(getObject(pod, "metadata.annotations") ?? {}).filter(
    ([key, value]) => key.startsWith("container.apparmor.security.beta.kubernetes.io/") && value === "unconfined",
  );
  const refusals = [
    ...limits
      .flatMap(([at, allows]) =>
        findAll(spec, at).filter(({ value }) => !isUnresolved(value) && !allows(value, subject)),
      )
      .map(forbidden),
    ...profiles.map(([key]) => refusal([], `has the annotation ${key}: unconfined`, "remove the annotation")),
  ];
  if (level === "baseline") return refusals;
  return [
    ...refusals,
    ...findAll(spec, "volumes.*.*")
      .filter(({ path }) => !VOLUME_TYPES.includes(String(path[2])))
      .map(forbidden),
    ...containersOf(spec).flatMap(({ item, path }) =>
      holdsUnresolved([item.securityContext ?? null, spec.securityContext ?? null])
        ? []
        : demandsOn(item.securityContext, subject).flatMap(([field, set, isMet]) => {
            const [at, wanted] = [[...path, "securityContext"], JSON.stringify(set).replaceAll('"', "")];
            const lack = refusal(
              at,
              `lacks ${field}: ${wanted}`,
              `set securityContext.${field} to ${wanted} in ${containerName(item)}`,
            );
            return isMet ? [] : { ...lack, edit: { path: [...at, ...toPath(field)], set } };
          }),
    ),
  ];
}
