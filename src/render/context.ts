import { Cache } from "../base/cache.js";
import { lazy, type Lazy } from "../base/pending.js";
import { Sandbox } from "../base/sandbox.js";
import type { FetchContext } from "../fetch/remote.js";
import type { Tree } from "../git/tree.js";
import type { RenderOptions } from "./options.js";
import { Sources } from "./sources.js";
import type { Output } from "./unit.js";

/** What rendering one side of the change needs. All but the tree is shared with the other side. */
export interface RenderContext extends FetchContext {
  tree: Tree;
  sources: Sources;
}

export type Rendering = Omit<RenderContext, "tree">;

const DEFAULT_RENDER_TIMEOUT = 120;

/** The caller closes the sandbox. */
export function startRendering(options: RenderOptions): Rendering {
  return {
    sources: new Sources(options.shortcuts !== false),
    sandbox: new Sandbox(options.renderTimeout ?? DEFAULT_RENDER_TIMEOUT, options.onProgress),
    cache: new Cache(options.cache !== false),
    allowRemote: options.allowRemote === true,
  };
}

/** A failure may be the machine's or the network's, so only complete builds are kept. */
export function cachedBuild({ cache }: RenderContext, key: () => string, build: () => Promise<Output>): Lazy<Output> {
  return lazy(
    () => cache.once(key(), build, ({ failure, gaps = [] }) => !failure && !gaps.some((gap) => gap.passing)),
    false,
  );
}

export async function contentsOf(tree: Tree, files: ReadonlyMap<string, string>): Promise<[string, Buffer][]> {
  await tree.load(files.values());
  return [...files].map(([copy, source]) => [copy, tree.bytes(source) ?? Buffer.alloc(0)]);
}
