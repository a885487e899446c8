import type { FieldChange, ImageChange } from "../api/report.js";
import type { Change } from "../api/rule.js";
import { unique } from "../base/collections.js";
import { equal, formatPath, get, getList, getString, isObject, type Json, type Path } from "../base/json.js";
import { indexItems, knownMergeKeys } from "../kube/apply/merge-keys.js";
import type { KubeObject } from "../kube/object.js";
import { HIDDEN } from "../kube/secrets/mask.js";
import { holdsSecrets, isPublicInSecret } from "../kube/secrets/recognise.js";
import { containersOf, POD_TEMPLATE_PATHS, podSpecOf } from "../kube/workloads/workload.js";
import { nameOfObject } from "./findings.js";

// What differs between an object at base and at head, as a reviewer reads it.

type Step = Pick<FieldChange, "path" | "from" | "to">;

const ROUTINE_KEY = /^(helm\.sh\/chart|chart|app\.kubernetes\.io\/version|controller-gen\.kubebuilder\.io\/version)$/;
const CHECKSUM_KEY = /checksum|hash$|sha256/i;

const joined = (label: string, key: string): string =>
  `${label}${formatPath(label === "" ? [key] : ["_", key]).slice(label === "" ? 0 : 1)}`;

/** Custom kinds declare no keys here, but their lists are mostly of named things. */
function keysOf(object: KubeObject, at: Path, lists: Json[][]): readonly string[] | undefined {
  const items = lists.flat();
  const names = (keys: readonly string[]): boolean =>
    items.every((item) => get(item, keys.slice(0, 1)) !== undefined) && lists.every((list) => indexItems(list, keys));
  if (!items.every(isObject)) return undefined;
  return [knownMergeKeys(object, at) ?? [], ["name"], ["key"], ["host"]].find((keys) => keys.length > 0 && names(keys));
}

function* listSteps(
  object: KubeObject,
  from: Json[],
  to: Json[],
  at: Path,
  label: string,
): Generator<Step & { at: Path }> {
  const keys = keysOf(object, at, [from, to]);
  if (!keys) {
    if (from.length !== to.length || ![...from, ...to].every(isObject)) yield { at, path: label, from, to };
    else
      for (const [index, item] of to.entries())
        yield* steps(object, from[index], item, [...at, index], `${label}[${index}]`);
    return;
  }
  const tagOf = (item: Json): string =>
    keys
      .flatMap((key) => {
        const value = get(item, [key]) ?? "TCP";
        return key === "protocol" && value === "TCP"
          ? []
          : `${key}=${typeof value === "string" ? value : JSON.stringify(value)}`;
      })
      .join(",");
  const [was, is] = [new Map(from.map((item) => [tagOf(item), item])), new Map(to.map((item) => [tagOf(item), item]))];
  for (const tag of unique([...is.keys(), ...was.keys()])) {
    const [before, after, path] = [was.get(tag), is.get(tag), `${label}[${tag}]`];
    if (before && after) yield* steps(object, before, after, [...at, 0], path);
    else yield { at: [...at, 0], path, from: before, to: after };
  }
  const [oldOrder, newOrder] = [
    [...was.keys()].filter((tag) => is.has(tag)),
    [...is.keys()].filter((tag) => was.has(tag)),
  ];
  if (!equal(oldOrder, newOrder)) yield { at, path: label, from: oldOrder, to: newOrder };
}

function* steps(
  object: KubeObject,
  from: Json | undefined,
  to: Json | undefined,
  at: Path,
  label: string,
): Generator<Step & { at: Path }> {
  if (equal(from ?? null, to ?? null)) return;
  const given = [from, to].filter((side) => side !== undefined && side !== null);
  const keys = given.every(isObject) ? unique(given.toReversed().flatMap((side) => Object.keys(side))) : [];
  const lists = [getList(from, []), getList(to, [])] as const;
  if (keys.length > 0) {
    for (const key of keys) yield* steps(object, get(from, [key]), get(to, [key]), [...at, key], joined(label, key));
  } else if (
    given.every(Array.isArray) &&
    (given.length === 2 || (lists.flat().length > 0 && keysOf(object, at, [...lists])))
  ) {
    yield* listSteps(object, ...lists, at, label);
  } else yield { at, path: label, from: from ?? undefined, to: to ?? undefined };
}

export function fieldChanges({ base, head }: Change): FieldChange[] {
  if (!base || !head) return [];
  const object = nameOfObject(head);
  const isSecret = holdsSecrets(base) || holdsSecrets(head);
  return [...steps(head, base, head, [], "")].map(({ at, path, from, to }) => {
    const key = String(at.at(-1));
    const isMetadata = at.at(-3) === "metadata";
    // A checksum of a Secret would let anyone test a guess.
    const isChecksum = isMetadata && CHECKSUM_KEY.test(key);
    const isRoutine =
      isChecksum || (isMetadata ? ROUTINE_KEY.test(key) : key === "description" && at.includes("openAPIV3Schema"));
    const shown = (value: Json | undefined): Json | undefined =>
      value !== undefined && (isChecksum || (isSecret && !isPublicInSecret(at))) ? HIDDEN : value;
    return { object, path, from: shown(from), to: shown(to), ...(isRoutine && { isRoutine }) };
  });
}

function imagesOf(object: KubeObject | undefined): Map<string, string | undefined> {
  return new Map(
    containersOf(podSpecOf(object)).map(({ item }) => [getString(item, "name") ?? "", getString(item, "image")]),
  );
}

export function imageChanges(change: Change): ImageChange[] {
  if (!change.head || !POD_TEMPLATE_PATHS[change.ref.kind]) return [];
  const [was, is] = [imagesOf(change.base), imagesOf(change.head)];
  return unique([...is.keys(), ...was.keys()])
    .map((container) => ({
      object: nameOfObject(change.object),
      container,
      from: was.get(container),
      to: is.get(container),
    }))
    .filter(({ from, to }) => from !== to);
}
