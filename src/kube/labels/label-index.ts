import { append, getOrAdd, unique } from "../../base/collections.js";
import type { JsonObject } from "../../base/json.js";
import { labelText, matches, type Selector } from "./selector.js";

/** Finds what a selector matches without trying every item. */
export class LabelIndex<T> {
  private readonly byKey = new Map<string, Map<string, T[]>>();

  constructor(
    readonly items: readonly T[],
    private readonly labelsOf: (item: T) => JsonObject,
  ) {
    for (const item of items) {
      for (const [key, value] of Object.entries(labelsOf(item))) {
        const byValue = getOrAdd(this.byKey, key, () => new Map<string, T[]>());
        append(byValue, labelText(value), item);
      }
    }
  }

  select(selector: Selector): T[] {
    let fewest: (readonly T[])[] = [this.items];
    const size = (lists: (readonly T[])[]): number => lists.reduce((sum, { length }) => sum + length, 0);
    for (const { key, operator, values } of selector) {
      if (operator !== "In") continue;
      const candidates = unique(values).map((value) => this.byKey.get(key)?.get(value) ?? []);
      if (size(candidates) < size(fewest)) fewest = candidates;
    }
    return fewest.flatMap((items) => items.filter((item) => matches(selector, this.labelsOf(item))));
  }
}
