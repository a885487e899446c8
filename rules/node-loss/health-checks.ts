import {
  CLUSTER,
  CLUSTER_CLASS,
  findAll,
  get,
  getString,
  kindOf,
  MACHINE_HEALTH_CHECK,
  versionOf,
  type Found,
  type GroupKind,
  type KubeObject,
  type Violation,
} from "../../src/rule-kit/index.js";

const IN_TOPOLOGY = "{controlPlane,workers.machineDeployments.*}.{healthCheck,machineHealthCheck}";

/** Where each kind defines health checks. */
export const HEALTH_CHECKS: Readonly<Record<GroupKind, string>> = {
  [MACHINE_HEALTH_CHECK]: "spec",
  [CLUSTER]: `spec.topology.${IN_TOPOLOGY}`,
  [CLUSTER_CLASS]: `spec.${IN_TOPOLOGY}`,
};

const WHEN_HEALTHY =
  /^((Ready|Available|NodeReady|NodeHealthy|InfrastructureReady)=True|((Memory|Disk|PID)Pressure|NetworkUnavailable)=False)$/;
const CONDITIONS = "{unhealthyConditions,checks.unhealthyNodeConditions,checks.unhealthyMachineConditions}.*";
const CAPS = "{maxUnhealthy,unhealthyRange,remediation.triggerIf.*,remediation.maxInFlight}";

function conditionFaults({ value: check, path: at }: Found, name: string): Violation[] {
  return findAll(check, CONDITIONS).flatMap(({ value, path }): Violation[] => {
    const condition = `${getString(value, "type") ?? ""}=${getString(value, "status") ?? ""}`;
    const place = { path: [...at, ...path], key: `${name} ${condition}` };
    if (WHEN_HEALTHY.test(condition)) {
      const message = `Healthy Machines will be replaced without end, because the health check takes ${condition} for a fault`;
      return [
        { severity: "error", message, remedy: "name the status that the condition has on a broken node", ...place },
      ];
    }
    const timeout = get(value, "timeoutSeconds") ?? get(value, "timeout");
    if (condition !== "Ready=False" || (timeout !== 0 && timeout !== "0s")) return [];
    const message = "New Machines will be replaced as they start, because the health check allows Ready=False no time";
    return [{ severity: "warning", message, remedy: "allow a few minutes, such as 300 seconds", ...place }];
  });
}

/** A control plane replaces one Machine at a time by itself. */
function isForWorkers({ value, path }: Found): boolean {
  return (
    !path.includes("controlPlane") &&
    !JSON.stringify(get(value, "selector") ?? "").includes("cluster.x-k8s.io/control-plane")
  );
}

function checksIn(object: KubeObject | undefined): (Found & { name: string })[] {
  return findAll(object, (object && HEALTH_CHECKS[kindOf(object)]) ?? "")
    .filter(
      ({ value }) => (get(value, "enabled") ?? get(value, "enable")) !== false && findAll(value, CONDITIONS).length > 0,
    )
    .map((found) => {
      const holder = get(object, found.path.slice(0, -1));
      return { ...found, name: getString(holder, "name") ?? getString(holder, "class") ?? "" };
    });
}

const isCapped = ({ value }: Found): boolean => findAll(value, CAPS).some((cap) => cap.value !== "100%");

export function healthCheckFaults(object: KubeObject, old: KubeObject | undefined): Violation[] {
  return checksIn(object).flatMap((check) => {
    // To write 100% into a new check is a choice. To raise a cap to it removes the cap.
    const wasCapped = checksIn(old).some((one) => one.name === check.name && isCapped(one));
    const isOpen = isForWorkers(check) && !isCapped(check) && (wasCapped || findAll(check.value, CAPS).length === 0);
    const uncapped: Violation = {
      severity: "warning",
      message:
        "The health check has no cap, so a network fault that makes every node look unhealthy replaces them all at once",
      remedy: `set ${versionOf(object.apiVersion) === "v1beta2" ? "remediation.triggerIf.unhealthyLessThanOrEqualTo" : "maxUnhealthy"}, such as to 40%`,
      path: check.path,
      key: `${check.name} cap`,
    };
    return [...conditionFaults(check, check.name), ...(isOpen ? [uncapped] : [])];
  });
}
