import { groupBy, unique } from "../../base/collections.js";
import { getString } from "../../base/json.js";
import { type GroupKind, kindOf, type KubeObject } from "../../kube/object.js";
import { isManifestPath } from "../../manifest/file-names.js";
import type { Header } from "../../manifest/scan.js";
import type { RenderContext } from "../context.js";
import type { Rendered } from "../unit.js";
import type { Kustomization } from "./kustomization.js";
import { mayChangeKinds, namesIn } from "./names.js";

// Asking Kustomize for origins makes a build with many patches several times slower, and names mostly tell as much.

interface Source extends Header {
  file: string;
}

function sourcesIn({ tree, sources }: RenderContext, closure: readonly Kustomization[]): Source[] | undefined {
  const found: Source[] = [];
  for (const file of unique(closure.flatMap(({ resources }) => resources))) {
    const headers = sources.shortcuts && isManifestPath(file) ? sources.headers(tree, file) : undefined;
    if (!headers) return undefined;
    found.push(...headers.map((header) => ({ ...header, file })));
  }
  return found;
}

const affixesIn = (closure: readonly Kustomization[], field: string): string[] =>
  unique(closure.flatMap(({ checked }) => getString(checked, field) || []));

/**
 * Undefined where two files declare the same kind and name. Otherwise a function that gives the objects their files,
 * or undefined where a renamed one may come from several.
 */
export function originsByName(
  context: RenderContext,
  closure: Kustomization[],
): ((objects: KubeObject[]) => Rendered[] | undefined) | undefined {
  const sources = sourcesIn(context, closure);
  const byName = groupBy(sources ?? [], ({ kind, name }) => `${kind} ${name}`);
  const [prefixes, suffixes] = [affixesIn(closure, "namePrefix"), affixesIn(closure, "nameSuffix")];
  const isAmbiguous = [...byName.values()].some((same) => same.some(({ file }) => file !== same[0]?.file));
  if (!sources || isAmbiguous || prefixes.length > 1 || suffixes.length > 1) return undefined;
  const [[prefix = ""], [suffix = ""]] = [prefixes, suffixes];
  const namespaces = sources.filter(({ kind }) => kind === "Namespace");
  const sourcesOf = (object: KubeObject): Source[] => {
    const { name } = object.metadata;
    // `namespace:` renames a Namespace outright.
    if (kindOf(object) === "Namespace" && namespaces.length === 1) return namespaces;
    const stems = [name, ...(name.startsWith(prefix) ? [name.slice(prefix.length)] : [])];
    const names = stems.flatMap((stem) => [
      stem,
      stem.endsWith(suffix) ? stem.slice(0, stem.length - suffix.length) : stem,
    ]);
    return unique(names).flatMap((one) => byName.get(`${kindOf(object)} ${one}`)?.slice(0, 1) ?? []);
  };

  const comesOnceFromFiles = (kind: GroupKind): boolean => {
    const listed = closure.flatMap(({ includes, resources }) => [...includes, ...resources]);
    const names = mayChangeKinds(context, closure) ? undefined : namesIn(context, closure)?.get(kind);
    const isGenerated = kind === "ConfigMap" || kind === "Secret";
    return !isGenerated && names !== undefined && [listed, names].every((all) => unique(all).length === all.length);
  };

  return (objects) => {
    const matches = objects.map(sourcesOf);
    const matched = new Set(matches.flat());
    const unmatched = groupBy(
      [...byName.values()].flatMap(([first]) => (first && !matched.has(first) ? first : [])),
      ({ kind }) => kind,
    );
    // An object that no file names was renamed from one of the unmatched, unless something else may give it.
    const candidates = objects.map((object, index) => {
      if (matches[index]?.length) return matches[index];
      const left = unmatched.get(kindOf(object)) ?? [];
      return left.length === 0 || comesOnceFromFiles(kindOf(object)) ? left : undefined;
    });
    if (candidates.some((some) => !some || some.some(({ file }) => file !== some[0]?.file))) return undefined;
    return objects.map((object, index) => {
      const file = candidates[index]?.[0]?.file;
      return { object, origin: file === undefined ? undefined : { file } };
    });
  };
}
