import { equal, get, getObject, isUnresolved, type KubeObject, type Path } from "../../src/rule-kit/index.js";
import { fillAt, fillPodSpec } from "./defaults.js";
import type { Guard } from "./guard.js";
import { allFixed, type Check, firstChange, fixed, isUnder, refusalAt, type Update, when } from "./update.js";

/** What may change in the template of a Job that is suspended and has not started. */
const SCHEDULING = "metadata spec.nodeSelector spec.tolerations spec.schedulingGates spec.affinity.nodeAffinity"
  .split(" ")
  .map((field) => `spec.template.${field}`);

function fill(object: KubeObject): KubeObject {
  const runsOnce = get(object, "spec.parallelism") === undefined;
  return fillAt(fillPodSpec(object, "spec.template.spec"), "spec", {
    completions: runsOnce ? 1 : undefined,
    parallelism: 1,
    completionMode: "NonIndexed",
  });
}

function isSchedulingEdit({ old, next }: Update, path: Path): boolean {
  if (SCHEDULING.some((pattern) => isUnder(path, pattern))) return true;
  const affinity = path.at(-1) === "affinity" && (get(next, path) ?? get(old, path));
  return Boolean(affinity) && Object.keys(affinity ?? {}).every((key) => key === "nodeAffinity");
}

const template: Check = (update) => {
  const suspend = get(update.old, "spec.suspend");
  const waits = (suspend === true || isUnresolved(suspend)) && get(update.old, "status.startTime") === undefined;
  const path = firstChange(update, "spec.template", (at) => waits && isSchedulingEdit(update, at));
  return refusalAt(path, `spec.template cannot change${waits ? ", except in where its pods are scheduled" : ""}`);
};

const completions: Check = (update) => {
  const { next } = update;
  if (get(next, "spec.completionMode") !== "Indexed") return fixed("spec.completions")(update);
  if (equal(get(next, "spec.completions"), get(next, "spec.parallelism"))) return undefined;
  const because = "spec.completions can change only together with spec.parallelism, to the same number";
  return refusalAt(firstChange(update, "spec.completions"), because);
};

const isManual = (job: KubeObject): boolean => get(job, "spec.manualSelector") === true;

const selector: Check = (update) => {
  const refusal = fixed("spec.selector")(update);
  const labels = Object.keys(getObject(update.next, "spec.selector.matchLabels") ?? {});
  const mayBeCopied = !update.isLive && !isManual(update.old) && labels.every((key) => key.endsWith("controller-uid"));
  return refusal && { ...refusal, unless: mayBeCopied ? "this is the selector that the server generated" : undefined };
};

const generatedSelector: Check = ({ old, next, replaces }) => {
  if (isManual(next)) return undefined;
  if (isManual(old)) return refusalAt("spec.manualSelector", "the server generates a selector only for a new Job");
  if (!replaces) return undefined;
  return refusalAt("spec", "replacing a Job drops the selector that the server generated, which cannot change", {
    remedy: `add Force=true to Replace=true in its sync options, so that it is recreated`,
  });
};

export const JOB: Guard = {
  watches: ["spec"],
  fill,
  checks: [
    when(({ replaces, next }) => !replaces || isManual(next), template),
    when(({ replaces, next }) => !replaces || isManual(next), selector),
    generatedSelector,
    completions,
    ...allFixed("spec", "completionMode podFailurePolicy successPolicy backoffLimitPerIndex managedBy"),
  ],
  remedy: () => "give the Job a new name",
};
