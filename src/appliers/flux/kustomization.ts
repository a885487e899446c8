import {
  get,
  getList,
  getObject,
  getObjects,
  getString,
  getStrings,
  type Json,
  type JsonObject,
} from "../../base/json.js";
import { beneath, childOf, parentOf, resolveInside } from "../../base/paths.js";
import type { Applier, IgnoredFields } from "../../kube/apply/applier.js";
import { FLUX_KUSTOMIZATION } from "../../kube/gitops/kinds.js";
import type { KubeObject } from "../../kube/object.js";
import type { RenderContext } from "../../render/context.js";
import { readKustomization } from "../../render/kustomize/kustomization.js";
import { kustomizationFileIn } from "../../render/kustomize/references.js";
import { editedUnit, kustomizeUnit } from "../../render/kustomize/unit.js";
import { FileUnit } from "../../render/plain/file-unit.js";
import type { Placement, Unit } from "../../render/unit.js";
import type { ApplierKind } from "../applier-kind.js";
import { Sync, WAIT, type Applied, type SyncContext } from "../sync.js";
import { behindArtifact } from "./artifact.js";
import { FLUX_BEHAVIOUR } from "./behaviour.js";
import { variablesOf, withPostBuild } from "./post-build.js";
import { findSource, localFolder } from "./source.js";
import { fluxDestinationOf, fluxInventoryOf } from "./status.js";

// Flux leaves these out of every source.
const NEVER_IN_ARTIFACT = /(^|\/)(\.github\/|\.circleci\/|(\.sops|\.flux)\.yaml$)/;

export function ignoreRules(rules: JsonObject[], onApply: boolean): IgnoredFields[] {
  return rules.map((rule) => ({
    pointers: getStrings(rule, "paths"),
    managers: [],
    onApply,
    only: getObject(rule, "target"),
  }));
}

function deletesWhatItManages(owner: KubeObject): boolean {
  if (get(owner, "spec.suspend") === true) return false;
  const policy = get(owner, "spec.deletionPolicy") ?? "MirrorPrune";
  return policy === "MirrorPrune" ? get(owner, "spec.prune") === true : policy !== "Orphan";
}

function applierOf(owner: KubeObject): Applier {
  return {
    tool: "flux",
    behaviour: FLUX_BEHAVIOUR,
    owner,
    prune: get(owner, "spec.prune") === true,
    deletesWithOwner: deletesWhatItManages(owner),
    serverSide: true,
    force: get(owner, "spec.force") === true,
    selfHeal: true,
    applies: "always",
    ignored: ignoreRules(getObjects(owner, "spec.ignore"), true),
  };
}

/** What Flux lists when a path has no kustomization: its manifests, and the folders that have one. */
function scan(render: RenderContext, folder: string): { files: string[]; folders: string[] } {
  const found = { files: [] as string[], folders: new Set<string>() };
  for (const file of render.tree.filesUnder(folder)) {
    if (NEVER_IN_ARTIFACT.test(file)) continue;
    let outermost: string | undefined;
    for (let above = parentOf(file); above.length > folder.length; above = parentOf(above)) {
      if (readKustomization(render, above)) outermost = above;
    }
    if (outermost !== undefined) found.folders.add(outermost);
    else if (/\.ya?ml$/.test(file) && render.sources.headers(render.tree, file)?.length !== 0) found.files.push(file);
  }
  return { files: found.files, folders: [...found.folders] };
}

/** What a Flux Kustomization's own fields add to the kustomization. */
function editsOf(object: KubeObject, { tree }: RenderContext, folder: string): JsonObject {
  const spec = getObject(object, "spec") ?? {};
  const exists = (component: string): boolean => tree.isFolder(resolveInside(folder, component) ?? "");
  const asText = (patch: Json | undefined): string => JSON.stringify(patch);
  const edits = {
    namespace: getString(spec, "targetNamespace"),
    namePrefix: spec.namePrefix,
    nameSuffix: spec.nameSuffix,
    images: getList(spec, "images"),
    components: getStrings(spec, "components").filter(
      (component) => spec.ignoreMissingComponents !== true || exists(component),
    ),
    patches: [
      ...getList(spec, "patchesStrategicMerge").map((patch) => ({ patch: asText(patch) })),
      ...getObjects(spec, "patches").map(({ patch, target }) => ({ patch, target })),
      ...getObjects(spec, "patchesJson6902").map(({ patch, target }) => ({ patch: asText(patch), target })),
    ],
  };
  return Object.fromEntries(
    Object.entries(edits).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)),
  );
}

function unitsAt(folder: string, edits: JsonObject, placement: Placement, { render, file }: SyncContext): Unit[] {
  const own = readKustomization(render, folder);
  if (own) return [editedUnit(render, own.file, edits, placement, own.file)];
  const { files, folders } = scan(render, folder);
  if (Object.keys(edits).length > 0) {
    const resources = [...files, ...folders].map((path) => `./${beneath(folder, path)}`);
    const generated = kustomizationFileIn(render.tree, folder) ?? childOf(folder, "kustomization.yaml");
    return [editedUnit(render, generated, { ...edits, resources }, placement, file)];
  }
  // With nothing to edit, the parts are independent, and a change to one need not render the others.
  return [
    ...files.map((path) => new FileUnit(render.sources, render.tree, path, placement)),
    ...folders.flatMap((path) =>
      [readKustomization(render, path) ?? []].flat().map((node) => kustomizeUnit(render, node, placement)),
    ),
  ];
}

function applyKustomization(object: KubeObject, context: SyncContext): Applied | typeof WAIT {
  const place = { namespace: getString(object, "spec.targetNamespace"), destination: fluxDestinationOf(object) };
  const sync = new Sync(object, applierOf(object), context, place);
  const written = {
    reference: { namespace: object.metadata.namespace, ...getObject(object, "spec.sourceRef") } as JsonObject,
    path: getString(object, "spec.path") ?? "",
  };
  const { reference, path } =
    (written.reference.kind === "ExternalArtifact" && behindArtifact(written, context)) || written;
  const source = findSource(context, object, reference);
  if (!source && context.canWait && (reference.kind !== "GitRepository" || reference.name !== "flux-system"))
    return WAIT;
  const where = localFolder(context, reference, source, path);
  if ("why" in where) return sync.unknown(where.why, source?.spec);
  if (!context.render.tree.isFolder(where.folder))
    return sync.fails(`its path ${path} is not in the repository`, written.path);
  const variables = variablesOf(object, sync, context);
  if (variables === WAIT) return WAIT;
  const units = unitsAt(where.folder, editsOf(object, context.render, where.folder), sync.placement, context);
  return sync.applies(
    units.map((unit) => withPostBuild(unit, context, variables, getObject(object, "spec.commonMetadata"))),
  );
}

export const fluxKustomization: ApplierKind = {
  kind: FLUX_KUSTOMIZATION,
  behaviour: FLUX_BEHAVIOUR,
  inTemplate: /kustomize\.toolkit\.fluxcd\.io\/v/,
  sync: applyKustomization,
  pathsNamedBy: (object) => [getString(object, "spec.path") ?? ""],
  deletesWhatItManages,
  destinationOf: fluxDestinationOf,
  inventoryOf: fluxInventoryOf,
};
