import { unique } from "../base/collections.js";
import { RunError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { listOf } from "../base/prose.js";
import type { GroupKind } from "../kube/object.js";
import { FORBIDDEN, isPathSegment, type Api, type Kinds } from "../live/api.js";
import { connect } from "../live/connect.js";
import { recordKind, withoutDescriptions, type Reach } from "../live/record.js";
import { SNAPSHOT_VERSION, type RecordedKind, type SnapshotFile } from "../live/snapshot-format.js";
import { CLUSTER_WIDE } from "../live/unknowns.js";
import type { LintOptions } from "../run/options.js";
import { takeInventory, type Inventory } from "./inventory.js";
import { applyKindFlags, type KindFlags } from "./kind-flags.js";

export interface SnapshotFlags extends KindFlags {
  allKinds?: boolean;
  onlyNamespace?: string[];
  schemas?: boolean;
}

export interface Taken {
  snapshot: SnapshotFile;
  /** What is missing from it, for the person who takes it. */
  warnings: string[];
}

const isNamespace = (name: string): boolean => isPathSegment(name) && name !== CLUSTER_WIDE;

/** A target's own context is read unless the caller names another. */
function withContext(options: LintOptions, { config }: Inventory): LintOptions {
  if (options.inCluster) return options;
  const context = options.context ?? config.targets.find(({ name }) => name === options.target)?.context;
  if ((context ?? options.kubeconfig ?? options.kubeconfigText) !== undefined) return { ...options, context };
  throw new RunError("snapshot needs a cluster; pass --context NAME, --kubeconfig FILE or --in-cluster");
}

async function discover(api: Api): Promise<{ served: Kinds; undiscovered: string[] }> {
  const groups = [...api.groups.keys()].sort();
  const kinds = await Promise.all(groups.map((group) => api.kindsOf(group)));
  return {
    served: new Map(kinds.flatMap((ofGroup) => [...(ofGroup ?? [])])),
    undiscovered: groups.filter((_, index) => !kinds[index]),
  };
}

async function readSchemas(api: Api): Promise<Record<string, JsonObject>> {
  const documents = [...api.groups.values()]
    .flat()
    .sort()
    .map(async (apiVersion): Promise<[string, JsonObject][]> => {
      const document = await api.openApi(apiVersion);
      return document ? [[apiVersion, withoutDescriptions(document)]] : [];
    });
  return Object.fromEntries((await Promise.all(documents)).flat());
}

/** The cluster's namespaces if the account may list them, else those that the repository and the context name. */
async function knownNamespaces(api: Api, served: Kinds, inventory: Inventory, fallback: string): Promise<string[]> {
  const [resource] = served.get("Namespace") ?? [];
  const listed = resource ? await api.list(resource, CLUSTER_WIDE) : FORBIDDEN;
  const names =
    listed === FORBIDDEN ? [fallback, ...inventory.namespaces] : listed.map(({ metadata }) => metadata.name);
  return unique(names).filter(isNamespace).sort();
}

function notServed(name: string): never {
  throw new RunError(`the cluster serves no kind ${name}; see the KIND column of kubectl api-resources`);
}

export async function takeSnapshot(options: LintOptions, flags: SnapshotFlags): Promise<Taken> {
  const only = flags.onlyNamespace && unique(flags.onlyNamespace);
  const odd = only?.find((name) => !isNamespace(name));
  if (odd !== undefined) throw new RunError(`--only-namespace ${odd} is not a namespace's name; pass each by itself`);
  const inventory = await takeInventory(options);
  const takenAt = new Date().toISOString().replace(/\.\d+Z$/, "Z");
  const { api, context } = await connect(withContext(options, inventory));
  try {
    const defaultNamespace = options.namespace ?? context.namespace;
    const { served, undiscovered } = await discover(api);
    const wanted = applyKindFlags(
      flags.allKinds ? [...served.keys()] : inventory.kinds,
      flags,
      [...served.keys()],
      notServed,
    );
    const warnings = undiscovered.map((group) => `the API group ${group} did not answer, so its kinds are unknown`);
    let namespaces: Promise<string[]> | undefined;
    const reach: Reach = {
      only,
      fallback: () => (namespaces ??= knownNamespaces(api, served, inventory, defaultNamespace ?? "default")),
    };
    const record = async (kind: GroupKind): Promise<[GroupKind, RecordedKind]> => {
      const recorded = await recordKind(api, served.get(kind) ?? [], reach, (text) => warnings.push(text));
      options.onProgress?.(`Read ${kind}`);
      return [kind, recorded];
    };
    const [kinds, serverVersion, openApi] = await Promise.all([
      Promise.all(wanted.filter((kind) => served.has(kind)).map(record)),
      api.serverVersion(),
      flags.schemas === false ? undefined : readSchemas(api),
    ]);
    const refused = kinds.filter(([, { forbidden }]) => forbidden).map(([kind]) => kind);
    if (refused.length > 0) {
      warnings.push(
        `the account may not list ${listOf(refused)} everywhere; grant it the role that lint-manifests rbac prints`,
      );
    }
    const snapshot: SnapshotFile = {
      lintManifestsSnapshot: SNAPSHOT_VERSION,
      takenAt,
      context: context.name,
      target: options.target,
      defaultNamespace,
      serverVersion,
      undiscovered,
      kinds: Object.fromEntries(kinds),
      served: Object.fromEntries(
        [...served].map(([kind, versions]) => [kind, versions.map(({ apiVersion }) => apiVersion)]),
      ),
      openApi,
    };
    return { snapshot, warnings };
  } finally {
    api.close();
  }
}
