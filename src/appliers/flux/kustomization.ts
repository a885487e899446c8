import { unique } from "../../base/collections.js";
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
import { beneath, childOf, fromRoot, isWithin, parentOf, resolveInside } from "../../base/paths.js";
import type { Applier } from "../../kube/apply/applier.js";
import { FLUX_KUSTOMIZATION } from "../../kube/gitops/kinds.js";
import { describe, type KubeObject } from "../../kube/object.js";
import { isUnresolved } from "../../kube/unresolved.js";
import { isKustomizationFile } from "../../manifest/file-names.js";
import type { RenderContext } from "../../render/context.js";
import { fetchedUnit, type Obstacle } from "../../render/fetched-unit.js";
import { readKustomization } from "../../render/kustomize/kustomization.js";
import { kustomizationFileIn } from "../../render/kustomize/references.js";
import { editedUnit, KUSTOMIZE, kustomizeUnit } from "../../render/kustomize/unit.js";
import { FileUnit } from "../../render/plain/file-unit.js";
import type { Placement, Unit } from "../../render/unit.js";
import type { ApplierKind } from "../applier-kind.js";
import { type Applied, Sync, type SyncContext, WAIT } from "../sync.js";
import { behindArtifact } from "./artifact.js";
import { FLUX_BEHAVIOUR } from "./behaviour.js";
import { ignoreRules } from "./ignore-rules.js";
import { checkVariableNames, variablesOf, withPostBuild } from "./post-build.js";
import { scan, type Scanned } from "./scan.js";
import { type Artifact, artifactFrom } from "./source-ignore.js";
import { findSource, locate, sourceKind } from "./source.js";
import { sparseCheckout, sparseCheckoutProblem } from "./sparse-checkout.js";
import { fluxDependenciesOf, fluxDestinationOf, fluxInventoryOf } from "./status.js";
import { substitute } from "./substitute.js";

function deletesWhatItManages(owner: KubeObject): boolean {
  if (get(owner, "spec.suspend") === true) return false;
  const policy = get(owner, "spec.deletionPolicy") ?? "MirrorPrune";
  return policy === "MirrorPrune" ? get(owner, "spec.prune") === true : policy !== "Orphan" && !isUnresolved(policy);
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
    decrypts: get(owner, "spec.decryption") !== undefined,
    applies: "always",
    ignored: ignoreRules(getObjects(owner, "spec.ignore"), true),
  };
}

