import { unique } from "../base/collections.js";
import { RunError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { readFromTree } from "../git/named-files.js";
import type { Tree } from "../git/tree.js";
import { parseDocuments } from "../manifest/documents.js";
import { isManifestPath } from "../manifest/file-names.js";

/** Every JSON or YAML document at or beneath these paths. */
export async function readSchemaFiles(
  tree: Tree,
  paths: readonly string[],
): Promise<{ file: string; document: Json }[]> {
  const beneath = paths.flatMap((path) => (tree.files.has(path) ? path : tree.filesUnder(path)));
  const files = unique(beneath).filter(isManifestPath);
  await tree.load(files);
  const documents = [];
  for (const file of files) {
    const { values, problem } = parseDocuments((await readFromTree(tree, file)) ?? "");
    if (problem) {
      throw new RunError(
        `${file}:${problem.line}: this schema cannot be read (${problem.message}); correct or remove it`,
      );
    }
    documents.push(...values.filter((document) => document !== null).map((document) => ({ file, document })));
  }
  return documents;
}
