import { createHash } from "node:crypto";
import { get, getString } from "../../base/json.js";
import type { KubeObject } from "../../kube/object.js";
import { holdsUnresolved } from "../../kube/unresolved.js";
import type { ApplierKind } from "../applier-kind.js";

const MAX_NAME = 53;

export const releaseNamespaceOf = (release: KubeObject): string | undefined =>
  getString(release, "spec.targetNamespace") || release.metadata.namespace;

export function releaseNameOf(release: KubeObject): string {
  const target = getString(release, "spec.targetNamespace");
  const name = getString(release, "spec.releaseName") || `${target ? `${target}-` : ""}${release.metadata.name}`;
  return name.length > MAX_NAME
    ? `${name.slice(0, 40)}-${createHash("sha256").update(name).digest("hex").slice(0, 12)}`
    : name;
}

/** A path in a Git source does not show the chart's name, and neither does a `chartRef`. */
function chartNameOf(release: KubeObject): string | undefined {
  const isNamed = getString(release, "spec.chart.spec.sourceRef.kind") === "HelmRepository";
  return isNamed ? getString(release, "spec.chart.spec.chart")?.split("/").at(-1) : undefined;
}

const storageOf = (release: KubeObject): string | undefined =>
  getString(release, "spec.storageNamespace") || release.metadata.namespace;

/** helm-controller knows a release by these four. Where one changes, it uninstalls the old release first. */
export const reinstallCause: NonNullable<ApplierKind["reinstallCause"]> = (base, head, chartNames) => {
  const keepsChart = [head.spec, get(head, "spec.upgrade")].some(
    (part) => get(part, "chartNameChangeStrategy") === "InPlaceUpdate",
  );
  const named =
    get(base, "spec.releaseName") === get(head, "spec.releaseName") ? "spec.targetNamespace" : "spec.releaseName";
  const charts = [chartNames.base ?? chartNameOf(base), chartNames.head ?? chartNameOf(head)];
  const parts = [
    { what: "target namespace", path: "spec.targetNamespace", values: [base, head].map(releaseNamespaceOf) },
    { what: "release name", path: named, values: [base, head].map(releaseNameOf), field: "spec.releaseName" },
    { what: "storage namespace", path: "spec.storageNamespace", values: [base, head].map(storageOf) },
    {
      what: "chart name",
      path: head.spec && get(head, "spec.chart") ? "spec.chart.spec.chart" : "spec.chartRef",
      values: keepsChart ? [] : charts,
    },
  ];
  for (const {
    what,
    path,
    values: [was, is],
    field = path,
  } of parts) {
    if (was === undefined || is === undefined || was === is || holdsUnresolved([was, is])) continue;
    const cure =
      what === "chart name"
        ? "set spec.upgrade.chartNameChangeStrategy: InPlaceUpdate, which needs helm-controller 1.6"
        : `set ${field}: ${was}`;
    return { path, what: `its ${what} changes from ${was} to ${is}`, cure };
  }
  return undefined;
};
