import type { Change } from "../api/rule.js";
import { equal, get, type PathLike } from "../base/json.js";
import { applierFor, type Applier } from "../kube/apply/applier.js";
import { applyChange } from "../kube/apply/apply.js";
import type { Lookup } from "../kube/lookup.js";
import { keyOf, type KubeObject, type Ref } from "../kube/object.js";
import type { Declaration } from "../render/manifest-index.js";
import type { Unit } from "../render/unit.js";
import { changesHands, type Delta } from "../targets/diff.js";

/** What a change needs to know of its target. */
export interface Surroundings {
  liveObject(ref: Ref, apiVersion: string): Lookup;
  changeByKey(key: string): Change | undefined;
  /** The settings that a unit's applier has at head. Undefined where it no longer applies to this target. */
  applierAtHead(unit: Unit): Applier | undefined;
  /** Whether a unit's applier is left with no object at head. */
  isEmptied(unit: Unit): boolean;
  notePrediction(object: KubeObject): void;
}

export class ObjectChange implements Change {
  readonly type: Change["type"];
  readonly ref: Ref;
  readonly object: KubeObject;
  readonly base: KubeObject | undefined;
  readonly head: KubeObject | undefined;
  /** Head's declaration, or base's for a removal. */
  readonly declaration: Declaration;
  isDeclaredOnce = false;
  private settings: Applier | undefined;
  private predicted: KubeObject | undefined;

  constructor(
    readonly delta: Delta,
    private readonly surroundings: Surroundings,
    unchanged = false,
  ) {
    const declaration = delta.head ?? delta.base;
    if (!declaration) throw new Error("a change needs a side");
    this.declaration = declaration;
    this.ref = declaration.ref;
    this.object = declaration.object;
    this.base = delta.base?.object;
    this.head = delta.head?.object;
    this.type = unchanged ? "unchanged" : !delta.base ? "created" : delta.head ? "modified" : "removed";
  }

  get applier(): Applier {
    if (this.settings) return this.settings;
    const { unit } = this.declaration;
    // Pruning follows the settings that the applier has once the change is merged.
    const current =
      this.head || unit.outsideRelease ? unit.applier : (this.surroundings.applierAtHead(unit) ?? unit.applier);
    return (this.settings = applierFor(this.object, current));
  }

  get hasOwnNamespace(): boolean {
    return !this.declaration.isNamespaceAssumed;
  }

  get isHeldBack(): boolean {
    return (
      this.type === "removed" &&
      this.applier.refusesEmpty === true &&
      this.surroundings.isEmptied(this.declaration.unit)
    );
  }

  get former(): Change["former"] {
    const { base, head } = this.delta;
    if (!base || !head || this.type === "unchanged") return undefined;
    const atHead = base.unit.outsideRelease ? base.unit.applier : this.surroundings.applierAtHead(base.unit);
    const applier = applierFor(base.object, atHead ?? base.unit.applier);
    return { applier, isGone: !atHead, isAnother: changesHands(base.unit, head.unit) };
  }

  private get removedOwner(): Change | undefined {
    const { owner } = this.declaration.unit.applier;
    const change = this.type === "removed" && owner ? this.surroundings.changeByKey(keyOf(owner)) : undefined;
    return change?.type === "removed" && change !== this ? change : undefined;
  }

  get removedWith(): KubeObject | undefined {
    return this.removedOwner?.object;
  }

  get deletes(): boolean {
    if (this.type !== "removed" || this.applier.applies === "never" || this.isHeldBack) return false;
    // An applier that manages itself is its own ancestor.
    const seen = new Set<Change>([this]);
    let [applier, declaration] = [this.applier, this.declaration];
    for (let owner = this.removedOwner; owner instanceof ObjectChange && !seen.has(owner); owner = owner.removedOwner) {
      if (applier.deletesWithOwner === false) return false;
      seen.add(owner);
      ({ applier, declaration } = owner);
    }
    // Gone with no removal in this target: a generator dropped it, or it lives in another cluster.
    const isGone = !this.surroundings.applierAtHead(declaration.unit);
    return isGone ? applier.deletesWithOwner !== false && !applier.outlivesGenerator : applier.prune !== false;
  }

  get live(): Lookup {
    return this.surroundings.liveObject(this.ref, this.object.apiVersion);
  }

  get before(): KubeObject | undefined {
    const { live } = this;
    return live.status === "found" ? live.value : live.status === "absent" ? undefined : this.base;
  }

  get after(): KubeObject | undefined {
    if (!this.head) return this.deletes ? undefined : this.before;
    const { live, applier } = this;
    if (live.status === "absent") return this.head;
    if (live.status === "unknown") {
      return this.base && (applier.applies === "create" || applier.applies === "never") ? this.base : this.head;
    }
    if (!this.predicted) {
      this.predicted = applyChange(this.base, this.head, live.value, applier);
      if (this.predicted !== live.value && this.predicted !== this.head)
        this.surroundings.notePrediction(this.predicted);
    }
    return this.predicted;
  }

  touches(...paths: PathLike[]): boolean {
    return paths.some((path) => !equal(get(this.base, path), get(this.head, path)));
  }
}
