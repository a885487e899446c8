import { get, getObject, getString, getStrings, type JsonObject } from "../../base/json.js";
import { childOf } from "../../base/paths.js";
import { CHART_FILE } from "../../manifest/file-names.js";
import type { Release } from "../helm/release.js";
import type { Values } from "../helm/values.js";
import { isRemote, type References } from "./references.js";

/** A `helmCharts` entry as a release. We run Helm ourselves, since Kustomize would fetch whatever the entry names. */
export function releaseOf(
  entry: JsonObject,
  chartHome: string | undefined,
  references: References,
): Release | undefined {
  const name = getString(entry, "name") ?? getString(entry, "chartName") ?? "";
  const written = get(entry, "version") ?? get(entry, "chartVersion");
  const version = typeof written === "object" ? undefined : written?.toString();
  const repository = getString(entry, "repo") ?? getString(entry, "chartRepoUrl");
  const home = references.resolve(getString(entry, "chartHome") ?? chartHome ?? "charts");
  if (home === undefined) return undefined;
  const local = [`${name}-${version ?? ""}/${name}`, name]
    .map((folder) => childOf(home, folder))
    .find((folder) => references.tree.files.has(childOf(folder, CHART_FILE)));
  const chart = local ?? (repository === undefined ? undefined : { repository, name, version });
  if (chart === undefined) {
    references.leaveOut(`chart ${name} is not in ${home}, and names no repository`);
    return undefined;
  }

  const fromFiles = (names: string[]): (Values | undefined)[] =>
    names.map((reference) => {
      const file = references.resolve(reference);
      if (file === undefined || references.tree.files.has(file)) return file === undefined ? undefined : { file };
      if (!isRemote(reference)) references.leaveOut(`chart ${name} was left out: ${reference} is missing`);
      return undefined;
    });
  const inline = { inline: getObject(entry, "valuesInline") ?? {} };
  const main = fromFiles([getString(entry, "valuesFile") ?? []].flat());
  const merge = getString(entry, "valuesMerge");
  const values = [
    ...(merge === "merge" ? [inline, ...main] : merge === "replace" ? [inline] : [...main, inline]),
    ...fromFiles(getStrings(entry, "additionalValuesFiles")),
  ];
  if (!values.every((item) => item !== undefined)) return undefined;
  return {
    chart,
    name: getString(entry, "releaseName") ?? "release-name",
    namespace: getString(entry, "namespace"),
    values,
    includeCrds: entry.includeCRDs === true,
    declaredIn: references.file,
    kubeVersion: getString(entry, "kubeVersion"),
    apiVersions: getStrings(entry, "apiVersions"),
  };
}
