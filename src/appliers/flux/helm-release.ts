import { digest } from "../../base/digest.js";
import { get, getList, getObject, getObjects, getString, getStrings } from "../../base/json.js";
import { childOf, resolveInside } from "../../base/paths.js";
import type { RemoteChart } from "../../fetch/remote.js";
import { deletesWhatItManages, HELM_RELEASE, type Applier } from "../../kube/apply/applier.js";
import { fluxDestinationOf } from "../../kube/destination.js";
import { valueOf } from "../../kube/lookup.js";
import { describe, kindOf, type KubeObject } from "../../kube/object.js";
import { isUnresolved } from "../../kube/unresolved.js";
import { CHART_FILE } from "../../manifest/file-names.js";
import { installedRelease } from "../../render/helm/installed.js";
import type { Values } from "../../render/helm/release.js";
import type { Gap, Unit } from "../../render/unit.js";
import { Application, NO_KINDS, WAIT, type Applied, type Setting } from "../sync.js";
import { ignoreRules } from "./kustomization.js";
import { findSource, localFolder } from "./source.js";

const NOT_FETCHED = "its chart is remote; pass --allow-remote to fetch it";

const namespaceOf = (release: KubeObject): string | undefined =>
  getString(release, "spec.targetNamespace") ?? release.metadata.namespace;

function applierOf(owner: KubeObject): Applier {
  return {
    tool: "helm",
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
  application: Application,
  setting: Setting,
): Values[] | { why: string } | typeof WAIT {
  const values: Values[] = [];
  for (const reference of getObjects(release, "spec.valuesFrom")) {
    const [kind = "", name = "", targetPath] = ["kind", "name", "targetPath"].map((key) => getString(reference, key));
    const source = valueOf(setting.cluster.get({ kind, name, namespace: release.metadata.namespace }));
    if (!source && setting.canWait) return WAIT;
    if (source) application.dependsOn(source);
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

export function applyHelmRelease(object: KubeObject, setting: Setting): Applied | typeof WAIT {
  const { revision, file } = setting;
  const namespace = namespaceOf(object);
  const application = new Application(object, applierOf(object), setting, {
    namespace,
    destination: fluxDestinationOf(object),
  });
  const reference = get(object, "spec.chartRef") ?? get(object, "spec.chart.spec.sourceRef");
  const isFromGit = getString(reference, "kind") === "GitRepository";
  if (!isFromGit && !revision.renderer.allowRemote) return application.unknown(NOT_FETCHED);
  const source = findSource(setting, object, reference);
  if (!source && setting.canWait) return WAIT;
  const path = getString(object, "spec.chart.spec.chart") ?? "";
  const where = isFromGit ? localFolder(setting, reference, source, path) : undefined;
  if (where && "why" in where) return application.unknown(where.why, source?.spec);
  const chart = where?.folder ?? remoteChart(object, source);
  if (chart === undefined) return application.unknown("the source of its chart is not in this repository");
  if (typeof chart === "string") {
    if (!revision.tree.files.has(childOf(chart, CHART_FILE)))
      return application.fails(`there is no chart at ${path}`, path);
    application.uses(revision.tree.filesUnder(chart));
  }

  const named = getStrings(object, "spec.chart.spec.valuesFiles");
  const files = named
    .flatMap((name) => resolveInside("", name) ?? [])
    .filter((name) => where && revision.tree.files.has(name));
  const referenced = referencedValues(object, application, setting);
  if (referenced === WAIT) return WAIT;
  if ("why" in referenced) return application.unknown(referenced.why);
  if (getList(object, "spec.postRenderers").length > 0) return application.unknown("post-renderers are never run");
  if (files.length < named.length && (!where || get(object, "spec.chart.spec.ignoreMissingValuesFiles") !== true)) {
    return application.unknown("one of its valuesFiles is not in this repository");
  }
  const target = getString(object, "spec.targetNamespace");
  const name =
    getString(object, "spec.releaseName") ?? `${target ? `${target}-` : ""}${object.metadata.name}`.slice(0, 53);
  if (isUnresolved(name) || isUnresolved(namespace))
    return application.unknown("its name or namespace holds a variable");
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
  return application.applies(
    installedRelease(revision, { chart, name, namespace, values, declaredIn: file }, application.placement, crds),
  );
}

/** Stands for the HelmReleases of a build when none can be rendered, so that the build itself can wait until it is needed. */
export function unrenderedReleases(unit: Unit): Unit {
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
