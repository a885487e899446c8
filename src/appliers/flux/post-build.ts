import { getOrAdd, oncePer } from "../../base/collections.js";
import { get, getObject, getObjects, getString, type JsonObject } from "../../base/json.js";
import { valueOf } from "../../kube/lookup.js";
import { annotation, describe, isKubeObject, type KubeObject, label } from "../../kube/object.js";
import { holdsSecrets } from "../../kube/secrets/recognise.js";
import { isUnresolved } from "../../kube/unresolved.js";
import { derivedUnit } from "../../render/derived-unit.js";
import { gapsOf, rendered } from "../../render/manifest-index.js";
import type { Output, Rendered, Unit } from "../../render/unit.js";
import { type Sync, type SyncContext, WAIT } from "../sync.js";
import { substitute, type Variables } from "./substitute.js";
import { variableProblems } from "./variable-problems.js";

const OPT_OUT = "kustomize.toolkit.fluxcd.io/substitute";

/** Undefined where Flux does not substitute at all. */
export function variablesOf(object: KubeObject, sync: Sync, context: SyncContext): Variables | undefined | typeof WAIT {
  const variables: Variables = { values: {}, complete: true };
  const add = (values: JsonObject | undefined, hidden: boolean): void => {
    for (const [name, value] of Object.entries(values ?? {})) {
      const isKnown = !hidden && typeof value !== "object" && !isUnresolved(value);
      variables.values[name] = isKnown ? String(value).replaceAll("\n", "") : null;
    }
  };
  for (const reference of getObjects(object, "spec.postBuild.substituteFrom")) {
    const [kind = "", name = ""] = [getString(reference, "kind"), getString(reference, "name")];
    const source = valueOf(context.cluster.get({ kind, name, namespace: object.metadata.namespace }));
    if (!source && context.canWait) return WAIT;
    if (source) sync.dependsOn(source);
    else variables.complete = false;
    add({ ...getObject(source, "data"), ...getObject(source, "stringData") }, kind === "Secret");
  }
  add(getObject(object, "spec.postBuild.substitute"), false);
  const always = get(object, "spec.postBuild.substituteStrategy") === "Always";
  return always || !variables.complete || Object.keys(variables.values).length > 0 ? variables : undefined;
}

const optsOut = ({ object }: Rendered): boolean =>
  [annotation(object, OPT_OUT), label(object, OPT_OUT)].includes("disabled");

/** An applier makes its units anew after each wait, so it must ask the ones that it waited for. */
const unitsByKey = oncePer<object, Map<string, Unit>>(() => new Map());

/** Flux checks the names as it substitutes in an object, so objects that all opt out spare it that. Throws Pending. */
export function checkVariableNames(
  object: KubeObject,
  variables: Variables | undefined,
  sync: Sync,
  { render }: SyncContext,
  given: Unit[],
): void {
  const refused = Object.keys(variables?.values ?? {}).filter(
    (name) => !/^[_a-zA-Z]\w*$/.test(name) && !isUnresolved(name),
  );
  if (refused.length === 0) return;
  const units = rendered(given.map((unit) => getOrAdd(unitsByKey(render.run), `${unit.id} ${unit.key}`, () => unit)));
  const isCertain = units.some((unit) => !unit.output().objects.every(optsOut));
  if (!isCertain && units.every((unit) => gapsOf(unit, unit.output()).length === 0)) return;
  for (const name of refused) {
    sync.stops({
      severity: isCertain ? "error" : "warning",
      message: `${describe(object)} has the variable ${name}, and Flux refuses such a name whether or not it is used`,
      remedy: `rename ${name}, with only letters, digits and underscores`,
      near: [name],
    });
  }
}

/** The values of the variables that a Secret names. */
function flowingInto(object: KubeObject, variables: Variables | undefined): string[] {
  const names =
    variables && holdsSecrets(object) ? (JSON.stringify(object).match(/(?<=ENC\[[^\]]*\$\{)\w+/g) ?? []) : [];
  return names.flatMap((name) => getString(variables?.values, [name]) ?? []);
}

export function withCommonMetadata(object: KubeObject, common: JsonObject | undefined): KubeObject {
  if (!common) return object;
  const metadata = { ...object.metadata };
  for (const map of ["labels", "annotations"]) {
    if (common[map]) metadata[map] = { ...getObject(metadata, map), ...getObject(common, map) };
  }
  return { ...object, metadata };
}

/** Base and head mostly have the same build, and the same variables. */
const resultsFor = oncePer<Output["objects"], Map<string, Rendered[]>>(() => new Map());

/** A unit with what Flux does after the build: variables, then `commonMetadata`. */
export function withPostBuild(
  unit: Unit,
  { render }: SyncContext,
  variables: Variables | undefined,
  common: JsonObject | undefined,
): Unit {
  const mayHoldVariables = unit.type !== "file" || render.tree.text(unit.root)?.includes("$") === true;
  const used = mayHoldVariables ? variables : undefined;
  if (!used && !common) return unit;
  const applyTo = (item: Rendered): Rendered => {
    const { object } = item;
    render.sources.secrets.note(flowingInto(object, used));
    const substituted = used && !optsOut(item) ? substitute(object, used) : object;
    return { ...item, object: withCommonMetadata(isKubeObject(substituted) ? substituted : object, common) };
  };
  return derivedUnit(unit, [used, common], (built) => ({
    ...built,
    objects: getOrAdd(resultsFor(built.objects), JSON.stringify([used, common]), () => built.objects.map(applyTo)),
    variableProblems: () => [
      ...(built.variableProblems?.() ?? []),
      ...built.objects.flatMap((item) => (used && !optsOut(item) ? variableProblems(item, used, unit) : [])),
    ],
  }));
}
