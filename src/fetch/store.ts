import { createHash } from "node:crypto";
import { Cache } from "../base/cache.js";
import type { Download } from "./outcome.js";

export interface Stored extends Download {
  digest: string;
}

/** Downloads by the digest of their content, and for each request the digest that last answered it. */
export class Store {
  constructor(private readonly cache: Cache) {}

  read(request: string): Stored | undefined {
    const note = this.cache.read(`answer ${request}`);
    const answer = note && (JSON.parse(note.toString()) as Omit<Stored, "bytes">);
    const bytes = answer && this.cache.read(`blob ${answer.digest}`);
    return bytes && { ...answer, bytes };
  }

  write(request: string, { bytes, ...rest }: Download): Stored {
    const answer = { ...rest, digest: createHash("sha256").update(bytes).digest("hex") };
    this.cache.write(`blob ${answer.digest}`, bytes);
    this.cache.write(`answer ${request}`, Buffer.from(JSON.stringify(answer)));
    return { ...answer, bytes };
  }
}
