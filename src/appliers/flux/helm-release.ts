import { digest } from "../../base/digest.js";
import { get, getList, getObject, getObjects, getString, getStrings } from "../../base/json.js";
import { childOf, resolveInside } from "../../base/paths.js";
import type { RemoteChart } from "../../fetch/remote.js";
import type { Applier } from "../../kube/apply/applier.js";
import { HELM_RELEASE } from "../../kube/gitops/kinds.js";
import { valueOf } from "../../kube/lookup.js";
import { describe, kindOf, type KubeObject } from "../../kube/object.js";
import { isUnresolved } from "../../kube/unresolved.js";
import { CHART_FILE } from "../../manifest/file-names.js";
import { installedRelease } from "../../render/helm/installed.js";
import { HELM, type Values } from "../../render/helm/release.js";
import type { Gap, Unit } from "../../render/unit.js";
import type { ApplierKind } from "../applier-kind.js";
import { HELM_BEHAVIOUR } from "../helm/behaviour.js";
import { NO_KINDS, Sync, WAIT, type Applied, type SyncContext } from "../sync.js";
import { ignoreRules } from "./kustomization.js";
import { findSource, localFolder } from "./source.js";
import { fluxDestinationOf, fluxInventoryOf } from "./status.js";

const NOT_FETCHED = "its chart is remote; pass --allow-remote to fetch it";

const namespaceOf = (release: KubeObject): string | undefined =>
  getString(release, "spec.targetNamespace") ?? release.metadata.namespace;

const deletesWhatItManages = (owner: KubeObject): boolean => get(owner, "spec.suspend") !== true;

function applierOf(owner: KubeObject): Applier {
  return {
    tool: "helm",
    behaviour: HELM_BEHAVIOUR,
    owner,
    prune: true,
    deletesWithOwner: deletesWhatItManages(owner),
    replace: get(owner, "spec.upgrade.force") === true,
    selfHeal: get(owner, "spec.driftDetection.mode") === "enabled",
    applies: "always",
    ignored: ignoreRules(getObjects(owner, "spec.driftDetection.ignore"), false),
  };
}

function remoteChart(release: KubeObject, source: KubeObject | undefined): RemoteChart | undefined {
  const url = getString(source, "spec.url");
  if (source?.kind === "OCIRepository" && url) {
    const cut = url.lastIndexOf("/");
    return {
      repository: url.slice(0, cut),
      name: url.slice(cut + 1),
      version: getString(source, "spec.ref.tag") ?? getString(source, "spec.ref.semver"),
    };
  }
  const [name, version] = [getString(release, "spec.chart.spec.chart"), getString(release, "spec.chart.spec.version")];
  return source?.kind === "HelmRepository" && url && name ? { repository: url, name, version } : undefined;
}

/** The values of `valuesFrom`, or why they are unknown. */
function referencedValues(
  release: KubeObject,
  sync: Sync,
  context: SyncContext,
): Values[] | { why: string } | typeof WAIT {
  const values: Values[] = [];
  for (const reference of getObjects(release, "spec.valuesFrom")) {
    const [kind = "", name = "", targetPath] = ["kind", "name", "targetPath"].map((key) => getString(reference, key));
    const source = valueOf(context.cluster.get({ kind, name, namespace: release.metadata.namespace }));
    if (!source && context.canWait) return WAIT;
    if (source) sync.dependsOn(source);
    const text =
      kind === "ConfigMap"
        ? getString(source, ["data", getString(reference, "valuesKey") ?? "values.yaml"])
        : undefined;
    if (targetPath !== undefined)
      values.push({ set: `${targetPath}=${text ?? String.raw`$\{hidden\}`}`, asString: text === undefined });
    else if (text !== undefined && !text.startsWith("ENC[")) values.push({ inline: text });
    else if (source ?? reference.optional !== true)
      return { why: `its values come from ${kind} ${name}, which cannot be read` };
  }
  return values;
}

