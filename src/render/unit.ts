import type { BuildOutput, Failure } from "../api/build.js";
import type { Severity } from "../api/rule.js";
import { finderBy, oncePer } from "../base/collections.js";
import type { Path } from "../base/json.js";
import type { Side } from "../base/side.js";
import type { Applier } from "../kube/apply/applier.js";
import type { GroupKind, KubeObject, Ref } from "../kube/object.js";
import type { Header } from "../manifest/scan.js";

export type { Failure };

/** What a file is to a unit that reads it. A `source` is anything that need not be YAML: a template, a program, data. */
export type Role = "resource" | "patch" | "values" | "source";

/** A part that was left out, so that whatever it would give is unknown. */
export interface Gap {
  reason: string;
  file: string;
  /** Differs between base and head where the part's output may differ. */
  key: string;
  /** Where its objects go, if that is known. */
  namespace?: string | undefined;
  /** What it can give, if that is known. */
  kinds?: readonly GroupKind[];
  /** Another run may do better, as after a network fault. */
  passing?: boolean;
  /** How to see it. */
  remedy?: string;

  /** Those of the unit's inputs that cannot alter it, as a neighbouring base cannot. */
  isBeyond?(file: string): boolean;
  /** The objects that it is made from, and so cannot give. */
  needs?: readonly Pick<Ref, "kind" | "name">[];

  /** The remote base that it is, whatever the revision. */
  base?: string;
  /** Another unit of the same build has this gap too, and reports it. */
  isDuplicate?: boolean;
}

/** Why the objects that are there may not be the ones that get applied. No error about them is certain. */
export interface Doubt {
  reason: string;
  file: string;
  remedy?: string | undefined;
  /** They may not be applied at all, but nothing would alter them. So an edit to them is still seen whole. */
  isSeen?: boolean;
}

/** An input that may alter what is applied, but whose effect the objects do not show. It matters only once it is edited. */
export interface Unmodelled {
  /** Pairs it with itself at base. */
  name: string;
  /** A digest, equal where the input is. */
  value: string;
  reason: string;
  remedy?: string | undefined;
  /** Where it may be written. Default: any file that the unit reads. */
  files?: readonly string[] | undefined;
  /** It counts only against another value of the same name, and not when it comes or goes. */
  needsTwin?: boolean;
}

/** Something wrong with a sync or a build, which no one object shows. It is reported where base lacks its key. */
export interface Fault {
  rule: "prune-cascade" | "sync-stops" | "unread-value";
  severity: Severity;
  message: string;
  remedy: string;
  key: string;
  /** Where it is written. An edit to this file is blamed before any other. */
  file: string;
  /** Words to look for on the edited line. */
  near: readonly string[];
  object?: KubeObject | undefined;
  /** It counts only where an edited line has one of those words. */
  needsEdit?: boolean;
  /** The path of the new value that it is about. */
  value?: string | undefined;
}

/** Where a rendered object is written, as its renderer tells. */
export interface Origin {
  /** The manifest, or the template. */
  file: string;
  /** Its place among the file's documents, where the file is applied as it stands. */
  at?: Path | undefined;
}

export interface Rendered {
  object: KubeObject;
  /** Missing for an object that is generated, or comes from outside the repository. */
  origin?: Origin | undefined;
  /** From a chart's crds/ folder. */
  outsideRelease?: boolean | undefined;
}

export interface Output {
  objects: readonly Rendered[];
  failure?: Failure | undefined;
  /** The file does not parse, but nothing in it says that it is a manifest. Only its past can tell. */
  unparsed?: Failure;
  malformed?: readonly Failure[];
  gaps?: readonly Gap[];
  doubts?: readonly Doubt[] | undefined;
  unmodelled?: readonly Unmodelled[] | undefined;
  /** Checks that the renderer could not make, although every object is there. */
  remarks?: readonly { reason: string; file: string }[];
  /** The values that went into its Secrets. Set, if only to an empty list, for any build that could make one. */
  secrets?: readonly string[] | undefined;
  faults?: readonly Fault[];
  variableProblems?: BuildOutput["variableProblems"];
  /** Finds the faults that only a comparison with base shows, at the cost of further builds. */
  review?: ((before: Output | undefined) => Promise<Review>) | undefined;
}

/** A key that a change adds to a values file, which other releases may be given too. */
export interface NewValue {
  file: string;
  path: string;
  /** The release's chart names it. */
  isKnown: boolean;
}

export interface Review {
  faults: Fault[];
  newValues: NewValue[];
}

/** A chart or a remote base that a build is made from, as it is written. */
export interface SourceVersion {
  /** For messages: `the chart podinfo`. */
  name: string;
  /** Missing for what lies in this repository. */
  repository?: string | undefined;
  version: string | undefined;
  digest?: string | undefined;
  file: string;
}

/** What the program behind a build does. Other rooms ask this, and never which program it is. */
export interface Builder {
  /** For remedies: `helm template`. */
  command: string;
  /** The count in `lint-manifests targets` that its builds add to. */
  countedAs: "kustomizations" | "releases";
  /** Its inputs are templates, so they do not show which objects it gives. */
  isTemplated: boolean;
  /** Its objects form a release, which deletes an object that leaves it. */
  isRelease: boolean;
  /** The file to blame for a failure that names no place. */
  blame?(unit: Unit, isChanged: (file: string) => boolean): string | undefined;
}

