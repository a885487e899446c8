import { digest } from "../../base/digest.js";
import { get, getObject, getObjects, getString, type JsonObject } from "../../base/json.js";
import { valueOf } from "../../kube/lookup.js";
import { annotation, isKubeObject, label, type KubeObject } from "../../kube/object.js";
import { holdsSecrets } from "../../kube/secrets/recognise.js";
import { isUnresolved } from "../../kube/unresolved.js";
import type { Output, Unit } from "../../render/unit.js";
import { WAIT, type Sync, type SyncContext } from "../sync.js";
import { substitute, type Variables } from "./substitute.js";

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
  return always || Object.keys(variables.values).length > 0 ? variables : undefined;
}

/** The values of the variables that a Secret names. */
function flowingInto(object: KubeObject, variables: Variables | undefined): string[] {
  const names =
    variables && holdsSecrets(object) ? (JSON.stringify(object).match(/(?<=ENC\[[^\]]*\$\{)\w+/g) ?? []) : [];
  return names.flatMap((name) => getString(variables?.values, [name]) ?? []);
}

function finish(object: KubeObject, variables: Variables | undefined, common: JsonObject | undefined): KubeObject {
  const optsOut = [annotation(object, OPT_OUT), label(object, OPT_OUT)].includes("disabled");
  const substituted = variables && !optsOut ? substitute(object, variables) : object;
  const result = isKubeObject(substituted) ? substituted : object;
  if (!common) return result;
  const metadata = { ...result.metadata };
  for (const map of ["labels", "annotations"]) {
    if (common[map]) metadata[map] = { ...getObject(metadata, map), ...getObject(common, map) };
  }
  return { ...result, metadata };
}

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
  const { id, type, builder, root, inputs, applier, namespace, parent } = unit;
  let output: Output | undefined;
  const finished = (built: Output): Output => {
    for (const { object } of built.objects) render.sources.secrets.note(flowingInto(object, used));
    return { ...built, objects: built.objects.map((item) => ({ ...item, object: finish(item.object, used, common) })) };
  };
  return {
    ...{ id, type, builder, root, inputs, applier, namespace, parent },
    key: digest([unit.key, used, common]),
    kinds: unit.headers ? new Set(unit.headers.map(({ kind }) => kind)) : unit.kinds,
    mayName: (kind, name) => unit.mayName?.(kind, name) ?? true,
    mayMention: (text) => text.test(JSON.stringify([used, common])) || (unit.mayMention?.(text) ?? true),
    output: () => (output ??= finished(unit.output())),
  };
}