function applyHelmRelease(object: KubeObject, context: SyncContext): Applied | typeof WAIT {
  const { render, file } = context;
  const namespace = namespaceOf(object);
  const sync = new Sync(object, applierOf(object), context, {
    namespace,
    destination: fluxDestinationOf(object),
  });
  const reference = get(object, "spec.chartRef") ?? get(object, "spec.chart.spec.sourceRef");
  const isFromGit = getString(reference, "kind") === "GitRepository";
  if (!isFromGit && !render.allowRemote) return sync.unknown(NOT_FETCHED);
  const source = findSource(context, object, reference);
  if (!source && context.canWait) return WAIT;
  const path = getString(object, "spec.chart.spec.chart") ?? "";
  const where = isFromGit ? localFolder(context, reference, source, path) : undefined;
  if (where && "why" in where) return sync.unknown(where.why, source?.spec);
  const chart = where?.folder ?? remoteChart(object, source);
  if (chart === undefined) return sync.unknown("the source of its chart is not in this repository");
  if (typeof chart === "string") {
    if (!render.tree.files.has(childOf(chart, CHART_FILE))) return sync.fails(`there is no chart at ${path}`, path);
    sync.uses(render.tree.filesUnder(chart));
  }

  const named = getStrings(object, "spec.chart.spec.valuesFiles");
  const files = named
    .flatMap((name) => resolveInside("", name) ?? [])
    .filter((name) => where && render.tree.files.has(name));
  const referenced = referencedValues(object, sync, context);
  if (referenced === WAIT) return WAIT;
  if ("why" in referenced) return sync.unknown(referenced.why);
  if (getList(object, "spec.postRenderers").length > 0) return sync.unknown("post-renderers are never run");
  if (files.length < named.length && (!where || get(object, "spec.chart.spec.ignoreMissingValuesFiles") !== true)) {
    return sync.unknown("one of its valuesFiles is not in this repository");
  }
  const target = getString(object, "spec.targetNamespace");
  const name =
    getString(object, "spec.releaseName") ?? `${target ? `${target}-` : ""}${object.metadata.name}`.slice(0, 53);
  if (isUnresolved(name) || isUnresolved(namespace)) return sync.unknown("its name or namespace holds a variable");
  const values = [
    ...files.map((valuesFile) => ({ file: valuesFile })),
    ...referenced,
    { inline: getObject(object, "spec.values") ?? {} },
  ];
  const crds =
    get(object, "spec.upgrade.crds") === "CreateReplace"
      ? "always"
      : get(object, "spec.install.crds") === "Skip"
        ? "never"
        : "create";
  return sync.applies(
    installedRelease(render, { chart, name, namespace, values, declaredIn: file }, sync.placement, crds),
  );
}

/** Stands for the HelmReleases of a build when none can be rendered, so that the build itself can wait until it is needed. */
function unrenderedReleases(unit: Unit): Unit {
  const gapOf = (release: KubeObject): Gap => ({
    reason: `what ${describe(release)} applies is unknown: ${NOT_FETCHED}`,
    file: unit.root,
    key: digest([release.metadata.name, release.spec]),
    namespace: namespaceOf(release) ?? unit.namespace,
  });
  const { key, root, inputs, applier } = unit;
  return {
    ...{ key, root, inputs, applier },
    type: "applier",
    id: `${unit.id} releases`,
    parent: unit,
    kinds: NO_KINDS,
    output: () => ({
      objects: [],
      gaps: unit.output().objects.flatMap(({ object }) => (kindOf(object) === HELM_RELEASE ? gapOf(object) : [])),
    }),
  };
}

export const fluxHelmRelease: ApplierKind = {
  kind: HELM_RELEASE,
  behaviour: HELM_BEHAVIOUR,
  inTemplate: /^kind: *["']?HelmRelease\b/m,
  sync: applyHelmRelease,
  deferral: {
    mayWait: ({ render, builders }, mentions) =>
      !render.allowRemote && !(builders.has(HELM) && mentions(/kind: *["']?GitRepository/)),
    standIn: unrenderedReleases,
  },
  deletesWhatItManages,
  destinationOf: fluxDestinationOf,
  inventoryOf: fluxInventoryOf,
  labelledNamespaceOf: namespaceOf,
};
