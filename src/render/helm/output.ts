import { groupBy } from "../../base/collections.js";
import { isObject, type Json } from "../../base/json.js";
import { withValue } from "../../base/with-value.js";
import { keyOf, kindOf, type KubeObject } from "../../kube/object.js";
import { UNFORESEEABLE } from "../../kube/unresolved.js";
import { parseObjects } from "../../manifest/objects.js";
import type { Output, Rendered } from "../unit.js";

type Objects = Output["objects"];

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
      ...parsed.objects.map(({ object }) => ({
        object,
        origin: file === undefined ? undefined : { file },
        ...(/^(charts\/[^/]+\/)*crds\//.test(source ?? "") && { outsideRelease: true }),
      })),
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
  return first === second ? first : UNFORESEEABLE;
}

/** A name keeps the words that both renders agree on, so that objects stay apart. */
function steadyName(first: string, second: string): string {
  const others = second.split("-");
  return first === second
    ? first
    : first
        .split("-")
        .map((word, index) => (word === others[index] ? word : UNFORESEEABLE))
        .join("-");
}

/** Makes unknown whatever differs between two renders of one release, such as a generated password. */
export function withoutRandomness(first: Objects, second: Objects): Objects {
  const known = new Set(first.map(({ object }) => keyOf(object)));
  const twins = new Map(second.map(({ object }) => [keyOf(object), object]));
  const renamed = groupBy(
    [...twins.values()].filter((object) => !known.has(keyOf(object))),
    kindOf,
  );
  return first.map((item) => {
    const twin = twins.get(keyOf(item.object)) ?? renamed.get(kindOf(item.object))?.shift();
    if (!twin) return item;
    const name = steadyName(item.object.metadata.name, twin.metadata.name);
    return { ...item, object: withValue(steady(item.object, twin) as KubeObject, "metadata.name", name) };
  });
}
