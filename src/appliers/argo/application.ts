import picomatch from "picomatch";
import { get, getList, getObject, getObjects, getString, getStrings, type JsonObject } from "../../base/json.js";
import { beneath, childOf, fromRoot, resolveInside } from "../../base/paths.js";
import { APPLICATION } from "../../kube/gitops/kinds.js";
import { groupKind, type KubeObject, type Ref } from "../../kube/object.js";
import { isUnresolved } from "../../kube/unresolved.js";
import { CHART_FILE, isManifestPath } from "../../manifest/file-names.js";
import { helmUnit, type Release, type Values } from "../../render/helm/release.js";
import { readKustomization } from "../../render/kustomize/kustomization.js";
import { editedUnit } from "../../render/kustomize/unit.js";
import { FileUnit } from "../../render/plain/file-unit.js";
import type { Placement, Unit } from "../../render/unit.js";
import type { ApplierKind } from "../applier-kind.js";
import { isPinned } from "../own-repository.js";
import { Sync, type Applied, type SyncContext } from "../sync.js";
import { ARGO_BEHAVIOUR } from "./behaviour.js";
import { applierOf, argoDestinationOf, deletesWhatItManages } from "./settings.js";

type Outcome = Unit[] | { why: string } | { problem: string; near: string };

function sourcesOf(application: JsonObject): JsonObject[] {
  const several = getObjects(application, "spec.sources");
  return several.length > 0 ? several : [getObject(application, "spec.source") ?? []].flat();
}

function directoryUnits(source: JsonObject, folder: string, placement: Placement, { render }: SyncContext): Outcome {
  // Argo CD's `*` also crosses folders.
  const matcher = (key: string): ((path: string) => boolean) | undefined => {
    const pattern = getString(source, ["directory", key]);
    return pattern ? picomatch(pattern, { bash: true, dot: true }) : undefined;
  };
  const [include, exclude] = [matcher("include"), matcher("exclude")];
  const files = render.tree.filesUnder(folder).filter((file) => {
    const inside = beneath(folder, file);
    return (
      (get(source, "directory.recurse") === true || !inside.includes("/")) &&
      (include?.(inside) ?? true) &&
      !exclude?.(inside)
    );
  });
  if (files.some((file) => file.endsWith(".jsonnet"))) return { why: "Jsonnet is never run" };
  return files.filter(isManifestPath).map((file) => new FileUnit(render.sources, render.tree, file, placement));
}

/** `old=new:tag`, `name:tag` or `name@digest`. */
function imageEdit(text: string): JsonObject {
  const [, name, newName = "", newTag, digest] = /^(?:([^=]+)=)?(.+?)(?::([\w.-]+))?(?:@(.+))?$/.exec(text) ?? [];
  return JSON.parse(JSON.stringify({ name: name ?? newName, newName: name && newName, newTag, digest })) as JsonObject;
}

function kustomizeEdits(source: JsonObject): JsonObject {
  const {
    namePrefix,
    nameSuffix,
    namespace,
    commonLabels,
    commonAnnotations,
    patches,
    components,
    labelWithoutSelector,
    labelIncludeTemplates,
  } = getObject(source, "kustomize") ?? {};
  const labels =
    labelWithoutSelector === true && commonLabels
      ? { labels: [{ pairs: commonLabels, includeTemplates: labelIncludeTemplates }] }
      : { commonLabels };
  const edits = {
    ...{ namePrefix, nameSuffix, namespace, commonAnnotations, patches, components, ...labels },
    images: getStrings(source, "kustomize.images").map(imageEdit),
    replicas: getObjects(source, "kustomize.replicas").map(({ name, count }) => ({ name, count: Number(count) })),
  };
  return Object.fromEntries(
    Object.entries(edits).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)),
  );
}

