import { isObject, type Json } from "../../base/json.js";
import type { KubeObject } from "../../kube/object.js";
import { parseObjects } from "../../manifest/objects.js";
import type { Output, Rendered } from "../unit.js";

type Objects = Output["objects"];

const RANDOM = "${random}";

/** Helm heads each document with the template that gave it. `files` maps the copy's paths to the repository's. */
export function readHelmOutput(output: string, files: ReadonlyMap<string, string>): Output | string {
  const objects: Rendered[] = [];
  let secrets: string[] | undefined;
  for (const document of output.split(/^(?=---\r?\n# Source: )/m)) {
    const source = /^# Source: [^/\n]+\/(.*)$/m.exec(document)?.[1];
    const parsed = parseObjects(document);
    const fault = parsed.problem ?? parsed.malformed[0];
    if (fault) return `${source ?? "the output"}: ${fault.message}`;
    const file = files.get(`chart/${source ?? ""}`);
    objects.push(
      ...parsed.objects.map(({ object }) => ({ object, origin: file === undefined ? undefined : { file } })),
    );
    if (parsed.secrets) secrets = (secrets ?? []).concat(parsed.secrets);
  }
  return { objects, secrets };
}

function steady(first: Json | undefined, second: Json | undefined): Json | undefined {
  if (Array.isArray(first) && Array.isArray(second))
    return first.map((item, index) => steady(item, second[index]) ?? null);
  if (isObject(first) && isObject(second)) {
    return Object.fromEntries(Object.entries(first).map(([key, value]) => [key, steady(value, second[key])]));
  }
  return first === second ? first : RANDOM;
}

/** Makes unknown whatever differs between two renders of the same input, such as a generated password. */
export function withoutRandomness(first: Objects, second: Objects): Objects {
  return first.map((item, index) => ({
    ...item,
    object: steady(item.object, second[index]?.object ?? item.object) as KubeObject,
  }));
}
