/** The number of the first line that holds some text, or 1 where none does. */
export function lineOf(wanted: string, text = ""): number {
  return text.slice(0, Math.max(text.indexOf(wanted), 0)).split("\n").length;
}
