import { get, getString, type Json } from "../../base/json.js";
import { fromRoot } from "../../base/paths.js";
import { valueOf } from "../../kube/lookup.js";
import type { KubeObject } from "../../kube/object.js";
import { isUnresolved } from "../../kube/unresolved.js";
import { isPinned } from "../own-repository.js";
import type { SyncContext } from "../sync.js";

const SOURCE_GROUP = "source.toolkit.fluxcd.io";

export function findSource(
  { cluster }: SyncContext,
  owner: KubeObject,
  reference: Json | undefined,
): KubeObject | undefined {
  return valueOf(
    cluster.get({
      kind: `${getString(reference, "kind") ?? ""}.${SOURCE_GROUP}`,
      namespace: getString(reference, "namespace") ?? owner.metadata.namespace,
      name: getString(reference, "name") ?? "",
    }),
  );
}

/** The folder of this repository that a path in a Flux source means, or why there is none. */
export function localFolder(
  context: SyncContext,
  reference: Json | undefined,
  source: KubeObject | undefined,
  written: string,
): { folder: string } | { why: string } {
  const [kind = "", name = ""] = [getString(reference, "kind"), getString(reference, "name")];
  const folder = fromRoot(written);
  if (isUnresolved(written)) return { why: "its path holds a variable" };
  if (folder === undefined) return { why: "its path leads out of the repository" };
  const bootstrap = valueOf(
    context.cluster.get({ kind: `GitRepository.${SOURCE_GROUP}`, namespace: "flux-system", name: "flux-system" }),
  );
  // An artifact made elsewhere is this repository only where the configuration says so.
  const mayBeGit = kind === "GitRepository" || kind === "ExternalArtifact";
  const clues = {
    url: getString(source, "spec.url"),
    name: `${kind}/${name}`,
    path: mayBeGit ? folder : undefined,
    bootstrapUrl: getString(bootstrap, "spec.url"),
  };
  if (!context.own.holds(clues)) return { why: `${kind} ${name} is not this repository` };
  const pinned =
    ["tag", "semver", "commit"].some((key) => get(source, ["spec", "ref", key])) ||
    isPinned(getString(source, "spec.ref.name"));
  if (kind === "GitRepository" && pinned) return { why: `${kind} ${name} is pinned to a tag or commit` };
  const why = context.render.tree.whyOpaque(folder);
  return why ? { why: `its path cannot be read, as ${why}` } : { folder };
}
