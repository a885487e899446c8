import type { Context } from "../api/rule.js";
import { getOrAdd } from "../base/collections.js";
import { digest } from "../base/digest.js";
import type { JsonObject } from "../base/json.js";
import { lazy, type Lazy } from "../base/pending.js";
import { parseDocuments } from "../manifest/documents.js";
import type { RenderContext } from "../render/context.js";
import { evaluateGo, fillGoTemplates } from "../render/helm/go-templates.js";

interface Batch {
  rows: JsonObject[];
  filled: Lazy<string[][] | string>;
}

/** A class's templates are filled in for each of its Clusters, so all that one round asks for goes to Go together. */
export function templateFiller(render: RenderContext): Context["fillTemplates"] {
  const open = new Map<string, Batch>();
  const asked = new Map<string, { batch: Batch; row: number }>();

  function join(texts: readonly string[], data: JsonObject): { batch: Batch; row: number } {
    const key = digest(texts);
    const batch = getOrAdd(open, key, (): Batch => {
      const rows: JsonObject[] = [];
      const start = (): ReturnType<typeof fillGoTemplates> => (open.delete(key), fillGoTemplates(render, texts, rows));
      return { rows, filled: lazy(start, false) };
    });
    return { batch, row: batch.rows.push(JSON.parse(JSON.stringify(data)) as JsonObject) - 1 };
  }

  return (texts, data) => {
    const { batch, row } = getOrAdd(asked, digest([texts, data]), () => join(texts, data));
    const together = batch.filled.get();
    // One row's failure must not hide the others.
    const isAlone = typeof together === "string" && batch.rows.length > 1;
    const filled = isAlone ? evaluateGo(render, texts, batch.rows.slice(row, row + 1)) : together;
    if (typeof filled === "string") return filled;
    const documents = (filled[isAlone ? 0 : row] ?? []).map((text) => parseDocuments(text).values);
    return documents.includes(undefined) ? "what it gives is not YAML" : documents.map((values) => values?.[0]);
  };
}