/** Flux keeps what an entry of the same name has, except that a new tag or digest replaces both. */
function withImagesMerged(edits: JsonObject, kustomization?: JsonObject): JsonObject {
  if (!edits.images) return edits;
  const byName = new Map(getObjects(kustomization, "images").map((image) => [image.name, image]));
  for (const image of getObjects(edits, "images")) {
    const unpinned = (image.newTag ?? image.digest) ? { newTag: undefined, digest: undefined } : {};
    byName.set(image.name, { ...byName.get(image.name), ...unpinned, ...image });
  }
  return { ...edits, images: [...byName.values()] };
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

/** Flux runs Kustomize with Helm switched off. */
function chartFaults(render: RenderContext, units: Unit[]): Scanned["faults"] {
  const files = unique(
    units.flatMap(({ inputs, type }) => (type === "build" ? inputs.filter(isKustomizationFile) : [])),
  );
  return files
    .filter((file) => readKustomization(render, parentOf(file))?.releases.length)
    .map((file) => ({
      message: `${file} has helmCharts, but Flux builds without Helm, so the build fails`,
      remedy: "install the chart with a HelmRelease",
      file,
      near: ["helmCharts"],
    }));
}

function unitsAt(
  object: KubeObject,
  artifact: Artifact,
  folder: string,
  placement: Placement,
  file: string,
): { units: Unit[]; faults: Scanned["faults"] } {
  const { render } = artifact;
  const own = readKustomization(render, folder);
  const edits = withImagesMerged(editsOf(object, render, folder), own?.checked);
  if (own) return { units: [editedUnit(render, own.file, edits, placement, own.file)], faults: [] };
  const { files, folders, faults } = scan(artifact, folder);
  if (Object.keys(edits).length > 0) {
    const resources = [...files, ...folders].map((path) => `./${beneath(folder, path)}`);
    const generated = kustomizationFileIn(render.tree, folder) ?? childOf(folder, "kustomization.yaml");
    // Kustomize reports a repeated object itself.
    return {
      units: [editedUnit(render, generated, { ...edits, resources }, placement, file)],
      faults: faults.filter((fault) => !fault.message.includes(" twice ")),
    };
  }
  // With nothing to edit, the parts are independent, and a change to one need not render the others.
  const units = [
    ...files.map((path) => new FileUnit(render.sources, render.tree, path, placement)),
    ...folders.flatMap((path) =>
      [readKustomization(render, path) ?? []].flat().map((node) => kustomizeUnit(render, node, placement)),
    ),
  ];
  return { units, faults };
}

const noSuchPath = (path: string, near: string): Obstacle => ({
  problem: `its path ${path} is not in the repository`,
  near,
  remedy: "point spec.path at a folder that exists",
});

function localUnits(
  object: KubeObject,
  source: KubeObject | undefined,
  folder: string,
  sync: Sync,
  context: SyncContext,
): Unit[] | undefined {
  const artifact = artifactFrom(sparseCheckout(context.render, source), source);
  const { tree } = artifact.render;
  sync.consults(artifact.ignoreFiles);
  if (tree !== context.render.tree)
    sync.passesOver(context.render.tree.filesUnder(folder).filter((file) => !tree.files.has(file)));
  if (!tree.isFolder(folder)) return undefined;
  const { units, faults } = unitsAt(object, artifact, folder, sync.placement, context.file);
  for (const fault of [...faults, ...chartFaults(artifact.render, units)]) sync.stops(fault);
  return units;
}

/** One that applies the build at `root`, in which it stands itself, fills in its own path from then on. */
function pathOf(object: KubeObject, root: string): string {
  const written = getString(object, "spec.path") ?? "";
  const values = Object.fromEntries(
    Object.entries(getObject(object, "spec.postBuild.substitute") ?? {}).map(([name, value]) => [
      name,
      typeof value === "object" ? null : String(value),
    ]),
  );
  const filled = written.includes("$") ? substitute(written, { values, complete: false }) : undefined;
  return typeof filled === "string" && isWithin(root, fromRoot(filled) ?? "..") ? filled : written;
}

function applyKustomization(object: KubeObject, context: SyncContext): Applied | typeof WAIT {
  const { render, file } = context;
  const place = { namespace: getString(object, "spec.targetNamespace"), destination: fluxDestinationOf(object) };
  const sync = new Sync(object, applierOf(object), context, place);
  const written = {
    reference: { namespace: object.metadata.namespace, ...getObject(object, "spec.sourceRef") } as JsonObject,
    path: pathOf(object, context.declaredBy.root),
  };
  const { reference, path } =
    (written.reference.kind === "ExternalArtifact" && behindArtifact(written, sync, context)) || written;
  const source = findSource(context, object, reference);
  if (!source && context.canWait && (reference.kind !== "GitRepository" || reference.name !== "flux-system"))
    return WAIT;
  if (source) sync.drawsOn(source);
  sync.needs.push({ kind: sourceKind(getString(reference, "kind") ?? ""), name: getString(reference, "name") ?? "" });
  const where = locate(sync, context, reference, source, path);
  if (where === WAIT) return WAIT;
  const edits = editsOf(object, render, "");
  const isEditing = (edits.patches ?? get(object, "spec.components")) !== undefined;
  if (isEditing && (!("folder" in where) || where.remote)) sync.mayEditFolder(path);
  if (!("folder" in where)) return sync.blockedBy(where);
  const variables = variablesOf(object, sync, context);
  if (variables === WAIT) return WAIT;

  const { folder, remote } = where;
  const unitsIn = (fetched: RenderContext): Unit[] | Obstacle => {
    const refused = sparseCheckoutProblem(fetched, source, folder);
    if (refused) return refused;
    const artifact = artifactFrom(sparseCheckout(fetched, source), source);
    const why = fetched.tree.whyOpaque(folder);
    if (why) return { why: `its path cannot be read, as ${why}` };
    return artifact.render.tree.isFolder(folder)
      ? unitsAt(object, artifact, folder, sync.placement, childOf(folder, "kustomization.yaml")).units
      : {
          problem: `${describe(object)}: its path ${path} is not in its source`,
          near: written.path,
          remedy: "correct spec.path",
        };
  };
  const refused = remote ? undefined : sparseCheckoutProblem(render, source, folder);
  if (refused) return sync.blockedBy(refused);
  const filters = [get(source, "spec.ignore"), get(source, "spec.sparseCheckout")];
  const detail = [folder, edits, get(object, "spec.components"), filters];
  const units = remote
    ? [fetchedUnit(render, { source: remote, builder: KUSTOMIZE, inputs: [file], detail, unitsIn }, sync.placement)]
    : localUnits(object, source, folder, sync, context);
  if (!units) return sync.blockedBy(noSuchPath(path, written.path));
  checkVariableNames(object, variables, sync, context, units);
  return sync.applies(
    units.map((unit) => withPostBuild(unit, context, variables, getObject(object, "spec.commonMetadata"))),
  );
}

export const fluxKustomization: ApplierKind = {
  kind: FLUX_KUSTOMIZATION,
  behaviour: FLUX_BEHAVIOUR,
  inTemplate: /kustomize\.toolkit\.fluxcd\.io\/v/,
  sync: applyKustomization,
  pathsNamedBy: (object, root) => [pathOf(object, root)],
  deletesWhatItManages,
  dependenciesOf: fluxDependenciesOf,
  destinationOf: fluxDestinationOf,
  inventoryOf: fluxInventoryOf,
};
