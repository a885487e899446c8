import type { Revision } from "../context.js";
import { FileUnit } from "../plain/file-unit.js";
import type { Placement, Unit } from "../unit.js";
import { crdFiles, localChart } from "./chart.js";
import { helmUnit, type Release } from "./release.js";

/** A release as Helm itself installs it: the templates, and apart from them the CRDs, which it never deletes. */
export function installedRelease(
  revision: Revision,
  release: Omit<Release, "includeCrds">,
  placement: Placement,
  crds: "create" | "always" | "never",
): Unit[] {
  const applier = { ...placement.applier, applies: crds, prune: false, deletesWithOwner: false };
  const files =
    typeof release.chart === "string" && crds !== "never" ? crdFiles(localChart(revision, release.chart)) : [];
  return [
    ...files.map(
      (file) =>
        new FileUnit(revision.renderer.sources, revision.tree, file, { ...placement, applier, outsideRelease: true }),
    ),
    helmUnit(revision, { ...release, includeCrds: false }, placement),
  ];
}
