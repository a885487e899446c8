import {
  applyChange,
  applyMode,
  get,
  isSecret,
  toPath,
  valueOf,
  withValue,
  type Change,
  type Context,
  type Json,
  type KubeObject,
  type Path,
} from "../../src/rule-kit/index.js";
import { withoutStringData } from "./built-in.js";
import type { Guard } from "./guard.js";
import type { Refused } from "./outcome.js";
import type { Update } from "./update.js";

/** Turns an object into the form in which the server would store it. */
export type Store = (object: KubeObject) => KubeObject;

export function storeFor(
  { watches, fill }: Guard,
  stored: (value: Json | undefined, name: string) => Json | undefined,
): Store {
  return (given) => {
    const object = watches.reduce(
      (tidied, field) => withValue(tidied, field, stored(get(tidied, field), String(toPath(field).at(-1)))),
      given,
    );
    return fill ? fill(object) : object;
  };
}

/** The update that the server will be asked for. Undefined where the object will be created instead. */
export function updateOf(change: Change, head: KubeObject, store: Store, context: Context): Update | undefined {
  const { before, applier } = change;
  if (!before || before.metadata.deletionTimestamp !== undefined) return undefined;
  const live = valueOf(change.live);
  // A standing fault is whatever the applier cannot bring back to Git.
  const base = change.type === "unchanged" ? undefined : change.base;
  const settings = { mode: applyMode(applier, live), replaces: applier.replace === true, change, context };
  if (before.apiVersion !== head.apiVersion) {
    const isComparable = base?.apiVersion === head.apiVersion;
    const [old, next] = [store(isComparable ? base : before), store(head)];
    // Between versions, only plain values that both have at one path are taken to mean the same.
    const isPlain = (value: Json | undefined): boolean => value !== undefined && typeof value !== "object";
    const mayBeSame = (path: Path): boolean =>
      isComparable
        ? isPlain(get(next, path)) && get(before, path) === get(next, path)
        : !isPlain(get(old, path)) || !isPlain(get(next, path));
    return { ...settings, old, next, isLive: !isComparable && live !== undefined, mayBeSame };
  }
  const old = store(before);
  const sent = applier.behaviour.foldsStringData && isSecret(head) ? withoutStringData : (object: KubeObject) => object;
  // Base is stored first, because a default stays on the object when the reason for it goes.
  const next = store(applyChange(base && sent(base), sent(head), live ?? old, applier));
  return { ...settings, old, next, isLive: live !== undefined };
}

export function refusalsOf(guard: Guard, update: Update, by: Refused["by"]): Refused[] {
  return guard.checks.flatMap((check) => {
    const refusal = check(update);
    return refusal ? [{ ...refusal, remedy: refusal.remedy ?? guard.remedy?.(update.next), update, by }] : [];
  });
}

/** A cheap test, to spare the cluster a request. */
export function concerns({ watches }: Guard, change: Change): boolean {
  return change.type !== "modified" || change.applier.replace === true || change.touches(...watches);
}
