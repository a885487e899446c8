import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { getOrAdd } from "./collections.js";
import { digest } from "./digest.js";
import { makeFolder } from "./make-folder.js";
import { packageRoot } from "./package-root.js";

const [NONCE_BYTES, TAG_BYTES] = [12, 16];
const DAY_MS = 24 * 60 * 60 * 1000;
const KEPT_FOR_MS = 30 * DAY_MS;
const SWEEP_MARKER = "swept";

let build: string | undefined;

// A result may hold secret values. Its key comes from the content of its inputs and is stored nowhere, so only someone
// who has those inputs can open it. The cipher's tag also catches what a crash leaves half written.
const cipherKey = (key: string): Buffer => createHash("sha256").update(`seal ${key}`).digest();

function seal(key: string, bytes: Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", cipherKey(key), nonce);
  return Buffer.concat([nonce, cipher.update(bytes), cipher.final(), cipher.getAuthTag()]);
}

function unseal(key: string, stored: Buffer): Buffer {
  const decipher = createDecipheriv("aes-256-gcm", cipherKey(key), stored.subarray(0, NONCE_BYTES), {
    authTagLength: TAG_BYTES,
  });
  const bytes = decipher.setAuthTag(stored.subarray(-TAG_BYTES)).update(stored.subarray(NONCE_BYTES, -TAG_BYTES));
  decipher.final();
  return bytes;
}

/**
 * Results stored under a digest of all that they depend on, outside the working tree.
 * Whatever goes wrong with it, a read is a miss and a write is dropped.
 */
export class Cache {
  private readonly folder: string | undefined;
  private readonly computed = new Map<string, Promise<unknown>>();
  private swept = false;

  /** `sources` holds what was fetched, which no new build of ours outdates. */
  constructor(
    enabled: boolean,
    private readonly shelf: "results" | "sources" = "results",
  ) {
    const { LINT_MANIFESTS_CACHE: named, XDG_CACHE_HOME: shared } = process.env;
    const root = named || join(shared || join(homedir(), ".cache"), "lint-manifests");
    this.folder = enabled ? join(root, shelf) : undefined;
  }

  /** Another build of ours may compute something else for the same key. */
  private fileNameOf(key: string): string {
    if (this.shelf === "sources") return digest(key);
    build ??= readFileSync(join(packageRoot(), "dist/build-id"), "utf8");
    return digest([build, key]);
  }

  get enabled(): boolean {
    return this.folder !== undefined;
  }

  read(key: string): Buffer | undefined {
    if (this.folder === undefined) return undefined;
    try {
      return unseal(key, readFileSync(join(this.folder, this.fileNameOf(key))));
    } catch {
      return undefined;
    }
  }

  write(key: string, bytes: Buffer): void {
    if (this.folder === undefined) return;
    try {
      makeFolder(this.folder, 0o700);
      writeFileAtomic.sync(join(this.folder, this.fileNameOf(key)), seal(key, bytes), { mode: 0o600, fsync: false });
      this.sweep(this.folder);
    } catch {
      // The result is only computed again next time.
    }
  }

  /** Computes a result once in this run, and keeps it for later runs where `isWorthKeeping` agrees. */
  once<T>(key: string, compute: () => Promise<T>, isWorthKeeping: (value: T) => boolean): Promise<T> {
    return getOrAdd(this.computed, key, () => this.remember(key, compute, isWorthKeeping)) as Promise<T>;
  }

  private async remember<T>(key: string, compute: () => Promise<T>, isWorthKeeping: (value: T) => boolean): Promise<T> {
    const stored = this.read(key);
    if (stored) return JSON.parse(stored.toString()) as T;
    const value = await compute();
    if (this.enabled && isWorthKeeping(value)) this.write(key, Buffer.from(JSON.stringify(value)));
    return value;
  }

  /** Drops old results. Listing them is slow, so a marker's age keeps this to once a day. */
  private sweep(folder: string): void {
    if (this.swept) return;
    this.swept = true;
    const ageOf = (name: string): number =>
      Date.now() - (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (ageOf(SWEEP_MARKER) < DAY_MS) return;
    writeFileSync(join(folder, SWEEP_MARKER), "");
    for (const name of readdirSync(folder)) {
      if (ageOf(name) > KEPT_FOR_MS) rmSync(join(folder, name), { force: true });
    }
  }
}