/**
 * One source of objects at one revision: a plain file, or a renderer's build. An `applier` unit has no objects. It
 * stands for a Flux or Argo CD object, as the parent of the units that it applies.
 */
export interface Unit {
  /** Pairs a unit at base with the same one at head. */
  readonly id: string;
  /** Units with equal keys give equal output. */
  readonly key: string;
  readonly type: "file" | "build" | "applier";
  /** Set for a build. */
  readonly builder?: Builder | undefined;
  /** The plain file, kustomization or Chart.yaml; for an applier, the file that declares it. */
  readonly root: string;
  /** Every file that shapes the output, the most specific last. */
  readonly inputs: readonly string[];
  /** Files of other units that feed it, as the ConfigMap behind a variable does. */
  readonly related?: readonly string[];
  readonly applier: Applier;
  /** For objects that name none, in place of the target's. */
  readonly namespace?: string | undefined;
  /** The `applier` unit that applies it; for one of those, the unit that declares it. */
  readonly parent?: Unit | undefined;
  /** The exact identities that it declares, where they are known without its output. */
  readonly headers?: readonly Header[] | undefined;
  /** The kinds that it may declare. Undefined means any. */
  readonly kinds?: ReadonlySet<GroupKind> | undefined;
  /** A part of it cannot be had, so it has a gap, and that may be of other kinds too. */
  readonly isPartial?: boolean | undefined;
  /** Its objects take the place of others with their identity, as standard input does. */
  readonly overrides?: boolean;
  /** From a chart's crds/ folder, which is no part of the release. */
  readonly outsideRelease?: boolean | undefined;
  /** Its content is fetched. A chart is not searched for sources and settings; a tree is, and for appliers too. */
  readonly fetched?: "chart" | "tree" | undefined;
  /** Needs no build. Throws Pending. */
  readonly sourceVersions?: (() => readonly SourceVersion[]) | undefined;
  /** For one of a build's inputs. */
  readonly roleOf?: ((file: string) => Role) | undefined;
  /**
   * The files whose values may go into its Secrets, besides the Secrets that are written out. Undefined where any may.
   * Throws Pending.
   */
  secretInputs?(): readonly string[] | undefined;
  /** False only where it is certain not to declare this object. */
  mayName?(kind: GroupKind, name: string): boolean;
  /** False only where it is certain to declare no such kind, there. Throws Pending, but costs less than its output. */
  readonly mayHold?: ((kind: GroupKind, namespace: string | undefined) => boolean) | undefined;
  /** False only where none of the text that it renders from matches. */
  mayMention?(text: RegExp): boolean;
  /** Set where it stands for the appliers in its parent, which nothing has needed so far. */
  readonly onDemand?: {
    /** They are known to apply no object that can be read, and so give gaps at most. */
    isEmpty: boolean;
    /** False only where they are certain not to depend on this object. */
    mayRead(ref: Ref): boolean;
    /** Follows them. Throws Pending. */
    units(): Unit[];
  };
  /** Throws Pending until it is rendered. */
  output(): Output;
}

/** How a unit is applied. `id` sets it apart from the same file or folder under another applier. */
export type Placement = Pick<Unit, "id" | "applier" | "namespace" | "parent" | "outsideRelease"> & {
  /** The target whose cluster it is rendered for. */
  target?: string | undefined;
};

export function mayHoldAny(unit: Unit, kinds: ReadonlySet<GroupKind>): boolean {
  if (unit.headers) return unit.headers.some(({ kind }) => kinds.has(kind));
  return !unit.kinds || [...kinds].some((kind) => unit.kinds?.has(kind));
}

/** The unit itself, then the units that it is applied through. */
export function* lineageOf(unit: Unit): Generator<Unit> {
  for (let from: Unit | undefined = unit; from; from = from.parent) yield from;
}

/** A set of objects that go to one cluster together. */
export interface Target {
  name: string;
  /** The folders that it starts from. */
  paths: string[];
  /** Whether the layout or the configuration shows it to be a cluster of its own. */
  isCluster: boolean;
  base: Unit[];
  head: Unit[];
}

export const byId = finderBy(({ id }: Unit) => id);

type Sides = Pick<Target, Side>;

function withoutEquals(units: Unit[], others: Unit[]): Unit[] {
  const keys = new Map(others.map((unit) => [unit.id, unit.key]));
  return units.filter((unit) => keys.get(unit.id) !== unit.key);
}

function findChanged({ base, head }: Sides): Sides {
  // Most plain files are one unit on both sides, which spares comparing their keys.
  const onlyBase = new Set(base);
  const onlyHead = head.filter((unit) => !onlyBase.delete(unit));
  return { base: withoutEquals([...onlyBase], onlyHead), head: withoutEquals(onlyHead, [...onlyBase]) };
}

/** The units of each side that the other side lacks, or has with other content. The target must be complete. */
export const changedUnits = oncePer(findChanged);
