import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { FAILSAFE_SCHEMA, load } from "js-yaml";
import { getObject, getObjects, getString, getStrings, type Json } from "../base/json.js";
import { resolveInside } from "../base/paths.js";
import { decode } from "../manifest/decode.js";
import type { Route } from "./access.js";
import { chartRepositoryLogin } from "./credentials.js";
import { download, isConfidential } from "./http.js";
import { Missing, type Download } from "./outcome.js";
import type { RemoteChart } from "./source.js";
import { highestWithin, isExactVersion, noSuchVersion } from "./versions.js";

/** A classic Helm repository, on a server or in a folder. Its index is read once. */
export class ChartRepository {
  private index: Promise<Json> | undefined;
  private readonly authorization: string | undefined;

  constructor(
    private readonly route: Route,
    /** Where an address in the index is fetched from. */
    private readonly mirrored: (url: string) => Route | undefined,
    private readonly isOffline: boolean,
  ) {
    const isEntitled = route.withCredentials && isConfidential(new URL(route.url));
    this.authorization = isEntitled ? chartRepositoryLogin(route.url) : undefined;
  }

  private async read(reference: string, headers: Record<string, string> = {}): Promise<Buffer> {
    const { url, folder } = this.route;
    const isAbsolute = URL.canParse(reference);
    const mirror = isAbsolute ? this.mirrored(reference) : undefined;
    if (mirror?.folder !== undefined) return readFile(mirror.folder);
    if (folder !== undefined && !isAbsolute) return readFile(join(folder, resolveInside("", reference) ?? ""));
    if (this.isOffline) throw new Error("it lies outside the mirror, and --offline is set");
    const home = url === undefined ? undefined : new URL(url.replace(/\/*$/, "/"));
    const address = new URL(mirror?.url ?? reference, home);
    const authorization = address.origin === home?.origin ? this.authorization : undefined;
    return (await download(address, { headers, authorization })).body;
  }

  private async readIndex(): Promise<Json> {
    const text = decode(await this.read("index.yaml", { "accept-encoding": "gzip" }));
    let index: Json | undefined;
    try {
      // As text alone, so that version 1.10 stays what it is.
      index = load(text, { schema: FAILSAFE_SCHEMA, json: true }) as Json;
    } catch {
      // The parser's complaint would quote whatever the server sent.
    }
    if (!getObject(index, "entries")) throw new Error("its index.yaml is no Helm index");
    return index ?? null;
  }

  /** The chart's archive, or the OCI address that the index points at. */
  async pull({ name, version }: RemoteChart): Promise<Download | string> {
    const entries = getObjects(await (this.index ??= this.readIndex()), ["entries", name]);
    if (entries.length === 0) throw new Missing(`it has no chart ${name}`);
    const versions = entries.flatMap((entry) => getString(entry, "version") ?? []);
    const wanted = version || "*";
    const chosen = versions.includes(wanted) ? wanted : highestWithin(wanted, versions);
    if (chosen === undefined) throw noSuchVersion(wanted, versions);
    const [address] = getStrings(
      entries.find((entry) => entry.version === chosen),
      "urls",
    );
    if (address === undefined) throw new Error("its index gives no address for it");
    return address.startsWith("oci://") && !this.isOffline
      ? address
      : { bytes: await this.read(address), isPinned: isExactVersion(wanted) };
  }
}
