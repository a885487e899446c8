import { parentPort } from "node:worker_threads";
import { parseObjects } from "./objects.js";

// JSON crosses threads faster than objects do, and is what the cache stores.
parentPort?.on("message", (texts: string[]) =>
  parentPort?.postMessage(JSON.stringify(texts.map((text) => parseObjects(text)))),
);
