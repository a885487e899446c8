import { getString, isObject, type Json } from "../../base/json.js";
import { HIDDEN } from "./mask.js";

// Credentials that are written outside a Secret, as among the values of a chart that was not rendered.

const CREDENTIAL =
  "(?<!existing[\\w-]{0,20})(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|private|secret)[-_]?key)";
const NAME = new RegExp(`${CREDENTIAL}\\W*$`, "i");
const SETTING = new RegExp(`(${CREDENTIAL}["']?(?:=|: +))[^\\s{|>].*`, "gi");

/** `name` is the field that holds the value. A `value` goes by the name of its list item. */
export function withCredentialsHidden(value: Json | undefined, name: string): Json | undefined {
  if (typeof value === "string")
    return value !== "" && NAME.test(name.replace(/\.value$/, "")) ? HIDDEN : value.replace(SETTING, `$1${HIDDEN}`);
  if (Array.isArray(value)) return value.map((item) => withCredentialsHidden(item, "") ?? null);
  if (!isObject(value)) return value;
  const nameOf = (key: string): string => (key === "value" ? (getString(value, "name") ?? key) : key);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, withCredentialsHidden(item, nameOf(key)) ?? null]),
  );
}
