import type { Cache } from "../base/cache.js";
import { getOrAdd } from "../base/collections.js";
import { lazy, type Lazy } from "../base/pending.js";
import type { Workshop } from "../base/sandbox.js";
import type { Tree } from "../git/tree.js";
import type { Kustomization } from "./kustomize/kustomization.js";
import type { Sources } from "./sources.js";
import type { Output } from "./unit.js";

/** What rendering shares between base and head. */
export class Renderer {
  private readonly builds = new Map<string, Promise<unknown>>();

  constructor(
    readonly sources: Sources,
    readonly workshop: Workshop,
    readonly cache: Cache,
    readonly allowRemote: boolean,
  ) {}

  /** Computes a result once in this run, and keeps it for later runs where `isWorthKeeping` agrees. */
  once<T>(key: string, compute: () => Promise<T>, isWorthKeeping: (value: T) => boolean): Promise<T> {
    return getOrAdd(this.builds, key, () => this.cache.remember(key, compute, isWorthKeeping)) as Promise<T>;
  }

  /** A failure may be the machine's or the network's, so only complete builds are kept. */
  build(keyOf: () => string, compute: () => Promise<Output>): Lazy<Output> {
    return lazy(
      () => this.once(keyOf(), compute, ({ failure, gaps = [] }) => !failure && !gaps.some((gap) => gap.passing)),
      false,
    );
  }
}

/** One side of the change, ready to render. */
export interface Revision {
  tree: Tree;
  renderer: Renderer;
  /** By folder, read on demand. */
  kustomizations: Map<string, Kustomization | undefined>;
}

export async function contentsOf(tree: Tree, files: ReadonlyMap<string, string>): Promise<[string, Buffer][]> {
  await tree.load(files.values());
  return [...files].map(([copy, source]) => [copy, tree.bytes(source) ?? Buffer.alloc(0)]);
}
