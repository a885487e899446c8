// What a Karpenter NodePool's requirements allow.
import { get, type JsonObject } from "../../base/json.js";
import { holds, parseSelector, type Requirement } from "../labels/selector.js";
import type { KubeObject } from "../object.js";
import { holdsUnresolved } from "../unresolved.js";

export const REQUIREMENTS = "spec.template.spec.requirements";

const AWS = "karpenter.k8s.aws/instance-";
const INSTANCE_TYPE = "node.kubernetes.io/instance-type";

const COMPARISONS: Record<string, (value: number, limit: number) => boolean> = {
  Gt: (value, limit) => value > limit,
  Gte: (value, limit) => value >= limit,
  Lt: (value, limit) => value < limit,
  Lte: (value, limit) => value <= limit,
};

export function meets(requirement: Requirement, labels: JsonObject): boolean {
  const compare = Object.hasOwn(COMPARISONS, requirement.operator) ? COMPARISONS[requirement.operator] : undefined;
  return compare ? compare(Number(labels[requirement.key]), Number(requirement.values[0])) : holds(requirement, labels);
}

/** With the template's labels, which Karpenter takes as requirements too. */
export function requirementsOf(pool: KubeObject): Requirement[] {
  const all = parseSelector({
    matchExpressions: get(pool, REQUIREMENTS),
    matchLabels: get(pool, "spec.template.metadata.labels"),
  });
  return all.filter(({ key, values }) => !holdsUnresolved([key, ...values]));
}

/** The values that a key is limited to. Undefined where no list names them. */
export function allowedValues(requirements: readonly Requirement[], key: string): string[] | undefined {
  const own = requirements.filter((one) => one.key === key);
  return own
    .find(({ operator }) => operator === "In")
    ?.values.filter((value) => own.every((one) => meets(one, { [key]: value })));
}

/** Whether some value of a key, or its absence, meets all that is asked of it. */
export function isSatisfiable(requirements: readonly Requirement[], key: string): boolean {
  const own = requirements.filter((one) => one.key === key);
  const named = own.flatMap(({ values }) => values);
  const nearby = named.flatMap((value) =>
    Array.from({ length: 2 * named.length + 3 }, (_, step) => String(Number(value) + step - named.length - 1)),
  );
  return [undefined, "any other", ...named, ...nearby].some((value) =>
    own.every((one) => meets(one, value === undefined ? {} : { [key]: value })),
  );
}

/** The labels that follow from the name of an EC2 instance type or family. */
export function impliedBy(key: string, value: string): Record<string, string> {
  const [, family, category, generation, traits = "", size] =
    /^(([a-z]+)(\d+)([-a-z]*))(?:\.(\S+))?$/.exec(value) ?? [];
  if (!family || !category || !generation || ![INSTANCE_TYPE, `${AWS}family`].includes(key)) return {};
  return {
    ...{ [`${AWS}family`]: family, [`${AWS}category`]: category, [`${AWS}generation`]: generation },
    ...(size && { [`${AWS}size`]: size }),
    ...(category !== "mac" && { "kubernetes.io/arch": traits.startsWith("g") || family === "a1" ? "arm64" : "amd64" }),
  };
}

function cpusOfSize(size: string | undefined): number {
  const times = /^(\d*)xlarge$/.exec(size ?? "")?.[1];
  return times === undefined ? (size === "large" ? 2 : 1) : 4 * Number(times || 1);
}

/** A floor for the CPUs of any node that the pool can launch. */
export function fewestCpus(pool: KubeObject): number {
  const requirements = requirementsOf(pool);
  const least = (key: string, cpus: (value: string) => number): number => {
    const values = allowedValues(requirements, key);
    return values?.length ? Math.min(...values.map(cpus)) : 1;
  };
  const bounds = requirements
    .filter(({ key, operator }) => /\/(instance|sku)-cpu$/.test(key) && operator.startsWith("Gt"))
    .map(({ operator, values }) => Number(values[0]) + Number(operator === "Gt"));
  const floors = [
    ...bounds,
    least(`${AWS}cpu`, Number),
    least(`${AWS}size`, cpusOfSize),
    least(INSTANCE_TYPE, (type) => cpusOfSize(impliedBy(INSTANCE_TYPE, type)[`${AWS}size`])),
  ];
  return Math.max(...floors.filter(Number.isInteger));
}
