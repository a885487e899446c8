import { ancestorsOf, childOf, isWithin, nameOf, parentOf } from "../base/paths.js";
import type { Tree } from "../git/tree.js";
import { CHART_FILE, isKustomizationFile } from "../manifest/file-names.js";
import type { Revision } from "../render/context.js";
import { chartMetadata, localChart } from "../render/helm/chart.js";
import { readKustomization, type Kustomization } from "../render/kustomize/kustomization.js";
import { kustomizationFileIn } from "../render/kustomize/references.js";

/** What the files of one revision are, before anything is rendered. */
export interface Layout {
  kustomizations: Kustomization[];
  /** The folders of charts, without subcharts and libraries. */
  charts: string[];
  /** YAML and JSON files that are neither a kustomization nor part of a chart. */
  manifests: string[];
  /** Files that a kustomization or a chart reads, their own included kustomizations and charts among them. */
  used: Set<string>;
}

export function layoutOf(revision: Revision): Layout {
  const { tree } = revision;
  const files = tree.declarations;
  const chartFolders = new Set(
    files
      .filter(
        (file) =>
          file.endsWith(CHART_FILE) && nameOf(file) === CHART_FILE && chartMetadata(revision, file).kind === undefined,
      )
      .map(parentOf),
  );
  const isChartPart = (file: string): boolean =>
    chartFolders.size > 0 &&
    [...ancestorsOf(file)].some((folder) => {
      // A chart at the root shares it with the rest of the repository.
      const inside = folder === "" ? /^(templates|charts|crds|ci)\/|^[^/]+$/.test(file) : true;
      return inside && chartFolders.has(folder);
    });

  const layout: Layout = { kustomizations: [], charts: [], manifests: [], used: new Set() };
  const use = (file: string): void => void layout.used.add(file).add(tree.realPaths.get(file) ?? file);
  for (const file of files) {
    const node = isKustomizationFile(file) ? readKustomization(revision, parentOf(file)) : undefined;
    if (node?.file === file) layout.kustomizations.push(node);
    else if (!node && !isChartPart(file)) layout.manifests.push(file);
  }
  for (const { references, pluginFiles, includes, releases } of layout.kustomizations) {
    [...references.files, ...pluginFiles].forEach(use);
    includes.flatMap((folder) => readKustomization(revision, folder)?.file ?? []).forEach(use);
    for (const { chart, values } of releases) {
      if (typeof chart === "string") tree.filesUnder(chart).forEach(use);
      values.flatMap((item) => ("file" in item ? item.file : [])).forEach(use);
    }
  }
  for (const folder of chartFolders) {
    const file = childOf(folder, CHART_FILE);
    const isSubchart = nameOf(parentOf(folder)) === "charts" && chartFolders.has(parentOf(parentOf(folder)));
    for (const dependency of localChart(revision, folder).folders.slice(1)) use(childOf(dependency, CHART_FILE));
    if (!isSubchart && chartMetadata(revision, file).type !== "library") layout.charts.push(folder);
  }
  return layout;
}

/** Tells the manifests that sit among a kustomization's files, where only being listed gets a file applied. */
export function unlistedTest({ kustomizations }: Layout): (file: string) => boolean {
  const folders = new Set(kustomizations.map(({ folder }) => folder));
  if (folders.size === 0) return () => false;
  const withListedFiles = new Set(kustomizations.flatMap(({ references }) => references.files.map(parentOf)));
  return (file) =>
    folders.has(parentOf(file)) ||
    (folders.has("") && withListedFiles.has(parentOf(file))) ||
    [...ancestorsOf(file)].some((folder) => folder !== "" && folders.has(folder));
}

/** The files of kustomizations that only this side has, and that rename nothing. The other side applies them as they are. */
export function onlyWrappedIn({ kustomizations, used }: Layout, other: Tree): Set<string> {
  const wrappers = kustomizations.filter(
    ({ file, folder, checked }) =>
      !used.has(file) &&
      !kustomizationFileIn(other, folder) &&
      !(checked.namespace ?? checked.namePrefix ?? checked.nameSuffix),
  );
  return new Set(wrappers.flatMap(({ resources, folder }) => resources.filter((file) => isWithin(file, folder))));
}
