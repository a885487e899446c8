import {
  get,
  getList,
  getObjects,
  getString,
  getStrings,
  mapTexts,
  type Json,
  type JsonObject,
} from "../../base/json.js";
import { childOf, nameOf, parentOf, resolveInside } from "../../base/paths.js";
import { CHART_FILE } from "../../manifest/file-names.js";
import type { RenderContext } from "../../render/context.js";
import type { Obstacle } from "../../render/fetched-unit.js";
import type { Release } from "../../render/helm/release.js";
import type { Values } from "../../render/helm/values.js";
import { builtState } from "./program.js";
import { filesNamed, Unfollowable, type State } from "./state.js";
import { filesReadBy, fill, scopeOf } from "./templates.js";

/** What a deploy job takes from a secret store. */
const SECRET_REFERENCE = /(secret)?ref\+\w+:\/\/[^\s"',+]*\+?/g;

export interface HelmfileRelease {
  state: State;
  /** The layered state, for its repositories and defaults. */
  built: JsonObject;
  spec: JsonObject;
  scope: JsonObject;
}

/** A release's own fields are templates once more, and then see the release. Inline `values` are not. */
async function filledRelease(
  render: RenderContext,
  state: State,
  environment: string,
  built: JsonObject,
  written: JsonObject,
): Promise<HelmfileRelease> {
  const namespace = getString(built, "namespace") ?? getString(written, "namespace") ?? "";
  const scope = {
    ...scopeOf(environment, state.values),
    Release: {
      Name: written.name,
      Namespace: namespace,
      Chart: written.chart,
      Labels: written.labels ?? {},
      KubeContext: "",
    },
  };
  const { values, set, ...fields } = written;
  const templated = { ...fields, files: getStrings(written, "values") };
  const texts: string[] = [];
  mapTexts(templated, (text) => (text.includes("{{") ? String(texts.push(text)) : text));
  const filled = await fill(render, texts, parentOf(state.file), scope);
  if ("why" in filled)
    throw new Unfollowable(`release ${getString(written, "name") ?? ""} was not evaluated: ${filled.why}`, state.file);
  const result = mapTexts(templated, (text) => filled[texts.indexOf(text)] ?? text) as JsonObject;
  const files = getStrings(result, "files");
  const spec = {
    ...result,
    namespace: getString(built, "namespace") ?? result.namespace,
    values: [
      ...getList(result, "valuesTemplate"),
      ...getList(values, []).map((entry) => (typeof entry === "string" ? (files.shift() ?? entry) : entry)),
    ],
    set: [...getList(result, "setTemplate"), ...getList(set, [])],
  };
  return {
    state,
    built,
    spec,
    scope: { ...scope, Release: { ...scope.Release, Name: result.name, Namespace: spec.namespace ?? "" } },
  };
}

export async function releasesOf(render: RenderContext, state: State, environment: string): Promise<HelmfileRelease[]> {
  if (!state.parts.some((part) => getList(part, "releases").length > 0)) return [];
  const built = await builtState(render, state);
  const isOn = ({ condition }: JsonObject): boolean =>
    typeof condition !== "string" || get(state.values, condition) === true;
  return Promise.all(
    getObjects(built, "releases")
      .filter(isOn)
      .map((spec) => filledRelease(render, state, environment, built, spec)),
  );
}

function chartOf({ tree }: RenderContext, { state, built, spec }: HelmfileRelease): Release["chart"] | Obstacle {
  const written = getString(spec, "chart") ?? "";
  const version = typeof spec.version === "object" ? undefined : spec.version?.toString();
  const folder = resolveInside(parentOf(state.file), written);
  if (folder !== undefined && tree.files.has(childOf(folder, CHART_FILE))) return folder;
  if (written.startsWith("oci://")) {
    const [name = "", tag = version] = nameOf(written).split(/[:@]/);
    return { repository: parentOf(written), name, version: tag };
  }
  const [alias, ...path] = written.split("/");
  const repository = getObjects(built, "repositories").find(({ name }) => name === alias);
  const url = getString(repository, "url")?.replace(/\/+$/, "");
  if (url !== undefined)
    return {
      repository: repository?.oci === true && !url.includes("://") ? `oci://${url}` : url,
      name: path.join("/"),
      version,
    };
  const isMissing =
    written.startsWith(".") && folder !== undefined && !tree.isFolder(folder) && !tree.whyOpaque(folder);
  return isMissing
    ? { problem: `there is no chart at ${written}`, near: written }
    : { why: "its chart is neither a chart in this repository, nor in a repository that the state lists" };
}

const withoutReferences = (text: string): string => text.replace(SECRET_REFERENCE, () => "${hidden}");

function valuesOf(render: RenderContext, { state, built, spec, scope }: HelmfileRelease): Values[] | Obstacle {
  const { tree } = render;
  const values: Values[] = [];
  for (const entry of getList(spec, "values")) {
    if (typeof entry !== "string") {
      values.push({ inline: withoutReferences(JSON.stringify(entry)) });
      continue;
    }
    const files = filesNamed(tree, parentOf(state.file), entry);
    if (!files) return { why: "it takes values from outside the repository, which are never read" };
    const handler =
      spec.missingFileHandler ??
      built.missingFileHandler ??
      state.parts.findLast((part) => part.missingFileHandler)?.missingFileHandler ??
      "Error";
    if (files.length === 0 && handler === "Error")
      return { problem: `its value file ${entry} is not in the repository`, near: entry };
    for (const file of files) {
      const text = tree.text(file) ?? "";
      const read = filesReadBy(text, parentOf(file)).map((name) => tree.files.get(name) ?? "");
      const filled = async (): Promise<string | { why: string }> => {
        const result = file.endsWith(".gotmpl") ? await fill(render, [text], parentOf(file), scope) : [text];
        return "why" in result ? result : withoutReferences(result[0] ?? "");
      };
      values.push(
        file.endsWith(".gotmpl") || text.includes("ref+") ? { file, scope: [scope, read], fill: filled } : { file },
      );
    }
  }
  for (const [field, asString] of [
    ["set", false],
    ["setString", true],
  ] as const) {
    for (const entry of getObjects(spec, field)) {
      if (entry.file !== undefined) return { why: "it sets a value from a file" };
      const escaped = (value: Json | undefined): string =>
        withoutReferences(typeof value === "object" ? "" : String(value ?? "")).replace(/[,{}]/g, "\\$&");
      const text = entry.values ? `{${getList(entry, "values").map(escaped).join()}}` : escaped(entry.value);
      values.push({ set: `${getString(entry, "name") ?? ""}=${text}`, asString });
    }
  }
  return values;
}

/** What Helm is given for a release. Throws Pending. */
export function helmReleaseOf(
  render: RenderContext,
  release: HelmfileRelease,
): Omit<Release, "includeCrds"> | Obstacle {
  const { state, built, spec } = release;
  const edit = getString(spec, "labels.editedBy");
  if (edit !== undefined) return { why: `its field ${edit} is never applied` };
  const [chart, values] = [chartOf(render, release), valuesOf(render, release)];
  if (typeof chart !== "string" && !("repository" in chart)) return chart;
  if (!Array.isArray(values)) return values;
  const name = getString(spec, "name") ?? "";
  const own = getStrings(spec, "secrets").flatMap(
    (entry) => filesNamed(render.tree, parentOf(state.file), entry) ?? [],
  );
  // SOPS leaves the keys in the clear, so only the values are unknown.
  const encrypted = own.map((file): Values => ({
    file,
    scope: null,
    fill: () => Promise.resolve((render.tree.text(file) ?? "").replace(/^sops:.*/ms, "")),
  }));
  return {
    ...{ chart, name, declaredIn: state.file, isReal: true },
    values: [...values, ...encrypted],
    namespace: getString(spec, "namespace") || undefined,
    kubeVersion: getString(spec, "kubeVersion") ?? getString(built, "kubeVersion"),
    apiVersions: [...getStrings(built, "apiVersions"), ...getStrings(spec, "apiVersions")],
    skipsSchema: (spec.skipSchemaValidation ?? get(built, "helmDefaults.skipSchemaValidation")) === true,
  };
}
