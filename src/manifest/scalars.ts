// Plain scalars as kubectl's YAML reader resolves them, which is neither YAML 1.1 nor YAML 1.2.
const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|0[0-7]*|[1-9]\d*)$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;

export const BOOLEAN_STARTS = "yYtToOnNfF".split("");
export const NUMBER_STARTS = "+-.0123456789".split("");

export function readBoolean(text: string): boolean | undefined {
  if (text.length > "false".length) return undefined;
  return TRUE.test(text) ? true : FALSE.test(text) ? false : undefined;
}

export function readNumber(text: string): number | undefined {
  const digits = text.includes("_") ? text.replaceAll("_", "") : text;
  const [, sign, integer] = INTEGER.exec(digits) ?? [];
  if (integer !== undefined) {
    const magnitude = /^0\d/.test(integer) ? parseInt(integer, 8) : Number(integer);
    return sign === "-" ? 0 - magnitude : magnitude;
  }
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

const NULL = /^(?:~|null|Null|NULL)$/;

export function resolvePlain(text: string): string | number | boolean | null {
  const first = text.charAt(0);
  if (NUMBER_STARTS.includes(first)) return readNumber(text) ?? text;
  if (text.length > "false".length) return text;
  return NULL.test(text) ? null : (readBoolean(text) ?? text);
}
