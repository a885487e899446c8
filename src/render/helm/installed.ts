import type { RenderContext } from "../context.js";
import { FileUnit } from "../plain/file-unit.js";
import type { Placement, Unit } from "../unit.js";
import { crdFiles, localChart } from "./chart.js";
import { helmUnit, type Release } from "./release.js";

/** A release as Helm itself installs it: the templates, and apart from them the CRDs, which it never deletes. */
export function installedRelease(
  context: RenderContext,
  release: Omit<Release, "includeCrds">,
  placement: Placement,
  crds: "create" | "always" | "never",
): Unit[] {
  const applier = { ...placement.applier, applies: crds, prune: false, deletesWithOwner: false };
  const files =
    typeof release.chart === "string" && crds !== "never" ? crdFiles(localChart(context, release.chart)) : [];
  return [
    ...files.map(
      (file) => new FileUnit(context.sources, context.tree, file, { ...placement, applier, outsideRelease: true }),
    ),
    helmUnit(context, { ...release, includeCrds: false }, placement),
  ];
}
