// The Services that settings name. A host is only a candidate: it counts once a Service of that name is found.
import { getOrAdd } from "../../base/collections.js";
import { findAll } from "../../base/find-all.js";
import { get, getList, getString, type Json, type JsonObject, type Path } from "../../base/json.js";
import { oncePerText } from "../../base/per-text.js";

export interface ServiceAddress {
  name: string;
  /** Undefined for a short name, which is looked up in the reader's own namespace. */
  namespace: string | undefined;
  port: number | undefined;
  /** It has `.svc` in it, so it can be nothing but a Service. */
  isFull: boolean;
}

const LABEL = "[a-z\\d][-a-z\\d]{0,62}";
const HOST = `${LABEL}(?:\\.${LABEL}){0,7}\\.?`;
const HOST_ENDS = String.raw`(?![-\w.$@{])`;

/** A URL, `host:port`, or a name with `.svc` in it. */
const ADDRESS = new RegExp(
  String.raw`(?:(?<![-\w.])([a-z][\w+.-]{0,30}):\/\/\/?(?:[^\s/@"']{1,200}@)?|(?<![-\w./$}]|\)(?=[-.])))(${HOST})(?::(\d{1,5})(?![-\w.@])|${HOST_ENDS})`,
  "g",
);
const HOST_WORD = /(host(name)?s?|addr(ess(es)?)?|servers?|endpoints?|url|uri|service|svc|upstream|brokers?)$/i;
/** `host: db`, `--db-host=db` or `Server=db;`. */
const HOST_SETTING = new RegExp(
  String.raw`(?<![-\w.])([-\w.]{1,60})["']?(?:[ \t]*[:=][ \t]*|(?<=--[-\w.]{1,60}) )["']?(${HOST})(?=["',; \t\r]|$)`,
  "gm",
);
const HOST_LIST = new RegExp(String.raw`^${HOST}(,\s*${HOST})*$`);
const MAY_NAME_HOST = /:\/\/|[a-z\d.]:\d|host|addr|server|endpoint|ur[li]|service|svc|upstream|broker/i;
const PORT_SETTING = /^[^\n]{0,80}?\b(?:\w+_)?port["']?[ \t]*[:=][ \t]*["']?(\d{1,5})\b/i;
const COMMENT = /^[ \t]*(#|\/\/).*|[ \t]#[ \t].*/gm;
const PUBLIC_DOMAIN = /\.(com|org|net|io|edu|gov|co|cn|de|local|lan|internal)$/;
const USUAL_PORTS: Readonly<Record<string, number>> = { http: 80, https: 443, ws: 80, wss: 443 };

function servicesAt(host: string, port: number | undefined): ServiceAddress[] {
  const labels = host.replace(/\.$/, "").split(".");
  const svc = labels.indexOf("svc", 2);
  // The pod of a StatefulSet stands before its Service.
  const start = svc >= 0 ? svc - 2 : labels.length > 1 && /-\d+$/.test(labels[0] ?? "") ? 1 : 0;
  if (svc < 0 ? labels.length - start > 2 || PUBLIC_DOMAIN.test(host) : labels[svc + 1] === "clusterset") return [];
  const starts = svc < 0 && start === 1 && labels.length === 2 ? [0, 1] : [start];
  return starts.flatMap((at) => {
    const name = labels[at] ?? "";
    return /^[a-z]/.test(name) && name !== "localhost"
      ? { name, namespace: labels[at + 1], port, isFull: svc >= 0 }
      : [];
  });
}

function search(written: string, setting: string, port: number | undefined): ServiceAddress[] {
  const text = written.replace(COMMENT, "");
  const isHostList = HOST_WORD.test(setting) && text.length < 1000 && HOST_LIST.test(text.trim());
  if (isHostList) return text.split(",").flatMap((host) => servicesAt(host.trim(), port));
  const found = [...text.matchAll(ADDRESS)].flatMap(({ 1: scheme, 2: host = "", 3: digits, 0: all, index }) => {
    if (!scheme && !digits && !/\.svc\b/.test(host)) return [];
    if (
      !scheme &&
      /image["']?\s*[:=]\s*["']?$/i.test(setting + text.slice(Math.max(0, index - 12), index).replace(/^$/, "="))
    )
      return [];
    // A variable may stand for the port.
    const usual = text[index + all.length] === ":" ? undefined : USUAL_PORTS[scheme ?? ""];
    return servicesAt(host, digits ? Number(digits) : usual);
  });
  const named = [...text.matchAll(HOST_SETTING)].flatMap(({ 1: key = "", 2: host = "", 0: all, index }) => {
    if (!HOST_WORD.test(key) || /^service$/i.test(key)) return [];
    const [, digits] =
      PORT_SETTING.exec(text.slice(index + all.length, index + all.length + 120).replace(/^["',;\s]*/, "")) ?? [];
    return servicesAt(host, digits ? Number(digits) : undefined);
  });
  const all = [...found, ...named];
  const exact = new Set(all.flatMap((one) => (one.port === undefined ? [] : `${one.name}.${one.namespace ?? ""}`)));
  const kept = all.filter((one) => one.port !== undefined || !exact.has(`${one.name}.${one.namespace ?? ""}`));
  return [...new Map(kept.map((one) => [`${one.name}.${one.namespace ?? ""}:${one.port ?? ""}`, one])).values()];
}

const searchesOf = oncePerText(() => new Map<string, ServiceAddress[]>());

/** `setting` is the name of the variable or key whose value the text is, and `port` that of a `_PORT` beside it. */
export function addressesIn(written: string, setting = "", port?: number): readonly ServiceAddress[] {
  if (!MAY_NAME_HOST.test(written) && !HOST_WORD.test(setting)) return [];
  return getOrAdd(searchesOf(written), `${setting} ${port ?? ""}`, () => search(written, setting, port));
}

/** Where a pod's spec has settings, as `findAll` takes it. */
export const POD_SETTINGS = "{containers,initContainers}.*.{env.*.value,args.*,command.*}";

/** The addresses in one variable or argument of a container, or in one key of a ConfigMap. */
export function addressesAt(object: JsonObject, path: Path): readonly ServiceAddress[] {
  const text = getString(object, path);
  if (text === undefined) return [];
  const last = path.at(-1);
  if (typeof last === "number")
    return addressesIn(text, getString(object, [...path.slice(0, -1), last - 1])?.match(/^--.*/)?.[0]);
  const isVariable = path.at(-3) === "env";
  const setting = isVariable ? (getString(object, [...path.slice(0, -1), "name"]) ?? "") : String(last);
  // These name where the program itself is found, or whom it lets in.
  if (/no_?proxy|allowed|cors|origin|trusted/i.test(setting)) return [];
  const sibling = setting.replace(/host(name)?$/i, (word) =>
    word === word.toUpperCase() ? "PORT" : word.startsWith("H") ? "Port" : "port",
  );
  const beside: Json | undefined = isVariable
    ? get(
        getList(object, path.slice(0, -2)).find((one) => get(one, "name") === sibling),
        "value",
      )
    : get(object, [...path.slice(0, -1), sibling]);
  return addressesIn(text, setting, sibling !== setting && Number(beside) > 0 ? Number(beside) : undefined);
}

/** All the addresses beneath `root`, each with the path of its text. */
export function addressesUnder(object: JsonObject, root: Path, pattern: string): (ServiceAddress & { path: Path })[] {
  return findAll(get(object, root), pattern).flatMap((found) => {
    const path = [...root, ...found.path];
    return addressesAt(object, path).map((address) => ({ ...address, path }));
  });
}
