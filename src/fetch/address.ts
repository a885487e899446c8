import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { hostOf, isInRange } from "../base/proxy.js";

// Link-local ranges, bare and behind NAT64, and the metadata services that clouds keep outside them.
const FORBIDDEN = [
  "169.254.0.0/16",
  "fe80::/10",
  "64:ff9b::a9fe:0/112",
  "fd00:ec2::/64",
  "fd20:ce::254",
  "100.100.100.200",
];

export const isForbiddenAddress = (address: string): boolean =>
  FORBIDDEN.some((range) => isInRange(address.replace(/%.*/, ""), range));

export type Resolver = (host: string) => Promise<LookupAddress[]>;

/**
 * The addresses of a URL's host. Connect to these alone, since a second lookup may be answered otherwise. Behind a
 * proxy a name need not resolve here, and then there are none.
 */
export async function checkedAddresses(
  url: URL,
  isProxied: boolean,
  resolve: Resolver = (host) => lookup(host, { all: true }),
): Promise<LookupAddress[]> {
  if (!/^https?:$/.test(url.protocol)) throw new Error("it is not at an HTTP address");
  const host = hostOf(url);
  const addresses = await resolve(host).catch((error: unknown) => {
    if (isProxied) return [];
    throw error;
  });
  if (host === "metadata.google.internal" || addresses.some(({ address }) => isForbiddenAddress(address)))
    throw new Error(`${host} is a link-local address, which is never contacted`);
  return addresses;
}
