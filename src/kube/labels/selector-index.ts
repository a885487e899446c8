import { append, unique } from "../../base/collections.js";
import type { JsonObject } from "../../base/json.js";
import { labelText, matches, type Selector } from "./selector.js";

interface Entry<T> {
  item: T;
  position: number;
  selector: Selector;
}

/** For each `In` requirement, the labels that meet it. */
const wantedBy = (selector: Selector): string[][] =>
  selector.filter(({ operator }) => operator === "In").map(({ key, values }) => values.map((one) => `${key}=${one}`));

/** Finds the selectors that match a set of labels without trying every one. */
export class SelectorIndex<T> {
  private readonly byLabel = new Map<string, Entry<T>[]>();
  private readonly unfiled: Entry<T>[] = [];

  /** An item with no selector matches nothing. */
  constructor(items: readonly T[], selectorOf: (item: T) => Selector | undefined) {
    const entries = items.flatMap((item, position) => {
      const selector = selectorOf(item);
      return selector ? { item, position, selector, wanted: wantedBy(selector) } : [];
    });
    const demand = new Map<string, number>();
    for (const label of entries.flatMap(({ wanted }) => wanted.flat())) demand.set(label, (demand.get(label) ?? 0) + 1);
    const crowding = (labels: string[]): number => labels.reduce((sum, label) => sum + (demand.get(label) ?? 0), 0);
    // Each selector is filed under the requirement that the fewest others share.
    for (const entry of entries) {
      const [rarest] = entry.wanted.toSorted((a, b) => crowding(a) - crowding(b));
      if (!rarest) this.unfiled.push(entry);
      for (const label of rarest ?? []) append(this.byLabel, label, entry);
    }
  }

  /** The items that match any of these sets of labels, in the order in which they were given. */
  matching(labelSets: readonly JsonObject[]): T[] {
    const found = labelSets.flatMap((labels) =>
      Object.entries(labels)
        .flatMap(([key, value]) => this.byLabel.get(`${key}=${labelText(value)}`) ?? [])
        .concat(this.unfiled)
        .filter(({ selector }) => matches(selector, labels)),
    );
    return unique(found)
      .sort((a, b) => a.position - b.position)
      .map(({ item }) => item);
  }
}
