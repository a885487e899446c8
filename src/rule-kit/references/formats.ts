import { getString, isObject, type Json, type Path } from "../../base/json.js";
import { serviceAt } from "../../kube/hosts.js";
import { addressesAt, type ServiceAddress } from "../../kube/network/addresses.js";
import type { KubeObject } from "../../kube/object.js";

/** An object that a text names. With no namespace, it is in the referrer's. */
export interface Named {
  name: string;
  namespace?: string | undefined;
  part?: { noun: string; value: string | number } | undefined;
}

function namespacedName(text: string): Named[] {
  const [, namespace, name] = /^(?:([a-z0-9-]+)\/)?([a-z0-9.-]+)$/.exec(text.trim()) ?? [];
  return name === undefined ? [] : [{ namespace, name }];
}

function nameDotNamespace(text: string): Named[] {
  const [name = "", namespace] = text.split(".");
  return [{ name, namespace }];
}

/** Multus takes `namespace/name@interface` with commas between, or a list in JSON. */
function networks(text: string): Named[] {
  if (!/[[{"]/.test(text)) return text.split(",").flatMap((item) => namespacedName(item.replace(/@.*/s, "")));
  try {
    const items = JSON.parse(text) as Json;
    return (Array.isArray(items) ? items : []).filter(isObject).map((item) => ({
      name: getString(item, "name") ?? "",
      namespace: getString(item, "namespace") || undefined,
    }));
  } catch {
    return [];
  }
}

/** A Service that does not show its ports, such as a headless one, is still needed by name. */
const needsOf = ({ name, namespace, port }: ServiceAddress): Named[] => [
  { name, namespace },
  ...(port === undefined ? [] : [{ name, namespace, part: { noun: "Service port", value: port } }]),
];

/** Both formats ask about each text, one after the other. */
let latest: { referrer: KubeObject; at: string; found: readonly ServiceAddress[] } | undefined;

function scanned(referrer: KubeObject, path: Path): readonly ServiceAddress[] {
  const at = path.join();
  if (latest?.referrer !== referrer || latest.at !== at) latest = { referrer, at, found: addressesAt(referrer, path) };
  return latest.found;
}

const addresses =
  (isFull: boolean) =>
  (referrer: KubeObject, path: Path): Named[] =>
    scanned(referrer, path).flatMap((address) => (address.isFull === isFull ? needsOf(address) : []));

/** The formats that look for names anywhere in a text, which may also hold variables. */
export const SCANS: Readonly<Record<string, (referrer: KubeObject, path: Path) => readonly Named[]>> = {
  fullAddresses: addresses(true),
  shortAddresses: addresses(false),
};

/** The ways in which a text can name objects, as a link's `format` calls them. */
export const FORMATS: Readonly<Record<string, (text: string, referrer: KubeObject) => readonly Named[]>> = {
  nameDotNamespace,
  namespacedName,
  networks,
  serviceHost: (text) => [serviceAt(text, undefined) ?? []].flat(),
};
