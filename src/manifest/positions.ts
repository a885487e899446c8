import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseAllDocuments,
  type YAMLMap,
} from "yaml";
import { oncePer } from "../base/collections.js";
import type { Path } from "../base/json.js";
import { type Chunk, splitDocuments } from "./chunks.js";

/** Lines and columns count from 1. `endColumn` is the first column after the span, on the same line. */
export interface Position {
  line: number;
  column: number;
  endColumn: number;
}

interface Step {
  start: number;
  node: unknown;
}

const pairsOf = oncePer(
  (map: YAMLMap) => new Map(map.items.map((pair) => [isScalar(pair.key) ? pair.key.source : undefined, pair])),
);

function child(node: unknown, segment: string | number, document: Document): Step | undefined {
  const parent = isAlias(node) ? node.resolve(document) : node;
  if (isSeq(parent)) {
    const item = parent.items[Number(segment)];
    return isNode(item) && item.range ? { start: item.range[0], node: item } : undefined;
  }
  if (!isMap(parent)) return undefined;
  const named = (name: string): Pair | undefined => pairsOf(parent).get(name);
  const pair = named(String(segment));
  if (pair && isNode(pair.key) && pair.key.range) return { start: pair.key.range[0], node: pair.value };
  const merged = named("<<")?.value;
  if (merged === undefined) return undefined;
  return (isSeq(merged) ? merged.items : [merged]).map((from) => child(from, segment, document)).find(Boolean);
}

interface ParsedChunk extends Chunk {
  parsed?: { document: Document | undefined; lines: LineCounter };
}

/** Finds where values stand in a YAML or JSON text. Only findings need this, so it is apart from parsing. */
export class Positions {
  private readonly chunks: ParsedChunk[];

  constructor(text: string) {
    this.chunks = splitDocuments(text);
  }

  /** The key or item at a path that starts with a document's index; failing that, its nearest ancestor. */
  of([index, ...path]: Path, prefersName = false): Position {
    const chunk = this.chunks[Number(index)];
    if (!chunk) return { line: 1, column: 1, endColumn: 1 };
    if (!chunk.parsed) {
      const lines = new LineCounter();
      const [document] = parseAllDocuments(chunk.text, { lineCounter: lines, uniqueKeys: false, prettyErrors: false });
      chunk.parsed = { document, lines };
    }
    const { document, lines } = chunk.parsed;
    let step: Step = { start: document?.contents?.range?.[0] ?? 0, node: document?.contents };
    for (const segment of path) {
      const next = document && child(step.node, segment, document);
      if (!next) break;
      step = next;
    }
    // An object as a whole is best known by its name.
    if (prefersName && step.node === document?.contents && document?.hasIn(["metadata", "name"]))
      return this.of([index ?? 0, "metadata", "name"]);
    const { line, col } = lines.linePos(step.start);
    const end = (isNode(step.node) ? step.node.range?.[1] : undefined) ?? Infinity;
    const onThisLine = /^[^\r\n]*/.exec(chunk.text.slice(step.start, Math.max(end, step.start + 1)))?.[0] ?? "";
    return { line: chunk.firstLine + line, column: col, endColumn: col + onThisLine.trimEnd().length };
  }
}
