import { digest } from "../../base/digest.js";
import { getObjects, type JsonObject } from "../../base/json.js";
import { childOf } from "../../base/paths.js";
import type { Lazy } from "../../base/pending.js";
import { describeChart, fetchChart, freshness, type RemoteChart } from "../../fetch/remote.js";
import { CHART_FILE } from "../../manifest/file-names.js";
import { cachedBuild, contentsOf, type RenderContext } from "../context.js";
import type { Builder, Gap, Output, Placement, Unit } from "../unit.js";
import { chartMetadata, localChart, type LocalChart } from "./chart.js";
import { readHelmOutput, withoutRandomness } from "./output.js";
import { helmProgram } from "./program.js";

/** Later values win. A file is in the repository; `set` is one `--set` or `--set-string` argument. */
export type Values = { file: string } | { inline: JsonObject | string } | { set: string; asString: boolean };

export interface Release {
  /** A folder in the repository, or a chart to fetch. */
  chart: string | RemoteChart;
  name: string;
  namespace: string | undefined;
  values: Values[];
  includeCrds: boolean;
  /** The file to blame where the chart is remote. */
  declaredIn: string;
}

export interface PreparedRelease {
  key: string;
  root: string;
  inputs: string[];
  local: LocalChart | undefined;
  render(): Promise<Output>;
}

export const HELM: Builder = { command: "helm template", countedAs: "releases", isTemplated: true, isRelease: true };

const RANDOM_FUNCTIONS = /\b(rand[A-Z]\w*|gen[A-Z]\w*|uuidv4|now|htpasswd|bcrypt|shuffle|encryptAES)\b/;
// Helm follows such a reference over the network, or to any file.
const EXTERNAL_REFERENCE =
  /"\$(ref|dynamicRef|recursiveRef)"\s*:\s*"[^#]|"\$schema"\s*:\s*"(?!https?:\/\/json-schema\.org\/)|\\u/;
const NEEDS_WHAT_IS_MISSING = /no template|not defined|nil pointer/;

type Copy = Map<string, Buffer | string>;

/** Fetches the dependencies that it may, and takes the others off the chart's list. */
async function supplyDependencies(context: RenderContext, { missing, files }: LocalChart, copy: Copy): Promise<Gap[]> {
  const gaps: Gap[] = [];
  const dropped = new Map<string, string[]>();
  for (const { copy: folder, file, name, remote, gap } of missing) {
    const fetched = remote && (await fetchChart(context, remote, helmProgram));
    if (fetched?.value !== undefined) {
      copy.set(`${folder}/charts/${name}.tgz`, Buffer.from(fetched.value, "base64"));
      continue;
    }
    gaps.push(...[gap ?? fetched?.gap].flatMap((left) => (left ? { ...left, file } : [])));
    dropped.set(file, [...(dropped.get(file) ?? []), name]);
  }
  for (const [path, file] of files) {
    const names = dropped.get(file);
    if (!names) continue;
    const metadata = chartMetadata(context, file);
    const dependencies = getObjects(metadata, "dependencies").filter(
      ({ name }) => !names.some((left) => left === name),
    );
    copy.set(path, JSON.stringify({ ...metadata, dependencies }));
  }
  return gaps;
}

async function valueArguments({ tree }: RenderContext, values: Values[], copy: Copy): Promise<string[]> {
  await tree.load(values.flatMap((item) => ("file" in item ? item.file : [])));
  return values.map((item, index) => {
    if ("set" in item) return `--set${item.asString ? "-string" : ""}=${item.set}`;
    const inline = "inline" in item ? item.inline : (tree.text(item.file) ?? "");
    copy.set(`values-${index}.yaml`, typeof inline === "string" ? inline : JSON.stringify(inline));
    return `--values=values-${index}.yaml`;
  });
}

