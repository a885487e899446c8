import { unique } from "../../base/collections.js";
import { digest } from "../../base/digest.js";
import { splitKind } from "../../kube/object.js";
import type { RenderContext } from "../context.js";
import type { Unit } from "../unit.js";
import type { LoadedChart } from "./load.js";

// A release can only give a kind, or reach a namespace, whose name its chart or its values spell.

export interface Vocabulary {
  /** In lower case, and as written where one could be a kind. */
  words: string[];
  /** Some template puts a kind together, as in `{{ if .cluster }}Cluster{{ end }}Role`. */
  computesKinds: boolean;
}

const NEVER_RENDERED = /(README\.md|CHANGELOG\.md|NOTES\.txt|\.schema\.json)$/i;

export function vocabularyOf(texts: readonly string[]): Vocabulary {
  // A comment can still hold a template action.
  const spoken = texts.join("\n").replace(/^[ \t]*#(?!.*\{\{).*/gm, "");
  return {
    words: unique(
      [spoken.toLowerCase().match(/[a-z\d]+/g) ?? [], spoken.match(/(?<![.\w])[A-Z][A-Za-z\d]*/g) ?? []].flat(),
    ),
    computesKinds: /\bkind\\?["']?:.*\{\{/.test(spoken),
  };
}

export function chartVocabulary({ cache }: RenderContext, chart: LoadedChart): Promise<Vocabulary> {
  const read = async (): Promise<Vocabulary> => {
    const { copy } = await chart.files();
    return vocabularyOf(
      [...copy].map(([path, content]) =>
        /(^|\/)crds\//.test(path) && !path.includes("/templates/")
          ? "CustomResourceDefinition"
          : NEVER_RENDERED.test(path)
            ? ""
            : content.toString(),
      ),
    );
  };
  return cache.once(digest(["vocabulary", chart.id]), read, () => true);
}

export function spelledBy(parts: readonly Vocabulary[], home: string | undefined): NonNullable<Unit["mayHold"]> {
  const words = new Set(parts.flatMap((part) => part.words));
  const computesKinds = parts.some((part) => part.computesKinds);
  const has = (word: string): boolean => words.has(word.toLowerCase());
  return (groupKind, namespace) => {
    const { kind } = splitKind(groupKind);
    const isThere =
      namespace === undefined || home === undefined || namespace === home || namespace.split("-").every(has);
    return (
      isThere && (words.has(kind) || (computesKinds && (has(kind) || kind.split(/(?<=[a-z])(?=[A-Z])/).every(has))))
    );
  };
}
