import { oncePer } from "../../base/collections.js";
import { getList, getString } from "../../base/json.js";
import { aliasProblemIn, repeatedKey } from "../../manifest/documents.js";
import { lineOf } from "../../manifest/line-of.js";
import type { RenderContext } from "../context.js";
import type { Failure, Gap } from "../unit.js";
import type { Kustomization } from "./kustomization.js";

/** Kustomize wraps its error once for each level. The innermost is the same for every overlay. */
export function innermostMessage(errors: string): string {
  const error = errors
    .slice(Math.max(errors.search(/^error:/im), 0))
    .replace(/^error: /i, "")
    .trim();
  const innermost =
    error
      .split(
        /(?:recursed accumulation of path '[^']*': |accumulating (?:resources|components): (?:accumulateDirectory: ")?)/,
      )
      .at(-1) ?? error;
  // What follows such a bracket is the object itself, which may be a Secret.
  const [withoutValues = ""] = innermost
    .replace("map[string]interface {}(nil): ", "")
    .replace(/literal sources .*/s, "a generator has a literal that is not key=value")
    .split(/map\[|\{\{|\{"|from \[|\[\]byte|invalid utf8|illegal base64|': must build at directory/);
  return withoutValues
    .replace(/\s+/g, " ")
    .replace(/^accumulation err='/, "")
    .trim()
    .slice(0, 400);
}

/** Points at a reference that leads nowhere, or at a file that does not parse, else at the root. */
export function blame(
  { tree, sources }: RenderContext,
  closure: Kustomization[],
  root: string,
  message: string,
  excused: readonly Gap[],
): Failure {
  for (const { file, references, resources } of closure) {
    const missing = references.missing.find(({ path }) => !excused.some((gap) => gap.file === path));
    if (missing && tree.files.has(file)) {
      return { message, file, line: lineOf(missing.reference, tree.text(file)) };
    }
    for (const resource of resources) {
      const problem =
        sources.parse(tree, resource).problem ??
        (message.includes("already defined") && repeatedKey(tree.text(resource) ?? ""));
      if (problem) return { ...problem, message, file: resource };
    }
  }
  return { message, file: root };
}

/** Kustomize passes on an object with no apiVersion, which the applier then refuses. */
export function sourceOfMalformed(
  { tree, sources }: RenderContext,
  closure: Kustomization[],
  message: string,
): Failure | undefined {
  for (const file of closure.flatMap(({ resources }) => resources)) {
    const document = sources.parse(tree, file).malformed.find((candidate) => candidate.message === message);
    if (document) return { ...document, file };
  }
  return undefined;
}

// Overlays share their bases.
const aliasFailureIn = oncePer(({ file, checked, references }: Kustomization): Failure | undefined => {
  const inline = ["patches", "patchesStrategicMerge", "patchesJson6902"].flatMap((field) => getList(checked, field));
  const texts = [
    ...references.files.map((path) => [path, references.tree.text(path) ?? ""] as const),
    ...inline.map((entry) => [file, typeof entry === "string" ? entry : (getString(entry, "patch") ?? "")] as const),
  ];
  for (const [path, text] of texts) {
    const problem = aliasProblemIn(text);
    if (problem) return { ...problem, file: path };
  }
  return undefined;
});

/** Kustomize would expand the aliases, and take all the memory. */
export const pastAliasLimit = (closure: Kustomization[]): Failure | undefined =>
  closure.map(aliasFailureIn).find(Boolean);