function helmMessage(errors: string, values: Values[]): string {
  const lines = errors.slice(Math.max(errors.indexOf("Error:"), 0)).split("\n");
  return lines
    .filter((line) => line.trim() !== "" && !line.startsWith("Use --debug"))
    .map((line) => line.trim())
    .join(" ")
    .replace(/^Error: /, "")
    .replace(/values-(\d+)\.yaml/g, (_, index: string) => {
      const item = values[Number(index)];
      return item && "file" in item ? item.file : "the inline values";
    })
    .slice(0, 400);
}

async function render(
  context: RenderContext,
  release: Release,
  local: LocalChart | undefined,
  root: string,
): Promise<Output> {
  const { tree, sandbox } = context;
  const copy: Copy = new Map(local && (await contentsOf(tree, local.files)));
  const gaps = local ? await supplyDependencies(context, local, copy) : [];
  if (typeof release.chart !== "string") {
    const { value, gap } = await fetchChart(context, release.chart, helmProgram);
    if (gap) return { objects: [], gaps: [{ ...gap, file: root, namespace: release.namespace }] };
    copy.set("chart.tgz", Buffer.from(value, "base64"));
  }
  const anyFile = (name: RegExp, content: RegExp): boolean =>
    [...copy].some(([path, text]) => path.endsWith(".tgz") || (name.test(path) && content.test(String(text))));
  const args = [
    "template",
    "--skip-tests",
    `--namespace=${release.namespace ?? "default"}`,
    ...(release.includeCrds ? ["--include-crds"] : []),
    ...(anyFile(/values\.schema\.json$/, EXTERNAL_REFERENCE) ? ["--skip-schema-validation"] : []),
    ...(await valueArguments(context, release.values, copy)),
    ...["--", release.name, local ? "./chart" : "./chart.tgz"],
  ];
  const what = typeof release.chart === "string" ? root : describeChart(release.chart);
  return sandbox.use(what, copy, async (workdir) => {
    const once = async (): Promise<ReturnType<typeof readHelmOutput>> => {
      const { ok, output, errors } = await workdir.run(helmProgram(), args);
      return ok ? readHelmOutput(output, local?.files ?? new Map()) : helmMessage(errors, release.values);
    };
    const first = await once();
    if (typeof first === "string") {
      return gaps.length > 0 && NEEDS_WHAT_IS_MISSING.test(first)
        ? { objects: [], gaps }
        : {
            objects: [],
            failure: { message: first, file: root, mayNeedValues: !/parse error|cannot load/.test(first) },
          };
    }
    const second = anyFile(/\/templates\//, RANDOM_FUNCTIONS) ? await once() : first;
    return { objects: typeof second === "string" || second === first ? first : withoutRandomness(first, second), gaps };
  });
}

export function prepareRelease(context: RenderContext, release: Release): PreparedRelease {
  const { chart, values, declaredIn } = release;
  const local = typeof chart === "string" ? localChart(context, chart) : undefined;
  const root = typeof chart === "string" ? childOf(chart, CHART_FILE) : declaredIn;
  const inputs = [...(local?.files.values() ?? []), ...values.flatMap((item) => ("file" in item ? item.file : []))];
  const remotes = typeof chart === "string" ? (local?.missing.flatMap(({ remote }) => remote ?? []) ?? []) : [chart];
  const fetching = context.allowRemote && remotes.map(({ version }) => freshness(version));
  const key = digest([
    { ...release, declaredIn: root },
    fetching,
    inputs.map((file) => [file, context.tree.files.get(file)]),
  ]);
  return { key, root, inputs, local, render: () => render(context, release, local, root) };
}

export function helmUnit(context: RenderContext, release: Release, placement: Placement): Unit {
  const prepared = prepareRelease(context, release);
  const { key, root, inputs } = prepared;
  const built: Lazy<Output> = cachedBuild(
    context,
    () => digest([key, helmProgram().identity]),
    () => prepared.render(),
  );
  return {
    ...placement,
    type: "build",
    builder: HELM,
    id: `${placement.id}helm ${release.name}`,
    key,
    root,
    inputs,
    namespace: release.namespace,
    output: () => built.get(),
  };
}
