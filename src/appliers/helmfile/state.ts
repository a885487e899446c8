import {
  deepMerge,
  getList,
  getObject,
  getString,
  getStrings,
  isObject,
  type Json,
  type JsonObject,
} from "../../base/json.js";
import { parentOf, resolveInside } from "../../base/paths.js";
import { fitsWildcards } from "../../base/wildcards.js";
import { shown } from "../../fetch/source.js";
import { Tree } from "../../git/tree.js";
import { parseDocuments } from "../../manifest/documents.js";
import type { RenderContext } from "../../render/context.js";
import { filesReadBy, fill, scopeOf } from "./templates.js";

const MAX_DEPTH = 8;

/** Thrown where a state file cannot be followed. */
export class Unfollowable extends Error {
  constructor(
    message: string,
    readonly file: string,
    readonly remedy = "pipe helmfile template to lint-manifests -",
    /** Helmfile itself would fail. */
    readonly isFault = false,
  ) {
    super(message);
  }
}

/** One state file with its bases, for one environment. */
export interface State {
  file: string;
  /** Plain YAML documents, in the order in which they are layered. */
  parts: JsonObject[];
  values: Json | undefined;

  /** All that was read for it. */
  files: string[];
}

export interface Loading {
  render: RenderContext;
  environment: string;
  /** Gains every file that is read, and every environment that is declared, even if loading fails later. */
  files: Set<string>;
  environments: Set<string>;
}

/** The files that a name or a pattern means. Undefined for what lies outside the repository. */
export function filesNamed(tree: Tree, folder: string, name: string): string[] | undefined {
  const path = /::|:\/\//.test(name) ? undefined : resolveInside(folder, name);
  if (path === undefined || !path.includes("*"))
    return path === undefined ? undefined : [path].filter((file) => tree.files.has(file));
  const depth = path.split("/").length;
  return tree
    .filesUnder(parentOf(path.replace(/\*.*/, "")))
    .filter((file) => file.split("/").length === depth && fitsWildcards(path, file));
}

async function documentOf(
  text: string,
  file: string,
  values: Json | undefined,
  { render, environment, files }: Loading,
): Promise<JsonObject> {
  for (const read of filesReadBy(text, parentOf(file))) files.add(read);
  const filled = await fill(render, [text], parentOf(file), scopeOf(environment, values));
  if ("why" in filled) throw new Unfollowable(`${file} was not evaluated: ${filled.why}`, file);
  const { values: documents, problem } = parseDocuments(filled[0] ?? "");
  if (problem)
    throw new Unfollowable(`${file} does not parse: ${problem.message}`, file, `correct ${file}`, !text.includes("{{"));
  return documents.filter(isObject).reduce<JsonObject>((all, document) => deepMerge(all, document) as JsonObject, {});
}

/** A list of files and maps, as one map over `under`. */
async function layered(
  entries: Json[],
  under: Json | undefined,
  owner: string,
  loading: Loading,
  mayBeMissing = false,
): Promise<Json | undefined> {
  const { tree } = loading.render;
  let values = under;
  for (const entry of entries) {
    const files = typeof entry === "string" ? filesNamed(tree, parentOf(owner), entry) : [];
    if (!files)
      throw new Unfollowable(`${owner} takes values from outside the repository, which are never read`, owner);
    if (typeof entry !== "string") values = deepMerge(values, entry);
    else if (files.length === 0 && !mayBeMissing)
      throw new Unfollowable(`${entry} is not in the repository`, owner, "correct the path", true);
    for (const file of files) {
      loading.files.add(file);
      if (file.endsWith(".hcl")) throw new Unfollowable(`${file} is HCL, which is never evaluated`, file);
      const text = (await tree.read(file)) ?? "";
      values = deepMerge(
        values,
        file.endsWith(".gotmpl") ? await documentOf(text, file, values, loading) : parseDocuments(text).values?.[0],
      );
    }
  }
  return values;
}

/** Adds a file's parts to a state. Each part sees the values that the earlier ones define. */
async function addParts(
  file: string,
  state: State,
  overrides: Json | undefined,
  loading: Loading,
  depth: number,
): Promise<void> {
  const { render, environment } = loading;
  if (depth > MAX_DEPTH) throw new Unfollowable(`state files nest more than ${MAX_DEPTH} deep`, file);
  loading.files.add(file);
  for (const text of ((await render.tree.read(file)) ?? "").split(/^---\r?\n/m)) {
    const part = await documentOf(text, file, deepMerge(state.values, overrides), loading);
    for (const name of getStrings(part, "bases")) {
      const [base] = filesNamed(render.tree, parentOf(state.file), name) ?? [];
      if (base === undefined) throw new Unfollowable(`its base ${shown(name)} is not in the repository`, file);
      await addParts(base, state, overrides, loading, depth + 1);
    }
    for (const name of Object.keys(getObject(part, "environments") ?? {})) loading.environments.add(name);
    const own = getObject(part, ["environments", environment]);
    const mayBeMissing = (own?.missingFileHandler ?? "Error") !== "Error";
    const defaults = await layered(
      [...getList(part, "values"), ...getList(own, "defaults")],
      {},
      state.file,
      loading,
      true,
    );
    // SOPS leaves the keys of `secrets` in the clear, and its ciphertext reads as unknown.
    state.values = await layered(
      [...getList(own, "values"), ...getList(own, "secrets")],
      deepMerge(defaults, state.values),
      state.file,
      loading,
      mayBeMissing,
    );
    state.parts.push(part);
  }
}

/** A state file and those that it lists under `helmfiles`. */
export async function loadStates(file: string, loading: Loading, overrides?: Json, depth = 0): Promise<State[]> {
  const state: State = { file, parts: [], values: {}, files: [] };
  await addParts(file, state, overrides, loading, depth);
  state.values = deepMerge(state.values, overrides);

  state.files = [...loading.files];
  const states = [state];
  for (const entry of state.parts.flatMap((part) => getList(part, "helmfiles"))) {
    const name = typeof entry === "string" ? entry : (getString(entry, "path") ?? "");
    const children = filesNamed(loading.render.tree, parentOf(file), name);
    if (!children) throw new Unfollowable(`${shown(name)} lies outside the repository, and is never read`, file);
    const given = await layered(getList(entry, "values"), undefined, file, loading);
    for (const child of children) {
      const files = new Set(state.files);
      try {
        states.push(...(await loadStates(child, { ...loading, files }, given, depth + 1)));
      } finally {
        for (const read of files) loading.files.add(read);
      }
    }
  }
  return states;
}
