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
import { deletesWhatItManages, type Applier, type IgnoredFields } from "../../kube/apply/applier.js";
import { fluxDestinationOf } from "../../kube/destination.js";
import type { KubeObject } from "../../kube/object.js";
import type { Revision } from "../../render/context.js";
import { readKustomization } from "../../render/kustomize/kustomization.js";
import { kustomizationFileIn } from "../../render/kustomize/references.js";
import { editedUnit, kustomizeUnit } from "../../render/kustomize/unit.js";
import { FileUnit } from "../../render/plain/file-unit.js";
import type { Placement, Unit } from "../../render/unit.js";
import { Application, WAIT, type Applied, type Setting } from "../sync.js";
import { behindArtifact } from "./artifact.js";
import { variablesOf, withPostBuild } from "./post-build.js";
import { findSource, localFolder } from "./source.js";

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

function applierOf(owner: KubeObject): Applier {
  return {
    tool: "flux",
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
function scan(revision: Revision, folder: string): { files: string[]; folders: string[] } {
  const found = { files: [] as string[], folders: new Set<string>() };
  for (const file of revision.tree.filesUnder(folder)) {
    if (NEVER_IN_ARTIFACT.test(file)) continue;
    let outermost: string | undefined;
    for (let above = parentOf(file); above.length > folder.length; above = parentOf(above)) {
      if (readKustomization(revision, above)) outermost = above;
    }
    if (outermost !== undefined) found.folders.add(outermost);
    else if (/\.ya?ml$/.test(file) && revision.renderer.sources.headers(revision.tree, file)?.length !== 0)
      found.files.push(file);
  }
  return { files: found.files, folders: [...found.folders] };
}

/** What a Flux Kustomization's own fields add to the kustomization. */
function editsOf(object: KubeObject, { tree }: Revision, folder: string): JsonObject {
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

function unitsAt(folder: string, edits: JsonObject, placement: Placement, { revision, file }: Setting): Unit[] {
  const own = readKustomization(revision, folder);
  if (own) return [editedUnit(revision, own.file, edits, placement, own.file)];
  const { files, folders } = scan(revision, folder);
  if (Object.keys(edits).length > 0) {
    const resources = [...files, ...folders].map((path) => `./${beneath(folder, path)}`);
    const generated = kustomizationFileIn(revision.tree, folder) ?? childOf(folder, "kustomization.yaml");
    return [editedUnit(revision, generated, { ...edits, resources }, placement, file)];
  }
  // With nothing to edit, the parts are independent, and a change to one need not render the others.
  return [
    ...files.map((path) => new FileUnit(revision.renderer.sources, revision.tree, path, placement)),
    ...folders.flatMap((path) =>
      [readKustomization(revision, path) ?? []].flat().map((node) => kustomizeUnit(revision, node, placement)),
    ),
  ];
}

export function applyKustomization(object: KubeObject, setting: Setting): Applied | typeof WAIT {
  const place = { namespace: getString(object, "spec.targetNamespace"), destination: fluxDestinationOf(object) };
  const application = new Application(object, applierOf(object), setting, place);
  const written = {
    reference: { namespace: object.metadata.namespace, ...getObject(object, "spec.sourceRef") } as JsonObject,
    path: getString(object, "spec.path") ?? "",
  };
  const { reference, path } =
    (written.reference.kind === "ExternalArtifact" && behindArtifact(written, setting)) || written;
  const source = findSource(setting, object, reference);
  if (!source && setting.canWait && (reference.kind !== "GitRepository" || reference.name !== "flux-system"))
    return WAIT;
  const where = localFolder(setting, reference, source, path);
  if ("why" in where) return application.unknown(where.why, source?.spec);
  if (!setting.revision.tree.isFolder(where.folder))
    return application.fails(`its path ${path} is not in the repository`, written.path);
  const variables = variablesOf(object, application, setting);
  if (variables === WAIT) return WAIT;
  const units = unitsAt(where.folder, editsOf(object, setting.revision, where.folder), application.placement, setting);
  return application.applies(
    units.map((unit) => withPostBuild(unit, setting, variables, getObject(object, "spec.commonMetadata"))),
  );
}
