import { count, listOf } from "../base/prose.js";

export interface Section {
  opening: string;
  /** Each is shown whole or not at all, so that a cut never leaves a code block open. */
  items: string[];
  separator?: string;
  closing?: string;
  /** What one item is, for the count of what was cut. */
  noun: string;
  plural?: string;
  /** Lower ranks get room first. */
  rank: number;
  /** The part of the page that it may take before higher ranks have had their turn. Default: all. */
  share?: number;
}

const GAP = "\n\n";

const bytes = (text: string): number => Buffer.byteLength(text);

function cutNote(sections: Section[], shown: (section: Section) => number, more: string): string[] {
  const cuts = sections.flatMap((section) => {
    const cut = section.items.length - shown(section);
    return cut > 0 ? count(cut, section.noun, section.plural) : [];
  });
  return cuts.length > 0 ? [`_Cut to fit: ${listOf(cuts)}._${more}`] : [];
}

function page(title: string, sections: Section[], shown: (section: Section) => number, more = ""): string {
  const bodies = sections.flatMap((section) => {
    const { opening, items, separator = "\n", closing = "" } = section;
    return shown(section) > 0 ? opening + items.slice(0, shown(section)).join(separator) + closing : [];
  });
  return `${[title, ...bodies, ...cutNote(sections, shown, more)].join(GAP)}\n`;
}

/** The page, within `limit` bytes. The title and the count of what was cut are always there, and `more` follows that count. */
export function fitSections(title: string, sections: Section[], limit: number, more: string): string {
  const whole = page(title, sections, ({ items }) => items.length);
  if (bytes(whole) <= limit) return whole;

  const taken = new Map<Section, number>();
  const shown = (section: Section): number => taken.get(section) ?? 0;
  let room = limit - bytes(page(title, sections, shown, more));
  const fill = (section: Section, allowance: number): void => {
    const { opening, items, separator = "\n", closing = "" } = section;
    for (const item of items.slice(shown(section))) {
      const cost = bytes(item) + bytes(shown(section) === 0 ? GAP + opening + closing : separator);
      if (cost > Math.min(room, allowance)) return;
      room -= cost;
      allowance -= cost;
      taken.set(section, shown(section) + 1);
    }
  };
  const ranked = sections.toSorted((a, b) => a.rank - b.rank);
  for (const section of ranked) fill(section, limit * (section.share ?? 1));
  for (const section of ranked) fill(section, room);
  return page(title, sections, shown, more);
}
