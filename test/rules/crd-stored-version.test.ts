import { expect, test } from "vitest";
import { smallCrd } from "../support/crds.js";
import { lintStates } from "../support/lint-states.js";
import { snapshotOf } from "../support/snapshot.js";

/** The first version is the storage version. One that ends in `!` is not served. */
function crd(...names) {
  const definition = smallCrd("example.com/v1", "Widget");
  const [template] = definition.spec.versions;
  definition.spec.versions = names.map((name, index) => ({
    ...template,
    name: name.replace("!", ""),
    served: !name.endsWith("!"),
    storage: index === 0,
  }));
  return definition;
}

const storing = (definition, ...storedVersions) => ({ ...definition, status: { storedVersions } });
const widget = (version) => ({
  apiVersion: `example.com/${version}`,
  kind: "Widget",
  metadata: { name: "a" },
  spec: {},
});
const [BOTH, ONLY_NEW] = [crd("v2", "v1"), crd("v2")];

test.each([
  [
    "a version that live still stores",
    { base: [BOTH], head: [ONLY_NEW], live: [storing(BOTH, "v1", "v2")] },
    "still in status",
  ],
  ["a version that was migrated", { base: [BOTH], head: [ONLY_NEW], live: [storing(BOTH, "v2")] }],
  ["base's storage version", { base: [crd("v1")], head: [ONLY_NEW] }, "storage version until now"],
  ["base's storage version, migrated by hand", { base: [crd("v1")], head: [ONLY_NEW], live: [storing(BOTH, "v2")] }],
  ["base's storage version, never installed", { base: [crd("v1")], head: [ONLY_NEW], live: snapshotOf([]) }],
  ["a dump with no status", { base: [BOTH], head: [ONLY_NEW], live: [crd("v1", "v2")] }, "storage version until now"],
  ["a CRD that is new to Git", { head: [ONLY_NEW], live: [storing(crd("v1"), "v1")] }, "still in status"],
  ["a new storage version", { base: [crd("v1")], head: [BOTH], live: [storing(crd("v1"), "v1")] }],
  [
    "a stored version that is kept but not served",
    { base: [BOTH], head: [crd("v2", "v1!")], live: [storing(BOTH, "v1")] },
  ],
  [
    "an unserved version in use",
    { base: [BOTH, widget("v1")], head: [crd("v2", "v1!"), widget("v1")] },
    "stops serving v1: Widget default/a",
  ],
  ["a dropped version in use", { base: [BOTH, widget("v1")], head: [ONLY_NEW, widget("v1")] }, "stops serving v1"],
  ["a dropped version that a new object uses", { base: [BOTH], head: [ONLY_NEW, widget("v1")] }, "stops serving v1"],
  ["a stored version in use", { base: [crd("v1"), widget("v1")], head: [ONLY_NEW, widget("v1")] }, "drops v1"],
  [
    "a version in use that only live serves",
    { head: [ONLY_NEW, widget("v1")], live: [storing(BOTH, "v2")] },
    "stops serving",
  ],
  ["objects that move along", { base: [BOTH, widget("v1")], head: [ONLY_NEW, widget("v2")] }],
  ["a standing fault", { base: [ONLY_NEW], head: [ONLY_NEW], live: [storing(BOTH, "v1")] }],
  [
    "a standing fault under --all",
    { base: [ONLY_NEW], head: [ONLY_NEW], live: [storing(BOTH, "v1")], all: true },
    "drops v1",
  ],
])("%s", async (_, states, words = undefined) => {
  const findings = (await lintStates(states)).findings.filter(({ rule }) => /^(crd-stored-version|schema)$/.test(rule));
  expect(findings).toMatchObject(
    words ? [{ rule: "crd-stored-version", severity: "error", message: expect.stringContaining(words) }] : [],
  );
});

test("a dropped version that may once have been stored is counted", async () => {
  const { skipped } = await lintStates({ base: [BOTH], head: [ONLY_NEW] });
  expect(skipped.filter(({ rule }) => rule === "crd-stored-version")).toHaveLength(1);
});
