import { digest } from "../base/digest.js";
import type { Applier } from "../kube/apply/applier.js";
import { describe, keyOf, type KubeObject } from "../kube/object.js";
import { lineOf } from "../manifest/line-of.js";
import type { RenderContext } from "../render/context.js";
import type { ManifestIndex } from "../render/manifest-index.js";
import type { Output, Placement, Unit } from "../render/unit.js";
import type { OwnRepository } from "./own-repository.js";

/** What a Flux or Argo CD object needs to work out what it applies. Lookups in `cluster` throw Pending. */
export interface SyncContext {
  render: RenderContext;
  own: OwnRepository;
  /** The objects found so far in the cluster that holds it. */
  cluster: ManifestIndex;
  /** The unit that declares it, and the file. */
  declaredBy: Unit;
  file: string;
  /** False on the last try, once every other applier has been followed. */
  canWait: boolean;
}

/** One Kustomization, HelmRelease or Application, worked out. */
export interface Applied {
  /** The first is the `applier` unit. */
  units: Unit[];
  /** The files that it reads, which are therefore not applied on their own. */
  claims: string[];
  /** Another cluster than the one that holds the object. */
  destination?: string | undefined;
}

/** An object that it refers to has not been found yet, and may come from an applier that is still to be followed. */
export const WAIT = "wait";

export const NO_KINDS: ReadonlySet<string> = new Set();

/** Builds the units of one Kustomization, HelmRelease or Application. */
export class Sync {
  readonly placement: Placement;
  readonly unit: Unit;
  private readonly inputs: string[];
  private readonly related: string[] = [];
  private output: Output = { objects: [] };
  private state = "";

  constructor(
    private readonly object: KubeObject,
    applier: Applier,
    private readonly context: SyncContext,
    private readonly place: { namespace?: string | undefined; destination?: string | undefined; generated?: string },
  ) {
    const id = `${keyOf(applier.owner ?? object)} ${place.generated ?? ""}: `;
    const keyOfState = (): string => this.state;
    this.inputs = [context.file];
    this.unit = {
      type: "applier",
      id,
      get key() {
        return keyOfState();
      },
      root: context.file,
      inputs: this.inputs,
      related: this.related,
      applier,
      parent: context.declaredBy,
      kinds: NO_KINDS,
      output: () => this.output,
    };
    this.placement = { id, applier, namespace: place.namespace, parent: this.unit };
  }

  /** Notes an object that shapes the result, so that findings can point at its file. */
  dependsOn(object: KubeObject): void {
    const unit = this.context.cluster.declarationOf.get(object)?.unit;
    if (unit) this.related.push(...unit.inputs);
  }

  /** Claims files, such as a chart's, so that they are not judged on their own even if this cannot be rendered. */
  uses(files: readonly string[]): void {
    this.inputs.unshift(...files);
  }

  applies(units: Unit[]): Applied {
    const claims = [...this.inputs.slice(0, -1), ...units.flatMap(({ inputs }) => inputs)];
    return { units: [this.unit, ...units], claims, destination: this.place.destination };
  }

  /** `detail`: whatever else, besides its own spec, decides what the unknown part gives. */
  leavesUnknown(why: string, detail?: unknown): void {
    const contents = this.inputs.slice(0, -1).map((file) => this.context.render.tree.files.get(file));
    const reason = `what ${describe(this.object)} applies is unknown: ${why}`;
    this.state = digest([this.state, this.unit.id, why, this.object.spec, detail, contents]);
    const gap = { reason, file: this.context.file, key: this.state, namespace: this.place.namespace };
    this.output = { objects: [], gaps: [...(this.output.gaps ?? []), gap] };
  }

  unknown(why: string, detail?: unknown): Applied {
    this.leavesUnknown(why, detail);
    return this.applies([]);
  }

  fails(problem: string, near: string): Applied {
    const { render, file } = this.context;
    const line = lineOf(near, render.tree.text(file));
    this.state = problem;
    this.output = {
      objects: [],
      failure: { message: `${describe(this.object)}: ${problem}`, file, line },
    };
    return this.applies([]);
  }
}
