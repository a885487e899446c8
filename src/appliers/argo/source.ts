import { get, getObject, getObjects, getString, type JsonObject } from "../../base/json.js";
import { lazy } from "../../base/pending.js";
import type { TreeSource } from "../../fetch/source.js";
import type { KubeObject } from "../../kube/object.js";
import type { RenderContext } from "../../render/context.js";
import type { Placement } from "../../render/unit.js";
import { isPinned } from "../own-repository.js";
import { Sync, type SyncContext } from "../sync.js";

export const globs = lazy(() => import("./globs.js"));

/** One source of an Application, and what is needed to render it. */
export interface SourceJob {
  application: KubeObject;
  source: JsonObject;
  /** The repository that the source names. */
  render: RenderContext;
  placement: Placement;
  sync: Sync;
  /** Of the repository being linted. */
  context: SyncContext;
}

export function sourcesOf(application: JsonObject): JsonObject[] {
  const several = getObjects(application, "spec.sources");
  return several.length > 0 ? several : [getObject(application, "spec.source") ?? []].flat();
}

/** The repository that a source names, unless that is the one being linted, at the revision being linted. */
export function remoteOf(source: JsonObject, path: string, { own }: SyncContext): TreeSource | undefined {
  const [url = "", revision] = [getString(source, "repoURL"), getString(source, "targetRevision") || undefined];
  const isOwn = own.holds({ url, path });
  if (isOwn && !isPinned(revision)) return undefined;
  if (!url.startsWith("oci://")) return { url, revision, isOwn };
  return {
    url: url as `oci://${string}`,
    version: revision,
    digest: revision?.startsWith("sha256:") ? revision : undefined,
  };
}

/** Argo CD's build environment. What Git does not show stays unknown. */
export function expanded(text: string, { application, source }: SourceJob): string {
  const known: Record<string, string | undefined> = {
    ARGOCD_APP_NAME: application.metadata.name,
    ARGOCD_APP_NAMESPACE: getString(application, "spec.destination.namespace"),
    ARGOCD_APP_PROJECT_NAME: getString(application, "spec.project"),
    ARGOCD_APP_SOURCE_PATH: getString(source, "path"),
    ARGOCD_APP_SOURCE_REPO_URL: getString(source, "repoURL"),
    ARGOCD_APP_SOURCE_TARGET_REVISION: getString(source, "targetRevision"),
  };
  return text.replace(/\$\$|\$\{?((?:ARGOCD|KUBE)_\w+)\}?/g, (_, name: string | undefined) =>
    name ? (known[name] ?? `\${${name}}`) : "$",
  );
}

export const editsWhatItApplies = (source: JsonObject): boolean =>
  ["helm", "plugin", "kustomize.patches", "kustomize.components"].some((path) => get(source, path) !== undefined);
