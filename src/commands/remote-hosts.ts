import { compareText, unique } from "../base/collections.js";
import { nameOf } from "../base/paths.js";
import { bareAddress, hostIn } from "../fetch/access.js";
import { compare } from "../git/compare.js";
import { loadDeclarations } from "../git/comparison.js";
import { findRepository } from "../git/repository.js";
import { isUnresolved } from "../kube/unresolved.js";
import { CHART_FILE, isKustomizationFile } from "../manifest/file-names.js";

const SOURCE_KIND =
  /^kind: *["']?((Helm|OCI|Git)Repository|Application(Set)?|ResourceSet)\b|^(releases|repositories):/m;
const FIELD = /^[ -]*(?:url|repoURL|repo|repository): *["']?([^\s"']+)/gm;
const LISTED = /^ *- *["']?([^\s"']+)/gm;

function addressesIn(file: string, text: string): string[] {
  const valuesOf = (pattern: RegExp): string[] => Array.from(text.matchAll(pattern), ([, value = ""]) => value);
  if (isKustomizationFile(file)) return [...valuesOf(FIELD), ...valuesOf(LISTED)];
  if (nameOf(file) === CHART_FILE) return valuesOf(FIELD);
  const documents = text.split(/^---/m).filter((document) => SOURCE_KIND.test(document));
  // Argo CD writes a registry with no scheme. Other URLs among an Application's values are no sources.
  return documents.flatMap((document) =>
    document.includes("repoURL")
      ? Array.from(document.matchAll(/\brepoURL: *["']?([^\s"']+)/g), ([, url = ""]) =>
          /^[\w.-]+\.\w+(:\d+)?(\/|$)/.test(url) ? `oci://${url}` : url,
        )
      : Array.from(document.matchAll(FIELD), ([, url = ""]) => url),
  );
}

/** The hosts of the sources that the working tree names, but for the repository itself. */
export async function remoteHostsIn(cwd: string): Promise<string[]> {
  const repository = findRepository(cwd);
  if (!repository) return [];
  const base = repository.checkedOut;
  const revisions = await (await compare({ cwd, all: true, base, exactBase: base !== undefined })).open();
  await loadDeclarations(revisions);
  const { head } = revisions;
  const own = new Set(revisions.remoteUrls().map(bareAddress));
  const addresses = head.declarations.flatMap((file) => addressesIn(file, head.text(file) ?? ""));
  const hosts = addresses.flatMap((address) =>
    own.has(bareAddress(address)) || isUnresolved(address) ? [] : (hostIn(address) ?? []),
  );
  return unique(hosts)
    .filter((host) => /^[\w.-]+(:\d+)?$/.test(host))
    .sort(compareText);
}
