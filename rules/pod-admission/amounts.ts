// What LimitRanges and ResourceQuotas ask of one pod, or one claim.
import {
  containersOf,
  describe,
  findAll,
  formatAmount,
  get,
  getObject,
  getObjects,
  getString,
  isInScope,
  type JsonObject,
  type KubeObject,
  measureOf,
  parseQuantity,
  type Path,
  UNIT,
  usageOf,
} from "../../src/rule-kit/index.js";
import { containerName, type Refusal } from "./refusal.js";

type Amounts = (side: "requests" | "limits", resource: string) => bigint | undefined;

interface Breach {
  resource: string;
  bound: string;
  says: string;
}

function breachesOf(limit: JsonObject, amounts: Amounts): Breach[] {
  return findAll(limit, "{min,max,maxLimitRequestRatio}.*").flatMap(({ value, path }) => {
    const [bound, resource] = [String(path[0]), String(path[1])];
    const [allowed, request, most] = [parseQuantity(value), amounts("requests", resource), amounts("limits", resource)];
    if (allowed === undefined) return [];
    const given = [request, most].filter((amount) => amount !== undefined);
    const [needed, outside] =
      bound === "min"
        ? [request, given.find((amount) => amount < allowed)]
        : [most, given.findLast((amount) => amount > allowed)];
    const against = `a ${bound} of ${formatAmount(allowed, resource)}`;
    if (bound === "maxLimitRequestRatio") {
      if (request && most && most * UNIT <= allowed * request) return [];
      return {
        resource,
        bound,
        says: `has ${request && most ? `a ${resource} limit too far over its request` : `no ${resource} request or limit`}, against ${against}`,
      };
    }
    if (needed !== undefined && outside === undefined) return [];
    return {
      resource,
      bound,
      says: `has ${outside === undefined ? `no ${resource} ${bound === "min" ? "request" : "limit"}` : `${resource} ${formatAmount(outside, resource)}`}, against ${against}`,
    };
  });
}

function refusalsBy(range: KubeObject, type: string, subject: string, path: Path, amounts: Amounts): Refusal[] {
  return getObjects(range, "spec.limits")
    .filter((limit) => limit.type === type)
    .flatMap((limit) => breachesOf(limit, amounts))
    .map(({ resource, bound, says }) => ({
      ...{ by: range, path, key: `${range.metadata.name} ${subject} ${resource} ${bound}` },
      says: `${subject} ${says} in ${describe(range)}`,
      fix: `bring the ${resource} of ${subject} within that ${bound}`,
    }));
}

export function claimRefusals(claim: JsonObject, path: Path, ranges: readonly KubeObject[]): Refusal[] {
  const size = parseQuantity(get(claim, "spec.resources.requests.storage"));
  const subject = `claim ${getString(claim, "metadata.name") ?? ""}`;
  return size === undefined
    ? []
    : ranges.flatMap((range) => refusalsBy(range, "PersistentVolumeClaim", subject, path, () => size));
}

/** `written` is the template's spec, and `spec` the pod's, with its defaults. */
export function limitRefusals(written: JsonObject, spec: JsonObject, ranges: readonly KubeObject[]): Refusal[] {
  const ofContainers = containersOf(spec).flatMap(({ item, path }) => {
    const at = [...path, "resources"];
    const amounts: Amounts = (side, resource) => parseQuantity(get(item, ["resources", side, resource]));
    const inverted = Object.keys(getObject(item, "resources.limits") ?? {}).flatMap((resource): Refusal[] => {
      const [request = 0n, limit = 0n] = [amounts("requests", resource), amounts("limits", resource)];
      const by = ranges.find((range) =>
        findAll(range, "spec.limits.*.{default,max}.*").some((one) => one.path.at(-1) === resource),
      );
      if (!by || request <= limit || get(written, [...at, "limits", resource]) !== undefined) return [];
      const says = `${containerName(item)} requests ${resource} ${formatAmount(request, resource)}, over the default limit of ${formatAmount(limit, resource)} from ${describe(by)}`;
      return [
        {
          by,
          path: at,
          says,
          fix: `set a ${resource} limit in ${containerName(item)}`,
          key: `${containerName(item)} ${resource} default`,
        },
      ];
    });
    return [
      ...inverted,
      ...ranges.flatMap((range) => refusalsBy(range, "Container", containerName(item), at, amounts)),
    ];
  });
  const ofPod: Amounts = (side, resource) =>
    findAll(spec, `{containers.*.,initContainers.*.,}resources.${side}.*`).some(({ path }) => path.at(-1) === resource)
      ? usageOf(spec, { side, resource }, [])?.amount
      : undefined;
  return [...ofContainers, ...ranges.flatMap((range) => refusalsBy(range, "Pod", "the pod", ["containers"], ofPod))];
}

/** `isCounted`: quota-headroom follows this workload's pods. */
export function quotaRefusals(spec: JsonObject, quota: KubeObject, isCounted: boolean): Refusal[] {
  if (!isInScope(quota, spec, [])) return [];
  return findAll(quota, "spec.hard.*").flatMap(({ value, path: [, , step] }): Refusal[] => {
    const [name, hard] = [String(step), parseQuantity(value)];
    const measure = measureOf(name);
    if (!measure || hard === undefined) return [];
    const lacking =
      measure === "pods" || !/^(cpu|memory)$/.test(measure.resource) || spec.resources
        ? []
        : containersOf(spec)
            .filter(({ item }) => get(item, ["resources", measure.side, measure.resource]) === undefined)
            .map(({ item, path }) => ({
              ...{
                by: quota,
                path: [...path, "resources"],
                key: `${quota.metadata.name} ${containerName(item)} ${name}`,
              },
              says: `${containerName(item)} sets no ${measure.side}.${measure.resource}, which ${describe(quota)} counts`,
              fix: `set resources.${measure.side}.${measure.resource} in ${containerName(item)}`,
            }));
    const used = usageOf(spec, measure, [])?.amount ?? 0n;
    if (lacking.length > 0 || isCounted || used <= hard) return lacking;
    const says = `one pod takes ${formatAmount(used, name)} of ${name}, more than the whole of ${describe(quota)}`;
    return [
      {
        by: quota,
        path: ["containers"],
        says,
        fix: `ask for less ${name}`,
        key: `${quota.metadata.name} ${name}`,
      },
    ];
  });
}
