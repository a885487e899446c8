import { groupBy } from "../../base/collections.js";
import { getObjects, getString } from "../../base/json.js";
import { type GroupKind, kindOf, type KubeObject } from "../../kube/object.js";
import { isManifestPath } from "../../manifest/file-names.js";
import type { Header } from "../../manifest/scan.js";
import type { RenderContext } from "../context.js";
import type { Rendered } from "../unit.js";
import type { Kustomization } from "./kustomization.js";
import { editsAnother, mayChangeKinds, namesIn } from "./names.js";

// Asking Kustomize for origins makes a build with many patches several times slower, and names mostly tell as much.

/** An object of a file, with the name and namespace that the kustomizations above it give it. */
interface Source extends Header {
  file: string;
}

/** What a kustomization, and those that include it, do to identities. */
interface Naming {
  prefix: string;
  suffix: string;
  namespace: string | undefined;
}

const NEVER_AFFIXED = /^(Namespace$|CustomResourceDefinition\.|APIService\.)/;
const GENERATORS: Readonly<Record<GroupKind, string>> = { ConfigMap: "configMapGenerator", Secret: "secretGenerator" };
const CONTENT_HASH = /-[a-z\d]{10}$/;
/** Bases that include each other's bases multiply. */
const MAX_VISITS = 2000;

const namingOf = ({ checked }: Kustomization, outer?: Naming): Naming => ({
  prefix: (outer?.prefix ?? "") + (getString(checked, "namePrefix") ?? ""),
  suffix: (getString(checked, "nameSuffix") ?? "") + (outer?.suffix ?? ""),
  namespace: outer?.namespace ?? (getString(checked, "namespace") || undefined),
});

/** One for each time that the build reads an object, and the names of what it generates. */
function sourcesIn(
  { tree, sources }: RenderContext,
  closure: readonly Kustomization[],
): { found: Source[]; generated: Set<string> } | undefined {
  const byFolder = new Map(closure.map((node) => [node.folder, node]));
  const [found, generated]: [Source[], Set<string>] = [[], new Set()];
  let visits = 0;
  const visit = (node: Kustomization | undefined, outer?: Naming): boolean => {
    if (!node || ++visits > MAX_VISITS) return false;
    const naming = namingOf(node, outer);
    const { prefix, suffix } = naming;
    // A component also renames what its neighbours give.
    if (node.isComponent && outer && (prefix !== outer.prefix || suffix !== outer.suffix)) return false;
    for (const [kind, field] of Object.entries(GENERATORS))
      for (const generator of getObjects(node.checked, field).filter((one) => !editsAnother(one)))
        generated.add(`${kind} ${prefix}${getString(generator, "name") ?? ""}${suffix}`);
    for (const file of node.resources) {
      const headers = isManifestPath(file) ? sources.headers(tree, file) : undefined;
      if (!headers) return false;
      for (const { kind, name, namespace } of headers) {
        const affixed = NEVER_AFFIXED.test(kind) ? name : prefix + name + suffix;
        // `namespace:` renames a Namespace outright.
        const own = kind === "Namespace" ? (naming.namespace ?? name) : affixed;
        found.push({ kind, name: own, namespace: naming.namespace ?? namespace, file });
      }
    }
    return node.includes.every((folder) => visit(byFolder.get(folder), naming));
  };
  return sources.shortcuts && visit(closure.at(-1)) ? { found, generated } : undefined;
}

const isOneFile = (some: readonly Source[]): boolean => some.every(({ file }) => file === some[0]?.file);

/**
 * Undefined where two files give the same identity. Otherwise a function that gives the objects their files, or
 * undefined where one may come from several.
 */
export function originsByName(
  context: RenderContext,
  closure: Kustomization[],
): ((objects: KubeObject[]) => Rendered[] | undefined) | undefined {
  const { found, generated } = sourcesIn(context, closure) ?? {};
  if (!found || !generated) return undefined;
  const byIdentity = groupBy(found, ({ kind, name, namespace }) => `${kind} ${name} ${namespace ?? ""}`);
  if (![...byIdentity.values()].every(isOneFile)) return undefined;
  const isGeneratedToo = ({ kind, name }: Source): boolean => generated.has(`${kind} ${name}`);
  const comesOnlyFromFiles = (kind: GroupKind): boolean =>
    !(kind in GENERATORS) && !mayChangeKinds(context, closure) && namesIn(context, closure) !== undefined;

  return (objects) => {
    const exact = objects.map((object) => {
      const { name, namespace = "" } = object.metadata;
      return byIdentity.get(`${kindOf(object)} ${name} ${namespace}`);
    });
    const matched = new Set(exact.flat());
    const left = found.filter((source) => !matched.has(source));
    const [byName, byKind] = [groupBy(left, ({ kind, name }) => `${kind} ${name}`), groupBy(left, ({ kind }) => kind)];
    const present = new Set(objects.map((object) => `${kindOf(object)} ${object.metadata.name}`));
    const candidatesFor = (object: KubeObject): readonly Source[] | undefined => {
      const [kind, { name }] = [kindOf(object), object.metadata];
      const moved = byName.get(`${kind} ${name}`);
      if (moved) return moved;
      if ([name, name.replace(CONTENT_HASH, "")].some((stem) => generated.has(`${kind} ${stem}`))) return [];
      // A patch has renamed one of those that are missing, unless something else gives it.
      const missing = (byKind.get(kind) ?? []).filter((source) => !present.has(`${kind} ${source.name}`));
      return missing.length === 0 || comesOnlyFromFiles(kind) ? missing : undefined;
    };
    const candidates = objects.map((object, index) => exact[index] ?? candidatesFor(object));
    if (!candidates.every((some) => some && isOneFile(some) && !some.some(isGeneratedToo))) return undefined;
    return objects.map((object, index) => {
      const file = candidates[index]?.[0]?.file;
      return { object, origin: file === undefined ? undefined : { file } };
    });
  };
}
