import { digest } from "../../base/digest.js";
import { getList, type Json, type JsonObject } from "../../base/json.js";
import { childOf } from "../../base/paths.js";
import { shown } from "../../fetch/source.js";
import { contentsOf, unreadableAmong } from "../context.js";
import type { Failure, Gap, Output } from "../unit.js";
import { pastAliasLimit } from "./failure.js";
import { closureOf, type Kustomization } from "./kustomization.js";
import { loosened, stagedNames } from "./loosen.js";
import type { Mount, Supplied } from "./supply.js";

const SUPPLIED = "supplied-by-lint-manifests.yaml";

function finished(document: JsonObject, isSupplied: boolean): string {
  const resources = [...(isSupplied ? [SUPPLIED] : []), ...getList(document, "resources")];
  // Kustomize refuses a kustomization with nothing in it, as one may be once its remote base is left out.
  const filler = resources.length === 0 && {
    buildMetadata: document.buildMetadata ?? [],
    commonAnnotations: document.commonAnnotations ?? {},
  };
  return JSON.stringify({ ...document, ...(isSupplied && { resources }), ...filler });
}

/** The files that Kustomize is given. */
export interface Staged {
  copy: Map<string, Buffer | string>;
  /** Parts that were left out, so that edits aimed at them may fail. */
  gaps: Gap[];
  /** Generator inputs that a placeholder stands for. */
  unreadable: Gap[];
  /** Of the charts, and of what could not be fetched. */
  outputs: Output[];
}

function withMounts(node: Kustomization, document: JsonObject, mounts: readonly Mount[]): JsonObject {
  const mounted = (reference: Json): Json[] => {
    if (!node.remotes.some((remote) => remote === reference)) return [reference];
    const mount = mounts.find((candidate) => candidate.reference === reference);
    return mount ? [node.references.relative(childOf(mount.folder, mount.path))] : [];
  };
  const lists = ["resources", "components"].filter((field) => Array.isArray(document[field]));
  return {
    ...document,
    ...Object.fromEntries(lists.map((field) => [field, getList(document, field).flatMap(mounted)])),
  };
}

/** Adds a mount's files, and gives what it leaves out. */
async function stageMount(
  { folder, path, content, reference }: Mount,
  file: string,
  staged: Staged,
): Promise<Gap[] | Failure> {
  if (!("parts" in content)) {
    staged.copy.set(childOf(folder, path), content);
    return [];
  }
  const inner = await stage(content, (document) => document);
  if ("message" in inner) return { message: `${shown(reference)}: ${inner.message}`, file, near: [reference] };
  for (const [name, bytes] of inner.copy) staged.copy.set(childOf(folder, name), bytes);
  staged.outputs.push(...inner.outputs);
  return [...inner.gaps, ...inner.unreadable].map((gap) => ({ ...gap, file, base: undefined }));
}

/** Lays out a copy that holds nothing but what the closure names. `finish` edits the last kustomization. */
export async function stage(
  supplied: Supplied,
  finish: (document: JsonObject) => JsonObject,
): Promise<Staged | Failure> {
  const { context, closure, parts } = supplied;
  const { tree } = context;
  const files = closure.flatMap(({ references }) => references.files);
  const copy = new Map<string, Buffer | string>(await contentsOf(tree, new Map(files.map((file) => [file, file]))));
  const outputs = parts.flatMap((part) => part.outputs);
  const refused =
    closure.find(({ failure }) => failure)?.failure ??
    pastAliasLimit(closure) ??
    outputs.find(({ failure }) => failure)?.failure;
  if (refused) return refused;

  const ignored = parts
    .flatMap(({ ignoredInputs }) => ignoredInputs)
    .map((file) => ({ reason: `${file} was left out: Git ignores it`, file, key: file }));
  // Only a generator reads a file that is no manifest.
  const unreadable = [...unreadableAmong(tree, files), ...ignored].map((gap) => ({
    ...gap,
    kinds: ["ConfigMap", "Secret"],
  }));
  for (const { file, key } of unreadable) copy.set(file, `# \${unreadable ${digest(key)}}\n`);
  const staged: Staged = { copy, gaps: [], unreadable, outputs };
  const partial = new Set<Kustomization>();
  for (const [index, node] of closure.entries()) {
    const gaps = [...node.references.gaps, ...(parts[index]?.outputs.flatMap((output) => output.gaps ?? []) ?? [])];
    for (const mount of parts[index]?.mounts ?? []) {
      const left = await stageMount(mount, node.file, staged);
      if (!Array.isArray(left)) return left;
      gaps.push(...left);
    }
    if (gaps.length > 0) partial.add(node);
    staged.gaps.push(...gaps);
  }
  const within = (node: Kustomization): Kustomization[] => {
    const files = new Set(closureOf(context, node).map(({ file }) => file));
    return closure.filter(({ file }) => files.has(file));
  };
  closure.forEach((node, index) => {
    const objects =
      parts[index]?.outputs.flatMap((output) =>
        output.objects.map(({ object }) => `---\n${JSON.stringify(object)}\n`),
      ) ?? [];
    if (objects.length > 0) copy.set(childOf(node.folder, SUPPLIED), objects.join(""));
    // A component edits whatever includes it.
    const scope = partial.size === 0 ? [] : node.isComponent ? closure : within(node);
    const checked = scope.some((part) => partial.has(part))
      ? loosened(node, stagedNames(supplied, scope), copy)
      : node.checked;
    const document = withMounts(node, checked, parts[index]?.mounts ?? []);
    copy.set(node.file, finished(node === closure.at(-1) ? finish(document) : document, objects.length > 0));
  });
  return staged;
}
