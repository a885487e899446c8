import { getOrAdd, oncePer } from "../../base/collections.js";
import { lastMatchTest } from "../../base/ignore.js";
import { getString } from "../../base/json.js";
import { nameOf, parentOf } from "../../base/paths.js";
import { Tree } from "../../git/tree.js";
import type { KubeObject } from "../../kube/object.js";
import { SOURCE_IGNORE } from "../../manifest/file-names.js";
import { contextOn, type RenderContext } from "../../render/context.js";

const NEVER_IN_ARTIFACT =
  /(^|\/)(\.github\/|\.circleci\/|(\.sops|\.flux|\.goreleaser|\.travis|\.gitlab-ci|\.drone|appveyor|cloudbuild|codeship-(services|steps))\.ya?ml$)/;

const ignoreFilesIn = oncePer((tree: Tree) => tree.declarations.filter((file) => nameOf(file) === SOURCE_IGNORE));
const artifacts = oncePer<RenderContext, Map<string, RenderContext>>(() => new Map());

/** The repository as a source packs it. */
export interface Artifact {
  render: RenderContext;
  /** The files whose patterns say what is left out. */
  ignoreFiles: readonly string[];
  isLeftOutByDefault: (file: string) => boolean;
}

export function artifactFrom(render: RenderContext, source: KubeObject | undefined): Artifact {
  const { tree } = render;
  const [ignoreFiles, own] = [ignoreFilesIn(tree), getString(source, "spec.ignore")];
  const lists = ignoreFiles.map((file) => [parentOf(file), tree.text(file) ?? ""] as const);
  const hasPatterns = [own ?? "", ...lists.map(([, text]) => text)].some((text) => /^\s*[^\s#]/m.test(text));
  // Any pattern at all takes the place of the defaults.
  if (!hasPatterns) return { render, ignoreFiles, isLeftOutByDefault: (file) => NEVER_IN_ARTIFACT.test(file) };
  const packed = getOrAdd(artifacts(render), own ?? "", () =>
    contextOn(render, tree.without(lastMatchTest([...lists, ["", own ?? ""]]))),
  );
  return { render: packed, ignoreFiles, isLeftOutByDefault: () => false };
}
