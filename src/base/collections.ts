/** A Map or a WeakMap. */
interface Store<K, V> {
  get(key: K): V | undefined;
  has(key: K): boolean;
  set(key: K, value: V): unknown;
}

export function getOrAdd<K, V>(map: Store<K, V>, key: K, make: () => V): V {
  const known = map.get(key);
  if (known !== undefined || map.has(key)) return known as V;
  const made = make();
  map.set(key, made);
  return made;
}

export function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const value of values) append(groups, keyOf(value), value);
  return groups;
}

/** Computes once for each argument, by identity. */
export function oncePer<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => getOrAdd(known, key, () => compute(key));
}

/** Finds the items of a list that have a key. Each list is indexed once, so pass the list itself and never a copy. */
export function finderBy<T>(
  keysOf: (item: T) => string | undefined | readonly string[],
): (items: readonly T[], key: string | undefined) => readonly T[] {
  const indexOf = oncePer((items: readonly T[]) => {
    const index = new Map<string | undefined, T[]>();
    for (const item of items) {
      const keys = keysOf(item);
      for (const key of typeof keys === "object" ? new Set(keys) : [keys]) append(index, key, item);
    }
    return index;
  });
  return (items, key) => indexOf(items).get(key) ?? [];
}

export function unique<T>(values: Iterable<T>): T[] {
  return [...new Set(values)];
}

/** Orders by code unit, so that output does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Undefined where any count is unknown. */
export function total(counts: (number | undefined)[]): number | undefined {
  return counts.reduce((sum, count) => (sum === undefined || count === undefined ? undefined : sum + count), 0);
}
