// Objects as admission sees them: decoded into Go's types, with the defaults that policies commonly read.
import { unique } from "../../base/collections.js";
import { findAll } from "../../base/find-all.js";
import { get, getObject, getObjects, getString, isObject, type Json, type JsonObject } from "../../base/json.js";
import { withValue } from "../../base/with-value.js";
import { isBuiltIn } from "../groups.js";
import { type GroupKind, kindOf, type KubeObject } from "../object.js";
import { amountIn } from "./pod-usage.js";
import { containersOf, podSpecOf, podSpecPath, podTemplateOf } from "./workload.js";

const textAmounts = (amounts: Json | undefined): JsonObject | undefined =>
  isObject(amounts)
    ? Object.fromEntries(
        Object.entries(amounts).map(([name, amount]) => [name, typeof amount === "number" ? String(amount) : amount]),
      )
    : undefined;

function admittedContainer(container: JsonObject): JsonObject {
  const image = getString(container, "image") ?? "";
  const isLatest = image.endsWith(":latest") || !/[:@][^/]*$/.test(image);
  const [requests, limits] = ["requests", "limits"].map((side) => textAmounts(get(container, ["resources", side])));
  return {
    imagePullPolicy: isLatest ? "Always" : "IfNotPresent",
    ...container,
    resources: { ...getObject(container, "resources"), ...(requests && { requests }), ...(limits && { limits }) },
    ...(container.ports && { ports: getObjects(container, "ports").map((port) => ({ protocol: "TCP", ...port })) }),
  };
}

function withContainers(spec: JsonObject, map: (container: JsonObject) => JsonObject): JsonObject {
  return containersOf(spec).reduce((all, { item, path }) => withValue(all, path, map(item)), spec);
}

const POD_DEFAULTS = {
  restartPolicy: "Always",
  dnsPolicy: "ClusterFirst",
  schedulerName: "default-scheduler",
  terminationGracePeriodSeconds: 30,
  securityContext: {},
};

const SPEC_DEFAULTS: Readonly<Record<GroupKind, JsonObject>> = {
  "Deployment.apps": { replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 },
  "StatefulSet.apps": { replicas: 1, revisionHistoryLimit: 10 },
  Service: { type: "ClusterIP", sessionAffinity: "None" },
};

export function asAdmitted(object: KubeObject): KubeObject {
  const [spec, defaults] = [podSpecOf(object), SPEC_DEFAULTS[kindOf(object)]];
  const filled = defaults ? withValue(object, "spec", { ...defaults, ...getObject(object, "spec") }) : object;
  return spec && isBuiltIn(object)
    ? withValue(filled, podSpecPath(object), withContainers({ ...POD_DEFAULTS, ...spec }, admittedContainer))
    : filled;
}

/** The pod that a workload's controller asks for, once the namespace's LimitRanges have filled it in. */
export function podOf(workload: KubeObject, ranges: readonly KubeObject[]): KubeObject {
  const offered = ranges.flatMap((range) =>
    findAll(range, "spec.limits.*.{default,defaultRequest,max,min}.*").map(({ path }) => String(path.at(-1))),
  );
  const withAmounts = (container: JsonObject): JsonObject =>
    unique([...Object.keys(getObject(container, "resources.limits") ?? {}), ...offered])
      .flatMap((resource) => (["requests", "limits"] as const).map((side) => ({ side, resource })))
      .reduce(
        (filled, measure) =>
          withValue(filled, ["resources", measure.side, measure.resource], amountIn(container, measure, ranges)),
        container,
      );
  const { name, namespace } = workload.metadata;
  return asAdmitted({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { ...getObject(podTemplateOf(workload), "metadata"), name, namespace },
    spec: withContainers({ serviceAccountName: "default", ...podSpecOf(workload) }, withAmounts),
  });
}
