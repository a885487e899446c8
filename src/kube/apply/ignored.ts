import { get, getList, segmentsOf, type Path } from "../../base/json.js";
import { withValue } from "../../base/with-value.js";
import type { KubeObject } from "../object.js";
import type { IgnoredFields } from "./applier.js";

/** Whether one of the pointers names this field, or a map or list around it. `*` stands for every item of a list. */
export function pointsAt({ pointers }: IgnoredFields, path: Path): boolean {
  return pointers
    .map(segmentsOf)
    .some((segments) => segments.every((segment, i) => i < path.length && [String(path[i]), "*"].includes(segment)));
}

/** `applied` with live's value at each pointer. A list item that live lacks is new, and stays as it is. */
export function keepingLive(pointers: readonly string[], applied: KubeObject, live: KubeObject): KubeObject {
  const step = (path: Path, segment: string): Path[] =>
    segment === "*"
      ? getList(applied, path)
          .map((_, index) => [...path, index])
          .filter((item) => get(live, item) !== undefined)
      : [[...path, segment]];
  return pointers
    .flatMap((pointer) =>
      segmentsOf(pointer).reduce<Path[]>((paths, next) => paths.flatMap((at) => step(at, next)), [[]]),
    )
    .reduce((object, path) => withValue(object, path, get(live, path)), applied);
}
