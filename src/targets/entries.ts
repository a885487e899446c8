import { getString } from "../base/json.js";
import { childOf, nameOf } from "../base/paths.js";
import type { Config } from "../config/config.js";
import { CHART_FILE, isKustomizationFile } from "../manifest/file-names.js";
import type { Revision } from "../render/context.js";
import { chartMetadata, valueVariants } from "../render/helm/chart.js";
import { installedRelease } from "../render/helm/installed.js";
import { kustomizeUnit } from "../render/kustomize/unit.js";
import { FileUnit } from "../render/plain/file-unit.js";
import { UNPLACED, type Placement, type Side, type Unit } from "../render/unit.js";
import { layoutOf, onlyWrappedIn, unlistedTest } from "./layout.js";
import { Homes, splitFolders, type Home } from "./names.js";

/** Something that nothing else includes. It is applied as it stands, unless a Flux or Argo CD object claims it. */
export interface Entry {
  unit: Unit;
  home: Home;
  /** The file whose use by an applier claims it. */
  file: string;
}

export interface Entries extends Record<Side, Entry[]> {
  /** Manifests at head that no kustomization lists, although they sit among its files. */
  unlisted: Unit[];
  hasCharts: boolean;
}

// A base that nothing includes, among others that something does, is still judged. But deleting it deletes nothing.
const UNUSED_BASE: Placement = { ...UNPLACED, applier: { ...UNPLACED.applier, prune: false } };
const libraryOf = (file: string): string | undefined => /^(?:.*\/)?bases?(?=\/[^/]+\/)/.exec(file)?.[0];

function chartEntries(
  revision: Revision,
  folder: string,
  homes: Homes,
  namespaceOf: (target: string) => string,
): Entry[] {
  const file = childOf(folder, CHART_FILE);
  const name = (getString(chartMetadata(revision, file), "name") ?? nameOf(folder))
    .toLowerCase()
    .replaceAll("_", "-")
    .slice(0, 53);
  const variants = [...valueVariants(revision, folder)];
  // Where there are value files, the defaults are only their base.
  return (variants.length > 0 && !homes.named(file) ? variants : [undefined]).flatMap((variant) =>
    homes.ofBuild(variant?.[1] ?? file, folder, variant?.[0]).flatMap((home) => {
      const release = {
        chart: folder,
        name,
        namespace: namespaceOf(home.name),
        values: variant ? [{ file: variant[1] }] : [],
        declaredIn: file,
      };
      return installedRelease(revision, release, { ...UNPLACED, id: `${folder} ` }, "always").map((unit) => ({
        unit,
        home,
        file,
      }));
    }),
  );
}

/** Whatever either side includes or lists is a part on both, so that dropping it from a list reads as a removal. */
export function findEntries(
  revisions: Record<Side, Revision>,
  config: Config,
  namespaceOf: (target: string) => string,
): Entries {
  const layouts = { base: layoutOf(revisions.base), head: layoutOf(revisions.head) };
  const isFree = (file: string): boolean =>
    !layouts.base.used.has(file) && !layouts.head.used.has(file) && config.includes(file);
  const homes = new Homes(
    config.targets,
    [layouts.base, layouts.head].flatMap(({ manifests, kustomizations, charts }) => [
      ...manifests,
      ...kustomizations.map(({ file }) => file),
      ...charts.map((folder) => childOf(folder, CHART_FILE)),
    ]),
  );

  const shared = new Map<string, FileUnit>();
  const unlisted: Unit[] = [];
  const filesAt = (side: Side): FileUnit[] => {
    const { tree, renderer } = revisions[side];
    const isUnlisted = unlistedTest(layouts[side]);
    const wrapped = onlyWrappedIn(layouts[side === "base" ? "head" : "base"], tree);
    const isPlain = (file: string): boolean =>
      isFree(file) || (wrapped.has(file) && !layouts[side].used.has(file) && config.includes(file));
    const units: FileUnit[] = [];
    for (const file of layouts[side].manifests) {
      // A link and what it leads to are the same objects, unless the link puts them in a cluster.
      if (!isPlain(file) || (tree.realPaths.has(file) && !homes.named(file))) continue;
      let unit = shared.get(file);
      if (!unit || unit.key !== tree.files.get(file))
        shared.set(file, (unit = new FileUnit(renderer.sources, tree, file)));
      if (!isUnlisted(file)) units.push(unit);
      else if (side === "head" && unit.headers?.length !== 0) unlisted.push(unit);
    }
    return units;
  };
  const files = { base: filesAt("base"), head: filesAt("head") };
  const unnamed = (side: Side): FileUnit[] => files[side].filter(({ root }) => !homes.named(root));
  homes.split = splitFolders({ base: unnamed("base"), head: unnamed("head") });

  const libraries = new Set([...layouts.base.used].filter(isKustomizationFile).map(libraryOf).filter(Boolean));
  const entriesAt = (side: Side): Entry[] => {
    const revision = revisions[side];
    const { kustomizations, charts } = layouts[side];
    const plain: Entry[] = [];
    for (const unit of files[side])
      for (const home of homes.ofFile(unit.root)) plain.push({ unit, home, file: unit.root });
    return [
      ...plain,
      ...kustomizations
        .filter(({ file, isComponent }) => !isComponent && isFree(file))
        .flatMap((node) => {
          const unit = kustomizeUnit(revision, node, libraries.has(libraryOf(node.file)) ? UNUSED_BASE : UNPLACED);
          return homes.ofBuild(node.file, node.folder).map((home) => ({ unit, home, file: node.file }));
        }),
      ...charts
        .filter((folder) => isFree(childOf(folder, CHART_FILE)))
        .flatMap((folder) => chartEntries(revision, folder, homes, namespaceOf)),
    ];
  };
  return {
    base: entriesAt("base"),
    head: entriesAt("head"),
    unlisted,
    hasCharts: layouts.base.charts.length + layouts.head.charts.length > 0,
  };
}
