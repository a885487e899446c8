import type { Behaviour } from "../kube/apply/applier.js";
import type { GroupKind, KubeObject, Ref } from "../kube/object.js";
import type { RenderContext } from "../render/context.js";
import type { Builder, Unit } from "../render/unit.js";
import type { Applied, SyncContext, WAIT } from "./sync.js";

/** What an applier can see of a repository before it is followed. */
export interface RepositoryView {
  render: RenderContext;
  /** The builders that have something to build in either revision. */
  builders: ReadonlySet<Builder>;
}

/** A kind of object that applies others, such as a Flux Kustomization. */
export interface ApplierKind {
  kind: GroupKind;
  behaviour: Behaviour;
  /** Matches the text of a template that may give such an object. */
  inTemplate: RegExp;
  /** Works out what one of them applies. Throws Pending. */
  sync(object: KubeObject, context: SyncContext): Applied | Applied[] | typeof WAIT;
  /** The paths in its source that it names, as they are written. */
  pathsNamedBy?(object: KubeObject): string[];
  /** For a kind that often cannot be followed, so that a build which holds one can wait until it is needed. */
  deferral?: {
    /** `mentions` tests the text of the build's files. */
    mayWait(repository: RepositoryView, mentions: (pattern: RegExp) => boolean): boolean;
    /** Takes the place of all that the build's objects of this kind apply. */
    standIn(build: Unit): Unit;
  };
  /** Whether deleting it deletes what it applied. */
  deletesWhatItManages(owner: KubeObject): boolean;
  /** The cluster that it applies to, where that is not its own. */
  destinationOf(owner: KubeObject): string | undefined;
  /** What a live one says that it has applied. Undefined where it does not say. */
  inventoryOf(owner: KubeObject): Ref[] | undefined;
  /** For one with no inventory: the namespace in which its labels mark what it applied. */
  labelledNamespaceOf?(owner: KubeObject): string | undefined;
}
