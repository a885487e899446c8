import { isObject, parseJson, type Json } from "../../base/json.js";
import { nameOf } from "../../base/paths.js";
import { decode } from "../../manifest/decode.js";

/** The files that Helm is given. The chart's folder is `chart`. */
export type Copy = Map<string, Buffer | string>;

const ARCHIVE = /^chart(\/charts\/[^/]+)*\/charts\/[^/]+\.tgz$|^chart\.tgz$/;
const MAX_ARCHIVES = 200;

/** Turns archives into folders, so that what is in them can be checked. Helm is left to refuse a broken one. */
export async function unpackArchives(copy: Copy): Promise<void> {
  let count = 0;
  // Iteration reaches the entries that it adds, and so the archives within archives.
  for (const [path, content] of copy) {
    if (!ARCHIVE.test(path)) continue;
    const files =
      ++count > MAX_ARCHIVES ? undefined : await (await import("../../base/archive.js")).unpack(Buffer.from(content));
    if (typeof files === "string") copy.set(path, "");
    else copy.delete(path);
    if (typeof files !== "object") continue;
    for (const [name, bytes] of files) copy.set(path.replace(/\.tgz$/, "") + name.slice(name.indexOf("/")), bytes);
  }
}

const REFERENCE = /^\$(ref|dynamicRef|recursiveRef)$/;
/** A part of these that accepts anything would make the whole refuse more, and not less. */
const INVERTING = /^(not|if|oneOf)$/;

const isExternal = (key: string, value: Json | undefined): boolean =>
  typeof value === "string" &&
  ((REFERENCE.test(key) && !value.startsWith("#")) ||
    (key === "$schema" && !/^https?:\/\/json-schema\.org\//.test(value)));

function reachesOut(value: Json | undefined): boolean {
  return (
    typeof value === "object" &&
    value !== null &&
    Object.entries(value).some(([key, item]) => isExternal(key, item) || reachesOut(item))
  );
}

function withoutExternal(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => withoutExternal(item) ?? null);
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(
    ([key, item]) => !isExternal(key, item) && !(INVERTING.test(key) && reachesOut(item)),
  );
  return Object.fromEntries(kept.map(([key, item]) => [key, withoutExternal(item)]));
}

/** Helm follows a schema's references over the network, or to any file. This drops those, and says whether there were any. */
export function confineSchemas(copy: Copy): boolean {
  let isLoosened = false;
  for (const [path, content] of copy) {
    const schema = nameOf(path) === "values.schema.json" ? parseJson(decode(Buffer.from(content))) : undefined;
    if (schema === undefined) continue;
    isLoosened ||= reachesOut(schema);
    // Written anew in any case, so that Helm cannot read a repeated key otherwise than we did.
    copy.set(path, JSON.stringify(withoutExternal(schema)));
  }
  return isLoosened;
}
