import { expect, test } from "vitest";
import { parse } from "yaml";
import { rbacManifests, roleRules } from "../../src/commands/rbac.js";
import { smallCrd } from "../support/crds.js";
import { temporaryFolder } from "../support/files.js";
import { createRepository } from "../support/repository.js";

const object = (apiVersion, kind) => ({ apiVersion, kind, metadata: { name: "one" } });

async function granted(cwd, flags = {}) {
  const { rules } = parse(await rbacManifests({ cwd }, { name: "reader", ...flags }));
  for (const { verbs } of rules) expect(verbs).toEqual(["get", "list"]);
  return rules.flatMap(({ apiGroups: [group], resources }) => resources.map((name) => `${group}/${name}`));
}

test("grants what the rules read and what the repository declares, but never Secrets", async () => {
  const geese = smallCrd("example.com/v1", "Goose");
  geese.spec.names.plural = "geese";
  const { root } = createRepository({
    "all.yaml": [geese, object("example.com/v1", "Proxy"), object("v1", "Secret")],
  });
  const resources = await granted(root);
  expect(resources).toEqual(
    expect.arrayContaining(["example.com/geese", "example.com/proxies", "cluster.x-k8s.io/machinepools"]),
  );
  expect(resources).not.toContain("/secrets");
});

test("is widened and narrowed by flags", async () => {
  const resources = await granted(temporaryFolder(), {
    kind: ["Issuer.cert-manager.io"],
    excludeKind: ["machinepool"],
  });
  expect(resources).toContain("cert-manager.io/issuers");
  expect(resources).not.toContain("cluster.x-k8s.io/machinepools");
});

test.each([
  [{ kind: ["secret"] }, /Secrets are never read/],
  [{ kind: ["*"] }, /write Kind.group/],
  [{ serviceAccount: "ci" }, /write NAMESPACE\/NAME/],
])("refuses %j", async (flags, message) => {
  await expect(granted(temporaryFolder(), flags)).rejects.toThrow(message);
});

test("cannot be widened by odd kinds in the repository", () => {
  const crd = smallCrd("example.com/v1", "Anything");
  crd.spec.names.plural = "*";
  expect(roleRules(["Secrets", "SECRET", "*", "Pod.*", "Pods/exec", "Anything.example.com"], [crd])).toEqual([]);
});
