import {
  actsFor,
  equal,
  get,
  indexItems,
  isApplier,
  isObject,
  isUnresolved,
  keyedItems,
  managersOf,
  ownedWhole,
  ownersWithin,
  parseQuantity,
  type Change,
  type Json,
  type KubeObject,
  type Manager,
  type Path,
} from "../../src/rule-kit/index.js";
import type { Contest } from "./rewritten.js";

/** Tools that write once, at a person's word. The next apply takes the field back, and that is the end of it. */
const BY_HAND = /^(kubectl|oc$|k9s|Mozilla|node-fetch|headlamp|dashboard|argocd-server|flux$|before-first-apply|curl)/i;

/** Other rules judge these. */
const JUDGED_ELSEWHERE = /^(status|spec\.replicas|spec\.volumeName)$/;

interface Values {
  base: Json | undefined;
  head: Json | undefined;
  live: Json | undefined;
}

/** Whether live already has all that Git declares. What it has besides may be defaults. */
function holds(live: Json | undefined, head: Json | undefined): boolean {
  if (equal(live, head) || isUnresolved(head) || (!head && live === undefined)) return true;
  if (isObject(head)) return Object.keys(head).every((key) => holds(get(live, [key]), head[key]));
  if (!Array.isArray(head)) return parseQuantity(head) !== undefined && parseQuantity(head) === parseQuantity(live);
  const items = Array.isArray(live) ? live : [];
  return items.length === head.length && head.every((item, index) => holds(items[index], item));
}

/** Each part of a declared map or list, with the key or position that head and live have it at. */
function partsOf(values: Values, rivals: readonly Manager[]): [string | number, string | number, Values][] {
  const { base, head, live } = values;
  const part = (inBase: string | number, inHead: string | number, inLive: string | number): Values => ({
    base: get(base, [inBase]),
    head: get(head, [inHead]),
    live: get(live, [inLive]),
  });
  if (isObject(head)) return Object.keys(head).map((key) => [key, key, part(key, key, key)]);
  const [item] = rivals.flatMap(({ fields }) => keyedItems(fields));
  const [was, is, stored] = [base, head, live].map((list) => item && indexItems(list, Object.keys(item.key)));
  return [...(is ?? [])].map(([id, position]) => {
    const inLive = stored?.get(id) ?? -1;
    return [position, inLive, part(was?.get(id) ?? -1, position, inLive)];
  });
}

export interface OwnedField extends Contest {
  live: Json | undefined;
  /** Git declared the field before, and the rival has overwritten it. */
  isProven: boolean;
}

function* contested(values: Values, rivals: readonly Manager[], path: Path, all: boolean): Generator<OwnedField> {
  const { base, head, live } = values;
  const [rival] = rivals;
  if (!rival || head === undefined || live === undefined || (!all && equal(base, head))) return;
  if (JUDGED_ELSEWHERE.test(path.join("."))) return;
  if (typeof head !== "object" || ownedWhole(rivals)) {
    const isProven = base !== undefined && !holds(live, base);
    if (!holds(live, head)) yield { path, rival: rival.name, live, isProven };
    return;
  }
  for (const [inHead, inLive, part] of partsOf(values, rivals)) {
    yield* contested(part, ownersWithin(rivals, live, inLive), [...path, inHead], all);
  }
}

/** The fields in which Git will overwrite what a controller or another applier wrote, by managedFields. */
export function ownedByOthers({ base, head, applier }: Change, live: KubeObject, all: boolean): OwnedField[] {
  const managers = managersOf(live);
  // No manager of an object that is new to Git is known to be its applier, unless the name says so.
  const isOwn = !base && !applier.behaviour.isKnown ? isApplier : actsFor(applier, live);
  const rivals = managers.filter(
    (manager) => !isOwn(manager) && !manager.subresource && !BY_HAND.test(manager.name) && !equal(manager.fields, {}),
  );
  const fields = [...contested({ base, head, live }, rivals, [], all)];
  // Where the applier goes by a name that we do not know, the manager that wrote base's value is that applier.
  return base && !managers.some(isOwn) ? fields.filter(({ isProven }) => isProven) : fields;
}
