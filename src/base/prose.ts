/** `1 node`, `3 nodes`. */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** `a, b and c`. Past `limit` names, the rest of the `total` are counted. */
export function listOf(names: readonly string[], limit = 10, total = names.length): string {
  const shown = total > limit ? [...names.slice(0, limit), `${total - limit} more`] : names;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1) ?? ""}`;
}
