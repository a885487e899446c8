import { createHash } from "node:crypto";
import { getObjects, getString, getStrings, parseJson, type JsonObject } from "../base/json.js";
import { hostOf, isLoopback } from "../base/proxy.js";
import { decode } from "../manifest/decode.js";
import { registryLogin } from "./credentials.js";
import { download, isConfidential, type Answer } from "./http.js";
import { hasStatus, Missing, type Download } from "./outcome.js";
import type { ArtifactReference } from "./source.js";
import { highestWithin, isExactVersion, isRange, noSuchVersion } from "./versions.js";

export const CHART_LAYER = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
const MANIFEST_TYPES =
  "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json";
const DIGEST = /^sha(256|512):[0-9a-f]+$/;
const MAX_TAG_PAGES = 200;

function digestOf(bytes: Buffer, algorithm = "sha256"): string {
  return `${algorithm}:${createHash(algorithm).update(bytes).digest("hex")}`;
}

/** One repository of an OCI registry. */
export class Registry {
  private readonly home: URL;
  private readonly name: string;
  private authorization: string | undefined;

  constructor(
    address: string,
    private readonly withCredentials: boolean,
    insecure: boolean,
  ) {
    const url = new URL(address.replace(/^oci:/, "https:"));
    // Helm and Docker, too, speak plain HTTP to their own machine.
    const isPlain =
      address.startsWith("http:") || (address.startsWith("oci:") && (insecure || isLoopback(hostOf(url))));
    const host = url.host.replace(/^(index\.)?docker\.io$/, "registry-1.docker.io");
    this.name = url.pathname.replace(/^\/+|\/+$/g, "");
    this.home = new URL(`${isPlain ? "http" : "https"}://${host}/v2/${this.name}/`);
  }

  private async answer(challenge: string): Promise<string | undefined> {
    const login = this.withCredentials && isConfidential(this.home) ? registryLogin(this.home.host) : undefined;
    const parameter = (name: string): string | undefined => new RegExp(`\\b${name}="([^"]*)"`).exec(challenge)?.[1];
    const [realm, service] = [parameter("realm"), parameter("service")];
    if (!/^bearer/i.test(challenge) || realm === undefined) return login;
    const url = new URL(realm);
    if (service !== undefined) url.searchParams.set("service", service);
    url.searchParams.set("scope", `repository:${this.name}:pull`);
    const grant = parseJson(
      decode((await download(url, { authorization: isConfidential(url) ? login : undefined })).body),
    );
    return `Bearer ${getString(grant, "token") ?? getString(grant, "access_token") ?? ""}`;
  }

  private async get(path: string, headers: Record<string, string> = {}): Promise<Answer> {
    const url = new URL(path, this.home);
    if (url.origin !== this.home.origin) throw new Error("its list of tags goes on at another host");
    try {
      return await download(url, { headers, authorization: this.authorization });
    } catch (error) {
      if (!hasStatus(error, 401) || error.challenge === undefined) throw error;
      this.authorization = await this.answer(error.challenge);
      return download(url, { headers, authorization: this.authorization });
    }
  }

  /** A tag cannot hold a plus sign, so Helm writes an underscore. */
  private async versions(): Promise<string[]> {
    const tags: string[] = [];
    for (let next: string | undefined = "tags/list?n=1000", page = 0; next !== undefined; page++) {
      if (page === MAX_TAG_PAGES) throw new Error(`its tags fill more than ${MAX_TAG_PAGES} pages`);
      const { body, headers }: Answer = await this.get(next);
      for (const tag of getStrings(parseJson(decode(body)), "tags")) tags.push(tag.replaceAll("_", "+"));
      next = /<([^>]+)>;\s*rel="?next/.exec(String(headers.link))?.[1];
    }
    return tags;
  }

  private async highest(range: string, filter: string | undefined): Promise<string> {
    const { RE2JS } = await import("re2js");
    const pattern = RE2JS.compile(filter ?? "");
    const versions = (await this.versions()).filter((version) => pattern.matcher(version).find());
    const chosen = highestWithin(range, versions);
    if (chosen === undefined) throw noSuchVersion(range, versions);
    return chosen;
  }

  private async verified(path: string, digest: string | undefined, headers?: Record<string, string>): Promise<Buffer> {
    if (digest !== undefined && !DIGEST.test(digest)) throw new Error("its digest is malformed");
    const { body } = await this.get(path, headers);
    if (digest !== undefined && digestOf(body, digest.split(":")[0]) !== digest)
      throw new Error("it does not match its digest");
    return body;
  }

  private async manifest({ version = "latest", digest, filter }: ArtifactReference): Promise<Buffer> {
    const isTag = /^\w[\w.+-]*$/.test(version) && !/^v?\d+(\.\d+)?(\.[xX])+$/.test(version);
    const tag = digest ?? (isTag ? version : await this.highest(version, filter));
    try {
      return await this.verified(`manifests/${tag.replaceAll("+", "_")}`, digest, { accept: MANIFEST_TYPES });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      // A registry also answers so for a repository that it hides from us. It then hides the tags too.
      const versions = await this.versions();
      const near = digest === undefined && isRange(version) ? highestWithin(version, versions) : undefined;
      if (near === undefined || near === tag) throw noSuchVersion(tag, versions);
      return this.verified(`manifests/${near.replaceAll("+", "_")}`, undefined, { accept: MANIFEST_TYPES });
    }
  }

  /** `preferred` is the media type to look for where the reference selects none. */
  async pull(reference: ArtifactReference, preferred?: string): Promise<Download> {
    const manifest = await this.manifest(reference);
    const layers = getObjects(parseJson(decode(manifest)), "layers");
    if (layers.length === 0) throw new Error("its manifest lists no layer");
    const ofType = (type: string | undefined): JsonObject | undefined =>
      layers.find(({ mediaType }) => mediaType === type);
    const digest = getString(
      reference.layer === undefined ? (ofType(preferred) ?? layers[0]) : ofType(reference.layer),
      "digest",
    );
    if (digest === undefined) throw new Missing(`it has no layer of type ${reference.layer ?? ""}`);
    return {
      bytes: await this.verified(`blobs/${digest}`, digest),
      isPinned: reference.digest !== undefined || isExactVersion(reference.version ?? ""),
      revision: digestOf(manifest),
    };
  }
}
