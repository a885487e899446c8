import { getObjects, getString, type JsonObject } from "../../base/json.js";
import { childOf, fromRoot, isWithin } from "../../base/paths.js";
import type { SyncContext } from "../sync.js";

const GENERATOR = "ArtifactGenerator.source.extensions.fluxcd.io";

export interface Place {
  /** A Flux source, with its namespace. */
  reference: JsonObject;
  path: string;
}

/** Where an ArtifactGenerator copies a path of an ExternalArtifact from. Only copies of whole folders are followed. */
export function behindArtifact({ reference, path }: Place, { cluster, render }: SyncContext): Place | undefined {
  const wanted = fromRoot(path);
  const namespace = getString(reference, "namespace");
  if (wanted === undefined) return undefined;
  const places = cluster.list(GENERATOR, namespace).items.flatMap((generator) => {
    const artifact = getObjects(generator, "spec.artifacts").find(({ name }) => name === reference.name);
    return getObjects(artifact, "copy").flatMap((copy) => {
      const [, alias, from = ""] = /^@([^/]+)\/(?:([^*]+)\/)?\*\*$/.exec(getString(copy, "from") ?? "") ?? [];
      const to = /^@artifact\/(.*?)\/?$/.exec(getString(copy, "to") ?? "")?.[1];
      const source = getObjects(generator, "spec.sources").find(
        (entry) => alias !== undefined && entry.alias === alias,
      );
      if (!source || to === undefined || !isWithin(wanted, to)) return [];
      const rest = wanted.slice(to.length).replace(/^\//, "");
      return { reference: { namespace, ...source }, path: rest === "" ? from : childOf(from, rest) };
    });
  });
  return places.findLast((place) => render.tree.isFolder(place.path)) ?? places.at(-1);
}
