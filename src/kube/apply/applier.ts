import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { CRD, kindOf, type KubeObject } from "../object.js";

/** A field that the applier leaves as it is on an object that already exists. */
export interface IgnoredFields {
  /** JSON pointers, such as `/spec/replicas`. */
  pointers: readonly string[];
  /** Every field that one of these managers owns. */
  managers: readonly string[];
  /** False where the field is only left out of drift detection, so that the next sync still writes it. */
  onApply: boolean;
  /** The `group`, `kind`, `name` and `namespace` that it is for, where it is not for every object. */
  only?: JsonObject | undefined;
  /** Reads `only` as its tool does. */
  isFor?(object: KubeObject): boolean;
}

export type ApplyMode = "server-side" | "client-side";

/** What a tool does, whatever its settings. Rules ask this, so that none has to know the tools by name. */
export interface Behaviour {
  /** False where nothing in the repository says what applies the object, so that the rest is assumed. */
  isKnown: boolean;
  /** The field managers that it writes as. */
  managers: readonly string[];
  /** Whether a label's or annotation's key steers it, and means nothing to the cluster. */
  isSetting: (key: string) => boolean;
  /** The settings that an object's own labels and annotations replace. */
  overridesOn(object: KubeObject, applier?: Applier): Partial<Applier>;
  /** Makes a test for the names of the managers whose fields on a live object count as its own. */
  ownManagersOf(live: KubeObject, settings?: Applier): (name: string) => boolean;
  /** Whether it deletes the stored object and creates it again, once an update is refused. */
  recreates(settings: Applier, stored: KubeObject): boolean;
  /** How it applies where its settings do not say. */
  mode?: ApplyMode;
  /** It remembers what it sent by itself, and not in kubectl's last-applied annotation. */
  keepsOwnRecord?: boolean;
  /** It may be handed a part of an object, to apply on the server's side. */
  takesParts?: boolean;
  /** It makes a string of every annotation. */
  quotesAnnotations?: boolean;
  /** It sends a Secret's `stringData` as `data`, so that a key which leaves it is removed. */
  foldsStringData?: boolean;
  /** It leaves out a StorageClass's empty `parameters`. */
  dropsEmptyParameters?: boolean;
  /** It never deletes a CRD. */
  sparesCrds?: boolean;
  /** It refuses an object with no namespace, where others fill one in. */
  needsNamespace?: boolean;
  /** It tries every object on the server before it applies any, so one refusal stops them all. */
  triesAllFirst?: boolean;
  /** For remedies. */
  advice: {
    /** What keeps an object from being pruned. */
    keep: string;
    /** How to declare a field, and yet leave it to others. */
    ignore?(pointer: string): string;
    /** How to make a sync leave alone what its diff ignores. */
    respectIgnored?(object: KubeObject): string;
  };
}

/** What applies an object to its cluster, and how. An undefined setting is unknown. */
export interface Applier {
  /** For people. Code asks `behaviour`. */
  tool: "flux" | "argocd" | "helm" | "unknown";
  behaviour: Behaviour;
  /** The Kustomization, HelmRelease, Application or ApplicationSet that holds the settings. */
  owner?: KubeObject;
  /** Whether an object that leaves Git is deleted. `confirm` waits for a person. */
  prune?: boolean | "confirm";
  /** Whether the object is deleted when `owner` is. */
  deletesWithOwner?: boolean;
  serverSide?: boolean;
  /** On a refused update, the object is deleted and created again. */
  force?: boolean;
  /** Updates are sent whole, as `kubectl replace` does. */
  replace?: boolean;
  /** Whether live edits to declared fields are reverted between syncs. */
  selfHeal?: boolean;
  /** `create`: only when absent. `never`: not at all. `hook`: created anew on each sync. */
  applies: "always" | "create" | "never" | "hook";
  /** With `create`: it is certain that an upgrade neither creates nor updates the object. */
  skipsUpgrades?: boolean;
  /** The name of the chart that it installs, where the repository shows it. */
  chart?: string | undefined;
  /** It is a hook, and so no part of what the applier keeps in step. */
  isHook?: boolean;
  /** The Helm actions that are told to run no hook. */
  skipsHooksOn?: readonly ("install" | "upgrade")[];
  /** For a hook: the Helm actions that do not run it. */
  isNotRunOn?: readonly ("install" | "upgrade")[];
  /** Its deletion with `owner` waits for a person. */
  confirmsDeletion?: boolean;
  /** Nothing keeps its objects in step, so a Job is created afresh each time that it is wanted. */
  isOneOff?: boolean;
  /** It may make the Namespace that it applies to. */
  createsNamespace?: boolean;
  /** It prunes before it applies, so that an object never meets the one that it succeeds. */
  prunesFirst?: boolean;
  /** It will not prune the last of its objects. */
  refusesEmpty?: boolean;
  /** The name of the Application, where `owner` generates it. */
  generated?: string;
  /** The Application stays when `owner` stops generating it. */
  outlivesGenerator?: boolean;
  /** The Argo CD project that limits it. */
  project?: string | undefined;
  /** False where it applies SOPS ciphertext as it stands. */
  decrypts?: boolean;
  /** False where server-side apply leaves the fields of `kubectl apply` with kubectl. */
  migratesClientSide?: boolean;
  /** False where it refuses an object that exists without its marks. */
  adopts?: boolean;
  ignored: readonly IgnoredFields[];
}

/** An applier's settings with the object's own overrides. */
export function applierFor(object: KubeObject, applier: Applier): Applier {
  const { behaviour, ignored } = applier;
  const steers = (map: Json | undefined): boolean => isObject(map) && Object.keys(map).some(behaviour.isSetting);
  if (applier.isOneOff && kindOf(object) === "Job.batch") return { ...applier, applies: "hook" };
  const isSpared = behaviour.sparesCrds === true && kindOf(object) === CRD;
  if (ignored.length === 0 && !isSpared && !steers(object.metadata.annotations) && !steers(object.metadata.labels))
    return applier;
  return {
    ...applier,
    ignored: ignored.filter((fields) => fields.isFor?.(object) ?? true),
    ...behaviour.overridesOn(object, applier),
    ...(isSpared && { prune: false, deletesWithOwner: false }),
  };
}
