import { checkServerIdentity } from "node:tls";
import { Agent as HttpAgent } from "node:http";
import { Agent as HttpsAgent, type AgentOptions } from "node:https";
import { BlockList, isIP } from "node:net";

export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, "");

export function isInRange(address: string, range: string): boolean {
  const [network = "", bits] = range.split("/");
  const family = (text: string): "ipv4" | "ipv6" => (isIP(text) === 6 ? "ipv6" : "ipv4");
  const most = isIP(network) === 6 ? 128 : 32;
  if (!isIP(address) || !isIP(network) || !(Number(bits ?? most) <= most)) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits ?? most), family(network));
  return list.check(address, family(address));
}

export const isLoopback = (host: string): boolean =>
  host === "localhost" || isInRange(host, "127.0.0.0/8") || isInRange(host, "::1");

function isExempt(url: URL, entry: string): boolean {
  const host = hostOf(url);
  if (entry === "*" || isInRange(host, entry)) return true;
  const [, name = "", port] = /^\*?\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (name === "" || (port !== undefined && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))))
    return false;
  return name.startsWith(".") ? host.endsWith(name) : host === name || host.endsWith(`.${name}`);
}

/** The proxy that a Go program, such as kubectl or Helm, takes from the environment. */
export function proxyFor(url: URL, env = process.env): string | undefined {
  const setting = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const proxy = setting(url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");
  const exemptions = setting("NO_PROXY").toLowerCase().split(",");
  if (proxy === "" || isLoopback(hostOf(url)) || exemptions.some((entry) => isExempt(url, entry.trim())))
    return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** `tls` is for a proxy that is itself reached over HTTPS. */
export async function agentFor(
  url: URL,
  proxy: string | undefined,
  tls: Pick<AgentOptions, "ca" | "rejectUnauthorized"> = {},
): Promise<HttpAgent> {
  const options = { keepAlive: true };
  const isSecure = url.protocol === "https:";
  if (proxy === undefined) return isSecure ? new HttpsAgent(options) : new HttpAgent(options);
  // As in Go, a SOCKS proxy resolves the name.
  if (proxy.startsWith("socks"))
    return new (await import("socks-proxy-agent")).SocksProxyAgent(proxy.replace(/^socks5:/, "socks5h:"), options);
  if (isSecure) return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { ...options, ...tls });
  return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, { ...options, ...tls });
}

/** Through a tunnel, Node would check an IP address's certificate against the name localhost. */
export const checkingName = (name: string): Pick<AgentOptions, "checkServerIdentity"> => ({
  checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
});
