import { getOrAdd, oncePer, unique } from "../../base/collections.js";
import type { JsonObject } from "../../base/json.js";
import { lazy } from "../../base/pending.js";
import { query } from "../../graph/query.js";
import type { GroupKind } from "../../kube/object.js";
import { isDeclarationPath, isKustomizationFile } from "../../manifest/file-names.js";
import type { RenderContext } from "../context.js";
import { prepareRelease, roleInRelease } from "../helm/release.js";
import type { Builder, Gap, Output, Placement, Role, Unit } from "../unit.js";
import { build } from "./build.js";
import { withEdits } from "./edits.js";
import { oldPatchLists, reviewOfCharts, undeclaredVariables } from "./faults.js";
import { ksopsFaults } from "./ksops.js";
import { closureOf, filesReadBy, type Kustomization, readKustomization } from "./kustomization.js";
import { mayChangeKinds, mayRename, namesIn, namespacesIn } from "./names.js";
import { remoteVersion } from "./remote.js";
import { secretInputsOf } from "./secrets.js";
import { type Supplied, supply } from "./supply.js";

export const KUSTOMIZE: Builder = {
  command: "kustomize build",
  countedAs: "kustomizations",
  isTemplated: false,
  isRelease: false,
  // The kustomization that the change edits, or whose file it edits.
  blame({ inputs }, isChanged) {
    const changedAt = inputs.findLastIndex(isChanged);
    return changedAt < 0 ? undefined : inputs.slice(changedAt).find(isKustomizationFile);
  },
};

/** Only the kustomizations that include a part, and components, can edit it. */
function beyondTest(
  context: RenderContext,
  closure: Kustomization[],
  gap: Gap,
  inputs: readonly string[],
): Gap["isBeyond"] {
  const holder = closure.find(({ file }) => file === gap.file);
  if (!holder) return undefined;
  let reaching: Set<string> | undefined;
  const find = (): Set<string> => {
    const editors = closure.filter((node) => node.isComponent || closureOf(context, node).includes(holder));
    return new Set(
      editors.flatMap((node) => [
        node.file,
        ...filesReadBy(context, node).filter((file) => !isKustomizationFile(file)),
      ]),
    );
  };
  return (file) => inputs.includes(file) && !(reaching ??= find()).has(file);
}

const patchFilesOf = oncePer(({ file, checked, references, pluginFiles }: Kustomization): Set<string> => {
  const written = JSON.stringify([checked.patches, checked.patchesStrategicMerge, checked.patchesJson6902]);
  const patches = references.files.filter((named) => written.includes(`"${references.relative(named)}"`));
  return new Set([file, ...pluginFiles, ...patches]);
});

function roleIn(closure: Kustomization[], file: string): Role {
  if (closure.some(({ resources }) => resources.includes(file))) return "resource";
  if (closure.some(({ releases }) => releases.some((release) => roleInRelease(release, file) === "values")))
    return "values";
  return closure.some((node) => patchFilesOf(node).has(file)) ? "patch" : "source";
}

/** All that can be told of a build without running it. */
const planOf = query((context: RenderContext, file: string, edits: JsonObject) => {
  const { tree, sources } = context;
  const top = withEdits(context, file, edits);
  const closure = closureOf(context, top);
  const inputs = unique([
    ...closure.flatMap((node) => node.releases).flatMap((release) => prepareRelease(context, release).inputs),
    ...closure.flatMap((node) => [...node.references.files, ...node.pluginFiles, node.file]),
  ]).filter((input) => tree.files.has(input));
  const names = sources.shortcuts && !mayChangeKinds(context, closure) ? namesIn(context, closure) : undefined;
  return { top, closure, inputs, names, kinds: names && new Set(names.keys()) };
});

interface Ran {
  supplied: Supplied;
  output: Output;
}

/** Both sides, and every target, that have the same plan share its build. */
const runsOf = oncePer<object, Map<string, Promise<Ran>>>(() => new Map());

/**
 * The build of a kustomization file, which an applier may have edited or written.
 * `blamed` is the file to blame for the result of its edits.
 */
export function editedUnit(
  context: RenderContext,
  file: string,
  edits: JsonObject,
  placement: Placement,
  blamed: string,
): Unit {
  const { tree, sources } = context;
  const { key, value: plan } = planOf(context, file, edits);
  const { top, closure, inputs, names, kinds } = plan;
  const root = top === readKustomization(context, top.folder) ? top.file : blamed;
  const isSupplied = closure.some(({ remotes, releases }) => remotes.length + releases.length > 0);
  const render = async (): Promise<Output> => {
    const settings = { owner: placement.applier.owner, target: placement.target, isAppliedByHand: !placement.parent };
    const run = async (): Promise<Ran> => {
      const supplied = await supply(context, closure, settings);
      return { supplied, output: await build(supplied, root) };
    };
    // Only a chart, here or in a remote base, asks about its cluster.
    const { supplied, output } = await getOrAdd(
      runsOf(plan),
      JSON.stringify([root, settings.isAppliedByHand, isSupplied && settings]),
      run,
    );
    sources.secrets.note(output.secrets);
    const faults = [...ksopsFaults(context, inputs, output), ...(placement.parent ? oldPatchLists(closure) : [])];
    const gaps = output.gaps?.map((gap) => ({ ...gap, isBeyond: beyondTest(context, closure, gap, inputs) }));
    return {
      ...output,
      gaps,
      faults,
      variableProblems: () => undeclaredVariables(context, closure, output),
      review: reviewOfCharts(supplied),
    };
  };
  const built = lazy(render, false);
  const namespaces = new Map<GroupKind, string[] | undefined>();
  let renames: boolean | undefined;
  return {
    ...placement,
    type: "build",
    builder: KUSTOMIZE,
    id: `${placement.id}kustomize ${top.folder}`,
    key: `${key} ${root} ${placement.namespace ?? ""}`,
    root,
    inputs,
    roleOf: (input) => roleIn(closure, input),
    secretInputs() {
      const files = names && secretInputsOf(closure);
      // An applier's edits are written in its own file.
      return files?.includes(top.file) && Object.keys(edits).length > 0 ? undefined : files;
    },
    sourceVersions: () =>
      closure.flatMap(({ file: holder, releases, remotes, references }) => [
        ...releases.flatMap((release) => prepareRelease(context, release).versions()),
        ...[...remotes, ...references.urls].map((reference) => remoteVersion(reference, holder)),
      ]),
    kinds,
    isPartial: isSupplied || closure.some(({ references }) => references.gaps.length > 0),
    mayHold(kind, namespace) {
      if (!names || namespace === undefined) return true;
      const possible = getOrAdd(namespaces, kind, () => namespacesIn(context, closure, kind));
      return possible?.some((written) => (written || (placement.namespace ?? namespace)) === namespace) ?? true;
    },
    mayName(kind, name) {
      renames ??= mayRename(context, closure);
      // Prefixes, suffixes and hashes keep the original in the name. `namespace:` renames a Namespace outright.
      return (
        !names ||
        renames ||
        kind === "Namespace" ||
        (names.get(kind) ?? []).some((original) => name.includes(original) || original.includes("$"))
      );
    },
    mayMention: (text) =>
      !names ||
      text.test(JSON.stringify(top.checked)) ||
      inputs.some((input) => isDeclarationPath(input) && sources.mentions(tree, input, text)),
    output: () => built.get(),
  };
}

export const kustomizeUnit = (context: RenderContext, { file }: Kustomization, placement: Placement): Unit =>
  editedUnit(context, file, {}, placement, file);
