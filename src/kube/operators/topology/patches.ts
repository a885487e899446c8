import jsonPatch, { type Operation } from "fast-json-patch";
import { unique } from "../../../base/collections.js";
import {
  get,
  getString,
  getStrings,
  itemsAt,
  segmentsOf,
  type Json,
  type JsonObject,
  type Path,
} from "../../../base/json.js";
import { withValue } from "../../../base/with-value.js";
import type { KubeObject } from "../../object.js";
import { isOfType, MATCHED_BY, namesClass, type Entry, type Part, type Slot } from "./parts.js";

/** Evaluates Go templates, and reads each result as YAML. A string says why that could not be done. */
export type FillTemplates = (texts: readonly string[], data: JsonObject) => (Json | undefined)[] | string;

/** One JSON patch of a ClusterClass. */
export interface Step extends Entry {
  enabledIf: string | undefined;
}

export interface Patched {
  /** Undefined where the template is out of sight, or a step has failed. */
  template: KubeObject | undefined;
  operations: JsonObject[];
  failure?: { path: Path; why: string };
}

/** The steps that a class has for one of a part's templates. */
export function stepsFor(clusterClass: KubeObject, { role, item: own }: Part, slot: Slot): Step[] {
  const selects = (selector: Json | undefined): boolean => {
    const match = get(selector, ["matchResources", MATCHED_BY[role]]);
    return (
      isOfType(slot, selector) &&
      (match === true || getStrings(match, "names").some((name) => namesClass(name, getString(own, "class") ?? "")))
    );
  };
  return itemsAt(clusterClass, "spec.patches").flatMap((patch) =>
    itemsAt(clusterClass, [...patch.path, "definitions"])
      .filter(({ item }) => selects(item.selector))
      .flatMap(({ path }) => itemsAt(clusterClass, [...path, "jsonPatches"]))
      .map((step) => ({ ...step, enabledIf: getString(patch.item, "enabledIf") })),
  );
}

function filled(
  texts: (string | undefined)[],
  data: JsonObject,
  fill: FillTemplates,
): Map<string | undefined, Json | undefined> | string {
  const distinct = unique(texts.flatMap((text) => text ?? []));
  const values = distinct.length > 0 ? fill(distinct, data) : [];
  return typeof values === "string" ? values : new Map(distinct.map((text, index) => [text, values[index]]));
}

/** A provider's webhook adds empty maps and defaults that Git's template lacks, and classes rely on them. */
function withParents(template: KubeObject, { op, path, value }: JsonObject): KubeObject {
  const steps = segmentsOf(typeof path === "string" ? path : "");
  if (op === "remove") return template;
  return /^[-0]$/.test(steps.at(-1) ?? "")
    ? withValue(template, steps.slice(0, -1), [value ?? null])
    : withValue(template, steps, value);
}

/** A string says why the outcome is unknown. */
export function patched(
  template: KubeObject | undefined,
  steps: Step[],
  data: JsonObject,
  { fill, isStored }: { fill: FillTemplates; isStored: boolean },
): Patched | string {
  const switches = filled(
    steps.map(({ enabledIf }) => enabledIf),
    data,
    fill,
  );
  if (typeof switches === "string") return switches;
  const enabled = steps.filter(({ enabledIf }) => !enabledIf || switches.get(enabledIf) === true);
  const values = filled(
    enabled.map(({ item }) => getString(item, "valueFrom.template")),
    data,
    fill,
  );
  if (typeof values === "string") return values;

  const operations: JsonObject[] = [];
  let result = structuredClone(template);
  for (const { item, path } of enabled) {
    const variable = getString(item, "valueFrom.variable");
    const value =
      variable === undefined
        ? (item.value ?? values.get(getString(item, "valueFrom.template")) ?? null)
        : get(
            data,
            variable
              .split(/[.[\]]+/)
              .filter(Boolean)
              .map((step) => (/^\d+$/.test(step) ? Number(step) : step)),
          );
    if (value === undefined)
      return {
        template: undefined,
        operations,
        failure: { path, why: `it reads ${variable ?? ""}, which has no value` },
      };
    const operation = { op: item.op, path: item.path, value };
    operations.push(operation);
    try {
      result &&= jsonPatch.applyOperation(result, structuredClone(operation) as Operation, true).newDocument;
    } catch {
      if (result && !isStored) result = withParents(result, operation);
      else
        return {
          template: undefined,
          operations,
          failure: { path, why: `the template has no place at ${getString(item, "path") ?? ""}` },
        };
    }
  }
  return { template: result, operations };
}
