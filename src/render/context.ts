import { Cache } from "../base/cache.js";
import { lazy, type Lazy } from "../base/pending.js";
import { Sandbox } from "../base/sandbox.js";
import type { FetchContext } from "../fetch/remote.js";
import type { Tree } from "../git/tree.js";
import { SecretMask } from "../kube/secrets/mask.js";
import type { RenderOptions } from "./options.js";
import { Sources } from "./sources.js";
import type { Gap, Output } from "./unit.js";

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
    sources: new Sources(options.shortcuts !== false, new SecretMask()),
    sandbox: new Sandbox(options.renderTimeout ?? DEFAULT_RENDER_TIMEOUT, options.cwd, options.onProgress),
    cache: new Cache(options.cache !== false),
    allowRemote: options.allowRemote === true,
  };
}

/** A failure may be the machine's or the network's, so only complete builds are kept. */
export function cachedBuild(
  { cache, sources }: RenderContext,
  key: () => string,
  build: () => Promise<Output>,
): Lazy<Output> {
  const isComplete = ({ failure, gaps = [] }: Output): boolean => !failure && !gaps.some((gap) => gap.passing);
  return lazy(async () => {
    const output = await cache.once(key(), build, isComplete);
    sources.secrets.note(output.secrets);
    return output;
  }, false);
}

/** A gap for each of these files whose content is not to be had. They must be loaded. */
export function unreadableAmong(tree: Tree, files: Iterable<string>): Gap[] {
  return [...files].flatMap((file) => {
    const why = tree.whyUnreadable(file);
    return why
      ? { reason: `${file} was left out: ${why}`, file, key: file + (tree.files.get(file) ?? tree.opaqueIdOf(file)) }
      : [];
  });
}

export async function contentsOf(tree: Tree, files: ReadonlyMap<string, string>): Promise<[string, Buffer][]> {
  await tree.load(files.values());
  return [...files].map(([copy, source]) => [copy, tree.bytes(source) ?? Buffer.alloc(0)]);
}
