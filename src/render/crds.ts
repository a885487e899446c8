import { finderBy, getOrAdd, unique } from "../base/collections.js";
import { equal, getString } from "../base/json.js";
import type { Side } from "../base/side.js";
import type { Revisions } from "../git/comparison.js";
import type { Tree } from "../git/tree.js";
import { defining } from "../kube/lookup.js";
import { CRD, splitKind, type GroupKind, type KubeObject } from "../kube/object.js";
import { isClusterScoped } from "../kube/scope.js";
import { isManifestPath } from "../manifest/file-names.js";
import type { ManifestIndex } from "./manifest-index.js";
import type { Sources } from "./sources.js";

interface CrdFile {
  file: string;
  /** Of a CRD in it. */
  name: string;
}

/** A CRD is named `<plural>.<group>`, and a plural nearly always starts with the two letters that its kind does. */
const byStem = finderBy(({ name }: CrdFile) =>
  [1, 2].map((letters) => name.slice(0, letters) + name.slice(name.indexOf("."))),
);

function stemOf(wanted: GroupKind): string {
  const { group, kind } = splitKind(wanted);
  return `${kind.slice(0, 2).toLowerCase()}.${group}`;
}

/** The CRDs that stand in the files of one revision, whatever target they belong to. Parses only those asked for. */
export class RepositoryCrds {
  private readonly parsed = new Map<string, KubeObject[]>();
  private index: CrdFile[] | undefined;

  constructor(
    private readonly tree: Tree,
    private readonly sources: Sources,
    private readonly findFiles: () => CrdFile[],
  ) {}

  get files(): CrdFile[] {
    return (this.index ??= this.findFiles());
  }

  private definitions(kind: GroupKind): readonly KubeObject[] {
    // Only a group with a dot can have a CRD.
    if (!splitKind(kind).group.includes(".")) return [];
    const candidates = getOrAdd(this.parsed, stemOf(kind), () =>
      unique(byStem(this.files, stemOf(kind)).map(({ file }) => file)).flatMap((file) =>
        this.sources.parse(this.tree, file).objects.map(({ object }) => object),
      ),
    );
    return defining(candidates, kind);
  }

  isClusterScoped(kind: GroupKind): boolean {
    return isClusterScoped(kind) || getString(this.definitions(kind)[0], "spec.scope") === "Cluster";
  }

  /** The target's own definition, else the repository's if all of its copies agree. */
  crdOf(kind: GroupKind, target: ManifestIndex): KubeObject | undefined {
    if (!splitKind(kind).group.includes(".")) return undefined;
    const [first, ...copies] = this.definitions(kind);
    const own = first
      ? target.find({ kind: CRD, name: first.metadata.name }).at(-1)?.object
      : defining(target.list(CRD).items, kind)[0];
    return own ?? (copies.every((copy) => equal(copy.spec, first?.spec)) ? first : undefined);
  }
}

export function repositoryCrds(
  { base, head, changed }: Revisions,
  includes: (file: string) => boolean,
  sources: Sources,
): Record<Side, RepositoryCrds> {
  const search = (tree: Tree, files: Iterable<string>): CrdFile[] => {
    const found: CrdFile[] = [];
    for (const file of files) {
      const headers = isManifestPath(file) && includes(file) ? sources.headers(tree, file) : undefined;
      headers?.forEach(({ kind, name }) => kind === CRD && found.push({ file, name }));
    }
    return found;
  };
  const atHead = new RepositoryCrds(head, sources, () => search(head, head.declarations));
  const atBase = new RepositoryCrds(base, sources, () => [
    ...atHead.files.filter(({ file }) => !changed.has(file)),
    ...search(
      base,
      [...changed].filter((file) => base.files.has(file)),
    ),
  ]);
  return { base: atBase, head: atHead };
}
