import {
  describe,
  get,
  HELM_RELEASE,
  installed,
  isUnresolved,
  settingOf,
  type Context,
  type Fact,
  type KubeObject,
} from "../../src/rule-kit/index.js";

const HELM_GATE = "spec.values.settings.featureGates.capacityBuffer";

function releaseWithGateOff(release: KubeObject): boolean {
  if ((get(release, "spec.chart.spec.chart") ?? get(release, "spec.chartRef.name")) !== "karpenter") return false;
  const gate = get(release, HELM_GATE);
  return gate === false || (gate === undefined && get(release, "spec.valuesFrom") === undefined);
}

function findGateOff(context: Context): Fact | undefined {
  const controllers = installed(context, "Karpenter");
  const mayBeOn = controllers.some((controller) => {
    const gates = settingOf(controller, { flag: "feature-gates", variable: "FEATURE_GATES" }) ?? "";
    return isUnresolved(gates) || /(^|,)\s*CapacityBuffer\s*=\s*(true|t|1)\s*(,|$)/i.test(gates);
  });
  if (mayBeOn) return undefined;
  const releases = context.head.list(HELM_RELEASE).items;
  // A release that turns the gate on rewrites the Deployment that runs now.
  if (releases.some((release) => get(release, HELM_GATE) === true)) return undefined;
  const [controller] = controllers;
  const object = controller?.deployment ?? releases.find(releaseWithGateOff);
  const path = controller ? [...controller.path, "env"] : HELM_GATE;
  return (
    object && { object, path, value: false, note: `${describe(object)} leaves the CapacityBuffer feature gate off` }
  );
}

/** Where Karpenter is shown to ignore CapacityBuffers. A Karpenter that cannot be seen is taken to read them. */
export function gateOff(context: Context): Fact | undefined {
  return context.memo("gate off", () => findGateOff(context));
}
