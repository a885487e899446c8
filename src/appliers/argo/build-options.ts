// Argo CD runs Kustomize with its defaults, unless argocd-cm says otherwise. We build with both limits lifted.
import { getOrAdd, oncePer, unique } from "../../base/collections.js";
import { getObject } from "../../base/json.js";
import { isWithin, nameOf, parentOf } from "../../base/paths.js";
import type { Tree } from "../../git/tree.js";
import type { KubeObject } from "../../kube/object.js";
import { isUnresolved } from "../../kube/unresolved.js";
import { isKustomizationFile } from "../../manifest/file-names.js";
import type { RenderContext } from "../../render/context.js";
import { readKustomization, type Kustomization } from "../../render/kustomize/kustomization.js";
import type { Unit } from "../../render/unit.js";
import { WAIT, type Sync, type SyncContext } from "../sync.js";

/** A place in a kustomization that needs an option. */
interface Need {
  /** Follows the file's name. */
  what: string;
  near: string;
}

interface BuildOption {
  flag: string;
  pattern: RegExp;
  needsIn(node: Kustomization): Need[];
  /** How to do without it. */
  otherwise: string;
}

const OPTIONS: BuildOption[] = [
  {
    flag: "--load-restrictor LoadRestrictionsNone",
    pattern: /LoadRestrictionsNone|load_restrictor/,
    needsIn({ references, folder, file, pluginFiles }) {
      const { tree } = references;
      // KSOPS opens its files itself, wherever they are.
      if ([file, ...pluginFiles].some((path) => tree.text(path)?.includes("viaduct.ai/"))) return [];
      const home = parentOf(tree.realPaths.get(file) ?? file);
      return references.files
        .map((path) => ({ path, real: tree.realPaths.get(path) ?? path }))
        .filter(({ real }) => !isWithin(real, folder) && !isWithin(real, home))
        .map(({ path, real }) => ({ what: `reads ${real}, which is outside its directory`, near: nameOf(path) }));
    },
    otherwise: "move the file into the directory",
  },
  {
    flag: "--enable-helm",
    pattern: /enable[-_]helm/,
    needsIn: ({ releases }) => (releases.length > 0 ? [{ what: "has helmCharts", near: "helmCharts" }] : []),
    otherwise: "use a Helm source",
  },
];

const NAMES_SETTINGS = /argocd-cm\b/;
const mentions = oncePer<Tree, Map<RegExp, boolean>>(() => new Map());

/** Whether any YAML or JSON file has this text, be it a manifest, a patch or a chart's values. */
const isMentioned = ({ tree, sources }: RenderContext, text: RegExp): boolean =>
  getOrAdd(mentions(tree), text, () => tree.declarations.some((file) => sources.mentions(tree, file, text)));

const kustomizationsAmong = (render: RenderContext, files: readonly string[]): Kustomization[] =>
  unique(files.filter(isKustomizationFile)).flatMap((file) => readKustomization(render, parentOf(file)) ?? []);

/** Each version of Kustomize may have options of its own, so any of them counts. */
function mayHave(settings: KubeObject, { pattern }: BuildOption): boolean {
  return Object.entries(getObject(settings, "data") ?? {}).some(
    ([key, value]) =>
      key.startsWith("kustomize.buildOptions") &&
      (typeof value !== "string" || pattern.test(value) || isUnresolved(value)),
  );
}

/** Reports what a build needs and Argo CD does not allow. Without argocd-cm in Git, that is only likely. Throws Pending. */
export function checkBuildOptions({ inputs }: Unit, sync: Sync, context: SyncContext): typeof WAIT | undefined {
  const { render, cluster, canWait } = context;
  const nodes = kustomizationsAmong(render, inputs);
  for (const option of OPTIONS) {
    const needs = nodes.flatMap((node) => option.needsIn(node).map((need) => ({ ...need, file: node.file })));
    const [first] = needs;
    if (!first) continue;
    const mayBeInGit = isMentioned(render, NAMES_SETTINGS);
    const settings = (mayBeInGit ? cluster.search("ConfigMap", NAMES_SETTINGS) : []).filter(
      ({ metadata }) => metadata.name === "argocd-cm",
    );
    const isCertain = settings.length > 0;
    if (!isCertain && mayBeInGit && canWait) return WAIT;
    for (const object of settings) sync.dependsOn(object);
    const isUsedElsewhere = (): boolean =>
      kustomizationsAmong(render, render.tree.declarations).some(
        (node) => node.file !== first.file && option.needsIn(node).length > 0,
      );
    const mayBeOn = isCertain
      ? settings.some((object) => mayHave(object, option))
      : isMentioned(render, option.pattern) || isUsedElsewhere();
    if (mayBeOn) continue;
    sync.stops({
      severity: isCertain ? "error" : "warning",
      message: `${first.file} ${first.what}, so Argo CD's build fails ${isCertain ? "as argocd-cm lacks" : "unless argocd-cm has"} ${option.flag}`,
      remedy: `add ${option.flag} to kustomize.buildOptions in argocd-cm, or ${option.otherwise}`,
      file: first.file,
      near: [first.near, "buildOptions"],
      // Where base needs the option already, and we do not see it, it is set somewhere else.
      key: isCertain ? `${first.file} ${first.what}` : option.flag,
    });
  }
  return undefined;
}
