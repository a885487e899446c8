import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Cache } from "../base/cache.js";
import { groupBy } from "../base/collections.js";
import { digest } from "../base/digest.js";
import { packageRoot } from "../base/package-root.js";
import { parseObjects, type ParsedFile } from "./objects.js";

const MAX_WORKERS = 7;
const FILES_PER_WORKER = 1000;

/** Files are parsed, and cached, in batches picked by content id, so that an edit spoils only its own batch. */
interface Batch {
  ids: string[];
  key: string;
}

export interface Bulk {
  textOf(id: string): string;
  onParsed(id: string, file: ParsedFile): void;
  cache: Cache;
}

function deliver({ ids }: Batch, files: ParsedFile[], bulk: Bulk): void {
  files.forEach((file, index) => bulk.onParsed(ids[index] ?? "", file));
}

async function parseHere(queue: Batch[], bulk: Bulk): Promise<void> {
  for (let batch; (batch = queue.pop());) {
    const files = batch.ids.map((id) => parseObjects(bulk.textOf(id)));
    if (bulk.cache.enabled) bulk.cache.write(batch.key, Buffer.from(JSON.stringify(files)));
    deliver(batch, files, bulk);
    // Lets the workers' answers in.
    await nextTurn();
  }
}

/** Keeps batches waiting in the worker, since this thread is busy parsing too. */
async function parseInWorker(queue: Batch[], bulk: Bulk): Promise<void> {
  const worker = new Worker(join(packageRoot(), "dist/parse-worker.js"), {
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 96 },
  });
  const sent: Batch[] = [];
  const send = (): void => {
    const batch = queue.pop();
    if (batch) worker.postMessage(batch.ids.map((id) => bulk.textOf(id)));
    if (batch) sent.push(batch);
    else if (sent.length === 0) void worker.terminate();
  };
  worker.on("message", (json: string) => {
    const batch = sent.shift();
    send();
    if (!batch) return;
    if (bulk.cache.enabled) bulk.cache.write(batch.key, Buffer.from(json));
    deliver(batch, JSON.parse(json) as ParsedFile[], bulk);
  });
  for (let ahead = 0; ahead < 3; ahead++) send();
  // What a failed worker leaves is parsed on demand, as everything is in a small run.
  await once(worker, "exit").catch(() => undefined);
}

/** Parses many files ahead of need: from the cache, else on every core. */
export async function parseInBulk(ids: string[], bulk: Bulk): Promise<void> {
  const queue: Batch[] = [];
  for (const members of groupBy(ids, (id) => id.slice(0, 2)).values()) {
    const batch = { ids: members.sort(), key: digest(["parsed", members]) };
    const stored = bulk.cache.read(batch.key);
    if (stored) deliver(batch, JSON.parse(stored.toString()) as ParsedFile[], bulk);
    else queue.push(batch);
  }
  const waiting = queue.reduce((sum, batch) => sum + batch.ids.length, 0);
  const workers = Math.min(availableParallelism() - 1, MAX_WORKERS, Math.floor(waiting / FILES_PER_WORKER));
  await Promise.all([...Array.from({ length: workers }, () => parseInWorker(queue, bulk)), parseHere(queue, bulk)]);
}
