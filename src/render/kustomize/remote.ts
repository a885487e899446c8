import { fromRoot } from "../../base/paths.js";
import { asWebAddress, type GitSource } from "../../fetch/source.js";
import type { RenderContext } from "../context.js";

/** A remote resource as Kustomize reads it: a folder of a Git repository, or else a file. */
export function remoteFolder(reference: string): { source: GitSource; path: string } | undefined {
  const [address = "", query] = asWebAddress(reference).split("?");
  const parameters = new URLSearchParams(query);
  const revision = parameters.get("ref") ?? parameters.get("version") ?? undefined;
  const [, url, path = ""] =
    [/^(.*\/_git\/[^/]+)(.*)$/, /^(\w+:\/\/.*?)\/\/(.*)$/, /^(.*?\.git)(\/.*)?$/]
      .map((marker) => marker.exec(address))
      .find(Boolean) ??
    (revision !== undefined ||
    !/^https?:/.test(reference) ||
    /^https:\/\/(github|gitlab)\.com\/(?!.*(\.(ya?ml|json)$|\/(raw|releases)\/))/.test(address)
      ? /^(\w+:\/\/[^/]+\/[^/]+\/[^/]+)(.*)$/.exec(address)
      : null) ??
    [];
  const inside = fromRoot(path);
  return url === undefined || inside === undefined ? undefined : { source: { url, revision }, path: inside };
}

export const mayFetch = ({ fetcher }: RenderContext, reference: string): boolean =>
  fetcher.isOn && !fetcher.refusalOf(remoteFolder(reference)?.source ?? { url: reference, revision: undefined });