function helmUnits(
  application: KubeObject,
  source: JsonObject,
  chart: Release["chart"],
  placement: Placement,
  context: SyncContext,
): Outcome {
  const { render, own, file } = context;
  const values: Values[] = [];
  for (const written of getStrings(source, "helm.valueFiles")) {
    const [, reference, inReference = ""] = /^\$([^/]+)\/(.*)$/.exec(written) ?? [];
    const from = reference === undefined ? undefined : sourcesOf(application).find(({ ref }) => ref === reference);
    const isHere = from
      ? own.holds({ url: getString(from, "repoURL"), path: "" }) && !isPinned(getString(from, "targetRevision"))
      : typeof chart === "string";
    const path = from
      ? resolveInside("", inReference)
      : resolveInside(written.startsWith("/") || typeof chart !== "string" ? "" : chart, written.replace(/^\//, ""));
    if (!isHere || path === undefined || written.includes("://") || isUnresolved(written))
      return { why: `its value file ${written} is not in this repository` };
    if (render.tree.files.has(path)) values.push({ file: path });
    else if (get(source, "helm.ignoreMissingValueFiles") !== true) {
      return from || /[*?$]/.test(written)
        ? { why: `its value file ${written} was not found` }
        : { problem: `its value file ${written} is not in the repository`, near: written };
    }
  }
  if (getList(source, "helm.fileParameters").length > 0) return { why: "it has fileParameters" };
  values.push({ inline: getObject(source, "helm.valuesObject") ?? getString(source, "helm.values") ?? {} });
  for (const parameter of getObjects(source, "helm.parameters")) {
    const value = getString(parameter, "value") ?? JSON.stringify(parameter.value ?? "");
    const escaped = /^\{.*\}$/.test(value) ? value : value.replace(/(?<!\\),/g, "\\,");
    values.push({ set: `${getString(parameter, "name") ?? ""}=${escaped}`, asString: parameter.forceString === true });
  }
  const name = getString(source, "helm.releaseName") ?? application.metadata.name.slice(0, 53);
  const namespace = getString(source, "helm.namespace") ?? placement.namespace;
  return [
    helmUnit(
      render,
      { chart, name, namespace, values, includeCrds: get(source, "helm.skipCrds") !== true, declaredIn: file },
      placement,
    ),
  ];
}

function sourceUnits(
  object: KubeObject,
  source: JsonObject,
  sync: Sync,
  placement: Placement,
  context: SyncContext,
): Outcome {
  const { render, own } = context;
  const [url = "", chart, path, version] = ["repoURL", "chart", "path", "targetRevision"].map((key) =>
    getString(source, key),
  );
  if (chart !== undefined) {
    const repository = url.includes("://") ? url : `oci://${url}`;
    const units = helmUnits(object, source, { repository, name: chart, version }, placement, context);
    if (render.allowRemote || !Array.isArray(units)) return units;
    sync.uses(units.flatMap(({ inputs }) => inputs));
    return { why: "its chart is remote; pass --allow-remote to fetch it" };
  }
  if (path === undefined) return [];
  const folder = fromRoot(path);
  if (isUnresolved(path) || isUnresolved(object.metadata.name)) return { why: "its name or path holds a variable" };
  if (folder === undefined || !own.holds({ url, path: folder })) return { why: "its source is not this repository" };
  if (isPinned(version)) return { why: "its source is pinned to a tag or commit" };
  if (source.plugin) return { why: "plugins are never run" };
  const opaque = render.tree.whyOpaque(folder);
  if (opaque) return { why: `its path cannot be read, as ${opaque}` };
  if (!render.tree.isFolder(folder)) return { problem: `its path ${path} is not in the repository`, near: path };
  const kustomization = source.directory ? undefined : readKustomization(render, folder);
  if (kustomization && !source.helm)
    return [editedUnit(render, kustomization.file, kustomizeEdits(source), placement, kustomization.file)];
  if (source.directory ?? !render.tree.files.has(childOf(folder, CHART_FILE)))
    return directoryUnits(source, folder, placement, context);
  sync.uses(render.tree.filesUnder(folder));
  return helmUnits(object, source, folder, placement, context);
}

/** `generator` is the ApplicationSet that makes it, with the files that its parameters came from. */
export function applyApplication(
  object: KubeObject,
  context: SyncContext,
  generator?: { set: KubeObject; files: string[] },
): Applied {
  const destination = argoDestinationOf(object);
  const sync = new Sync(object, applierOf(object, generator?.set ?? object), context, {
    namespace: getString(object, "spec.destination.namespace") || undefined,
    destination: isUnresolved(destination) ? undefined : destination,
    ...(generator && { generated: object.metadata.name }),
  });
  sync.uses(generator?.files ?? []);
  if (isUnresolved(destination)) return sync.unknown("its destination holds a variable");
  const units: Unit[] = [];
  for (const [index, source] of sourcesOf(object).entries()) {
    const placement = { ...sync.placement, id: `${sync.placement.id}${index} ` };
    const outcome = sourceUnits(object, source, sync, placement, context);
    if (Array.isArray(outcome)) units.push(...outcome);
    else if ("why" in outcome) sync.leavesUnknown(outcome.why);
    else return sync.fails(outcome.problem, outcome.near);
  }
  return sync.applies(units);
}

function inventoryOf(owner: KubeObject): Ref[] | undefined {
  if (!get(owner, "status.resources")) return undefined;
  return getObjects(owner, "status.resources").map((resource) => ({
    kind: groupKind(getString(resource, "group") ?? "", getString(resource, "kind") ?? ""),
    namespace: getString(resource, "namespace"),
    name: getString(resource, "name") ?? "",
  }));
}

export const argoApplication: ApplierKind = {
  kind: APPLICATION,
  behaviour: ARGO_BEHAVIOUR,
  inTemplate: /^kind: *["']?Application\b/m,
  sync: (object, context) => applyApplication(object, context),
  pathsNamedBy: (object) => sourcesOf(object).flatMap((source) => getString(source, "path") ?? []),
  deletesWhatItManages,
  destinationOf: argoDestinationOf,
  inventoryOf,
};
