// The check alone: no test here opens a connection.
import { expect, test } from "vitest";
import { Access } from "../../src/fetch/access.js";
import { checkedAddresses } from "../../src/fetch/address.js";
import { highestWithin } from "../../src/fetch/versions.js";
import { remoteFolder } from "../../src/render/kustomize/remote.js";

const resolvingTo =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));

test.each([
  "169.254.169.254",
  "169.254.0.1",
  "::ffff:169.254.169.254",
  "::ffff:a9fe:a9fe",
  "fe80::1%eth0",
  "fd00:ec2::254",
  "64:ff9b::a9fe:a9fe",
])("a name that resolves to %s is refused, even among others and behind a proxy", async (address) => {
  for (const isProxied of [false, true])
    await expect(
      checkedAddresses(new URL("https://charts.example"), isProxied, resolvingTo("192.0.2.1", address)),
    ).rejects.toThrow("link-local");
});

test.each(["http://0xa9.0xfe.0xa9.0xfe", "http://2852039166", "http://[::ffff:169.254.169.254]"])(
  "%s is one too",
  async (url) => {
    await expect(checkedAddresses(new URL(url), false, (host) => resolvingTo(host)())).rejects.toThrow("link-local");
  },
);

test("other addresses pass, and other schemes do not", async () => {
  expect(await checkedAddresses(new URL("https://charts.example"), false, resolvingTo("10.0.0.1"))).toHaveLength(1);
  await expect(checkedAddresses(new URL("file:///etc/hosts"), false, resolvingTo())).rejects.toThrow("HTTP");
});

const access = (options, hosts = []) =>
  new Access(options, { root: "", hosts, names: (address) => address === "charts.example/a" });

test.each([
  [{}, [], "https://charts.example/a", undefined],
  [{}, ["charts.example"], "https://charts.example/a", "https://charts.example/a"],
  [{}, ["charts.example"], "https://charts.example@other.example/a", undefined],
  [{ allowRemote: true }, [], "https://charts.example/a/../b", undefined],
  [{ allowRemote: true }, [], "ext::sh -c id", undefined],
  [{ allowRemote: true }, [], "git@git.example:team/a.git", "https://git.example/team/a.git"],
  [
    { mirrors: ["https://charts.example=https://near.example/m"] },
    [],
    "oci://charts.example/a",
    "https://near.example/m/a",
  ],
  [{ mirrors: ["https://charts.example=https://near.example"] }, [], "https://charts.example.org/a", undefined],
])("with %j and hosts %j, %s is fetched from %s", (options, hosts, address, url) => {
  expect(access(options, hosts).route(address).url).toBe(url);
});

test("credentials are for what base names, and a malformed mirror is refused", () => {
  const route = (address) => access({ allowRemote: true, remoteCredentials: true }).route(address);
  expect(["a", "b"].map((path) => route(`https://charts.example/${path}`).withCredentials)).toEqual([true, false]);
  expect(() => access({ mirrors: ["https://charts.example"] })).toThrow("FROM=TO");
  expect(() => access({ mirrors: ["https://charts.example=/no/such/folder"] })).toThrow("nor a folder");
});

test.each([
  ["*", "2.0.0"],
  ["1.x", "v1.10.0"],
  ["1.2", "1.2.3"],
  [">=1.0.0, <2.0.0", "v1.10.0"],
  ["^1.0.0 != 1.10.0", "1.2.3"],
  [">=2.0.0-0", "2.1.0-rc.1"],
  ["3.x", undefined],
])("the range %s takes %s", (range, version) => {
  expect(highestWithin(range, ["1.2.3", "v1.10.0", "2.0.0", "2.1.0-rc.1", "latest"])).toBe(version);
});

test.each([
  ["https://git.example/a/b//c/d?ref=v1", ["https://git.example/a/b", "v1", "c/d"]],
  ["github.com/a/b/c?ref=v1", ["https://github.com/a/b", "v1", "c"]],
  ["git@git.example:a/b.git/c", ["https://git.example/a/b.git", undefined, "c"]],
  ["https://github.com/a/b/releases/download/v1/all.yaml", undefined],
  ["https://files.example/a/b/all.yaml", undefined],
])("Kustomize reads %s as %j", (reference, expected) => {
  const found = remoteFolder(reference);
  expect(found && [found.source.url, found.source.revision, found.path]).toEqual(expected);
});
