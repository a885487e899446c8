import { digest } from "../../base/digest.js";
import { getObjects, type JsonObject } from "../../base/json.js";
import { childOf } from "../../base/paths.js";
import type { Lazy } from "../../base/pending.js";
import { describeChart, fetchChart, freshness, type RemoteChart } from "../../fetch/remote.js";
import { aliasProblemIn } from "../../manifest/documents.js";
import { CHART_FILE } from "../../manifest/file-names.js";
import { cachedBuild, contentsOf, unreadableAmong, type RenderContext } from "../context.js";
import type { Builder, Gap, Output, Placement, Unit } from "../unit.js";
import { chartMetadata, localChart, SHAPES_OUTPUT, type LocalChart } from "./chart.js";
import { confineSchemas, unpackArchives, type Copy } from "./copy.js";
import { readHelmOutput, withoutRandomness } from "./output.js";
import { helmProgram } from "./program.js";
import { secretTemplatesIn, withoutValues, withTheirParts } from "./secrets.js";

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

const NEEDS_WHAT_IS_MISSING = /no template|not defined|nil pointer/;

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

function valueArguments({ tree }: RenderContext, values: Values[], copy: Copy): string[] {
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
  const valueFiles = release.values.flatMap((item) => ("file" in item ? item.file : []));
  await tree.load(valueFiles);
  const essential = [...(local?.files ?? [])].flatMap(([path, file]) => (SHAPES_OUTPUT.test(path) ? file : []));
  const unreadable = unreadableAmong(tree, [...essential, ...(local?.opaque ?? []), ...valueFiles]);
  if (unreadable.length > 0) return { objects: [], gaps: unreadable };
  for (const file of [...essential.filter((path) => path.endsWith("values.yaml")), ...valueFiles]) {
    const problem = aliasProblemIn(tree.text(file) ?? "");
    if (problem) return { objects: [], failure: { ...problem, file } };
  }
  const gaps = local ? await supplyDependencies(context, local, copy) : [];
  if (typeof release.chart !== "string") {
    const { value, gap } = await fetchChart(context, release.chart, helmProgram);
    if (gap) return { objects: [], gaps: [{ ...gap, file: root, namespace: release.namespace }] };
    copy.set("chart.tgz", Buffer.from(value, "base64"));
  }
  await unpackArchives(copy);
  const remarks = confineSchemas(copy)
    ? [{ reason: "the parts of the values schema that lie elsewhere were not checked", file: root }]
    : [];
  const args = [
    "template",
    "--skip-tests",
    `--namespace=${release.namespace ?? "default"}`,
    ...(release.includeCrds ? ["--include-crds"] : []),

    ...valueArguments(context, release.values, copy),
    ...["--", release.name, "./chart"],
  ];
  const what = typeof release.chart === "string" ? root : describeChart(release.chart);
  return sandbox.use(what, copy, async (workdir) => {
    const once = async (): Promise<ReturnType<typeof readHelmOutput>> => {
      const { ok, output, errors } = await workdir.run(helmProgram(), args);
      return ok
        ? readHelmOutput(output, local?.files ?? new Map())
        : helmMessage(withoutValues(errors, copy, release.values), release.values);
    };
    const first = await once();
    if (typeof first === "string") {
      return gaps.length > 0 && NEEDS_WHAT_IS_MISSING.test(first)
        ? { objects: [], gaps }
        : {
            objects: [],
            failure: { message: first, file: root, mayNeedValues: !/parse error|cannot load/.test(first) },
            secrets: secretTemplatesIn(copy).length > 0 ? [] : undefined,
          };
    }
    const isRandom = [...copy].some(
      ([path, text]) => path.includes("/templates/") && RANDOM_FUNCTIONS.test(String(text)),
    );
    const second = isRandom ? await once() : first;
    const objects =
      typeof second === "string" || second === first ? first.objects : withoutRandomness(first.objects, second.objects);
    return { objects, gaps, remarks, secrets: first.secrets && withTheirParts(first.secrets, copy, release.values) };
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
    [...inputs, ...(local?.opaque ?? [])].map((file) => [
      file,
      context.tree.files.get(file) ?? context.tree.opaqueIdOf(file),
    ]),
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
