import { isIP } from "node:net";
import { isDate } from "../../base/date.js";
import { DNS_LABEL, DNS_SUBDOMAIN } from "../names.js";

const NANOSECONDS: Record<string, number> = { ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, m: 6e10, h: 36e11 };
const GO_SPAN = /(\d+(?:\.\d*)?|\.\d+)(ns|[uµμ]s|ms|[smh])/gy;

/** Go's `time.ParseDuration`, in nanoseconds. */
export function parseGoDuration(text: string): number | undefined {
  const body = text.replace(/^[+-]/, "");
  if (body === "0") return 0;
  const spans = [...body.matchAll(GO_SPAN)];
  if (body === "" || spans.map(([span]) => span).join("") !== body) return undefined;
  const total = spans.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (NANOSECONDS[unit] ?? 0), 0);
  return total > 2 ** 63 ? undefined : Math.round(text.startsWith("-") ? -total : total);
}

const WORDY_UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ns$|nano)/, 1],
  [/^([uµ]s$|micro)/, 1e3],
  [/^(ms$|milli)/, 1e6],
  [/^(s$|sec)/, 1e9],
  [/^(m$|min)/, 6e10],
  [/^(hr?$|hour)/, 36e11],
  [/^(d$|day)/, 24 * 36e11],
  [/^(wk?$|week)/, 7 * 24 * 36e11],
];

/** A schema's `duration` format, which also takes `3d` and `2 weeks`. In nanoseconds. */
export function parseSchemaDuration(text: string): number | undefined {
  const spans = [...text.matchAll(/(?<!\d)(\d+)\s*([a-zµ]+)/gi)].flatMap(([, amount, word = ""]) =>
    WORDY_UNITS.filter(([unit]) => unit.test(word.toLowerCase())).map(([, size]) => Number(amount) * size),
  );
  return parseGoDuration(text) ?? (spans.length > 0 ? spans.reduce((sum, span) => sum + span) : undefined);
}

/** The server reads leading zeros in an IPv4 address here, though not in CEL. */
const familyOf = (text: string): number => isIP(text.replace(/(?<=^|\.)0+(?=\d+(\.|$))/g, ""));

function isCidr(text: string): boolean {
  const [, host = "", length] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  return familyOf(host) !== 0 && Number(length) <= (familyOf(host) === 4 ? 32 : 128);
}

/** Go's `url.ParseRequestURI`: an absolute URL, or an absolute path. */
export function isRequestUri(text: string): boolean {
  const [beforeQuery = ""] = text.split("?", 1);
  const host = /^[a-z][a-z\d+.-]*:\/\/(?:[^/]*@)?([^/]*)/i.exec(beforeQuery)?.[1] ?? "";
  return (
    /^(\/|\*$|[a-z][a-z\d+.-]*:)/i.test(text) &&
    !/(?=\p{ASCII})\p{Cc}/u.test(text) &&
    !/%(?![\da-f]{2})/i.test(beforeQuery) &&
    !/[ \\^`{|}#]|:[^:\]]*[^\d:\]]\d*$/.test(host)
  );
}

const matching = (pattern: RegExp) => (text: string) => pattern.test(text);

/** String formats, as the API server checks them. It ignores those that it does not know. */
export const FORMATS: Readonly<Record<string, (text: string) => boolean>> = {
  byte: (text) => text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text),
  cidr: isCidr,
  date: isDate,
  datetime: (text) =>
    isDate(text.slice(0, 10)) && /^t([01]\d|2[0-3])(:[0-5]\d){2}(.\d+)?(z|[+-]\d\d:\d\d)$/i.test(text.slice(10)),
  duration: (text) => parseSchemaDuration(text) !== undefined,
  email: matching(/[^\s@]@[^\s@]/),
  hostname: (text) => text.length <= 255 && text.split(".").every(matching(/^(?!-)[-\p{L}\p{S}\d]{1,63}$/u)),
  ipv4: (text) => familyOf(text) !== 0 && text.includes("."),
  ipv6: (text) => familyOf(text) === 6,
  k8slongname: (text) => DNS_SUBDOMAIN.accepts(text),
  k8sshortname: (text) => DNS_LABEL.accepts(text),
  mac: matching(/^([\da-f]{2}([:-][\da-f]{2}){5,19}|[\da-f]{4}(\.[\da-f]{4}){2,9})$/i),
  uri: isRequestUri,
  uuid: matching(/^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i),
};

/** `date-time` and `datetime` are one format. */
export const formatKey = (format: string): string => format.replaceAll("-", "");
