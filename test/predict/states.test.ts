import { describe, expect, test } from "vitest";
import { lazy } from "../../src/base/pending.js";
import { lint } from "../../src/run/lint.js";
import { smallCrd } from "../support/crds.js";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { lintStates } from "../support/lint-states.js";
import { lintEdit, planIn } from "../support/outline.js";
import { configMap, pool } from "../support/samples.js";
import { snapshotOf } from "../support/snapshot.js";

const ruleOf = (check) => ({ id: "probe", summary: "A rule for tests", kinds: "all", check });

/** What `read` sees from a check. */
async function seenBy(read, states) {
  let seen;
  await lintStates({ ...states, rules: [ruleOf((change, context) => (seen = read(context, change)))] });
  return seen;
}

const ref = (name) => ({ kind: "ConfigMap", namespace: "shop", name });

describe.concurrent("the four states", () => {
  const states = { base: [configMap("kept"), configMap("gone")], head: [configMap("kept")] };
  const statuses = ({ after }) => ["kept", "gone", "elsewhere"].map((name) => after.get(ref(name)).status);

  test.each([
    ["Git alone", undefined, "unknown"],
    ["a dump", [configMap("kept")], "unknown"],
    ["a snapshot", snapshotOf([configMap("kept")]), "absent"],
    ["a snapshot that may not list the kind", snapshotOf([], { forbidden: ["ConfigMap"] }), "unknown"],
    ["a snapshot that holds it", snapshotOf([configMap("elsewhere")]), "found"],
  ])("with %s, an object that Git lacks is what the evidence shows", async (_, live, elsewhere) => {
    expect(await seenBy(statuses, { ...states, live })).toEqual(["found", "absent", elsewhere]);
  });

  test("after is the difference from base to head, applied to live", async () => {
    const data = await seenBy((_, { after }) => after.data, {
      base: [configMap("a", { edited: "1", drifted: "1", dropped: "1" })],
      head: [configMap("a", { edited: "2", drifted: "1" })],
      live: [configMap("a", { edited: "1", drifted: "live", dropped: "1", foreign: "live" })],
    });
    expect(data).toEqual({ edited: "2", drifted: "live", foreign: "live" });
  });

  test("an object that opts out of pruning stays", async () => {
    const kept = configMap("kept");
    kept.metadata.annotations = { "argocd.argoproj.io/sync-options": "Prune=false" };
    expect(planIn(await lintStates({ base: [kept] }))).toEqual(["default abandoned ConfigMap shop/kept"]);
  });

  test("identity leaves out the version, a default namespace and a cluster-scoped kind's namespace", async () => {
    const widget = (version, namespace) => ({
      apiVersion: `example.com/${version}`,
      kind: "Widget",
      metadata: { name: "w", namespace },
    });
    const crd = smallCrd("example.com/v1", "Widget", { scope: "Cluster" });
    const states = {
      base: [crd, widget("v1beta1", "stray"), configMap("a", {}, "")],
      head: [crd, widget("v1"), configMap("a", {}, "shop")],
    };
    expect(planIn(await lintStates({ ...states, namespace: "shop" }))).toEqual(["default changed Widget w"]);
  });

  test("a rule never sees a Secret's value, but can tell that it changed", async () => {
    const secret = (fields) => ({ apiVersion: "v1", kind: "Secret", metadata: { name: "db" }, ...fields });
    const states = {
      base: [secret({ data: { a: btoa("correct-horse"), b: btoa("one") } })],
      head: [secret({ stringData: { a: "correct-horse", b: "two" } })],
    };
    const [before, after] = await seenBy((_, { base, head }) => [base.data, head.stringData], states);
    expect([before.a === after.a, before.b === after.b]).toEqual([true, false]);
    expect([before.a, after.a]).not.toContain(btoa("correct-horse"));
    expect(after.a).not.toContain("horse");
  });
});

describe.concurrent("running rules", () => {
  const violation = { severity: "warning", message: "seen", remedy: "none" };

  test("a check that waits runs again, reports once, and may even catch the wait", async () => {
    let loads = 0;
    const answer = lazy(async () => `answer ${++loads}`);
    const check = (_, context) => {
      let message = "too early";
      try {
        message = context.memo("key", () => context.use(answer));
      } catch {
        // As a library under a rule might.
      }
      context.report({ ...violation, message });
    };
    const { findings } = await lintStates({ head: [configMap("a"), configMap("b")], rules: [ruleOf(check)] });
    expect(findings.map(({ message }) => message)).toEqual(["answer 1", "answer 1"]);
  });

  test("a rule that throws is counted, and the others go on", async () => {
    const root = writeFiles(temporaryFolder(), { "pool.yaml": pool(3) });
    const report = await lint({ cwd: root, all: true, rules: [ruleOf(({ object }) => object.absent.field)] });
    expect(report.findings.map(({ rule }) => rule)).toContain("pool-size-bounds");
    expect(report.skipped.filter(({ rule }) => rule === "probe")).toHaveLength(2);
  });

  test("a finding on a map lands on the key that changed, and says what it was", async () => {
    const rules = [ruleOf((_, context) => context.report({ ...violation, path: "data" }))];
    const { findings } = await lintEdit(
      { "a.yaml": configMap("a", { x: "a", z: "a" }) },
      { "a.yaml": configMap("a", { x: "a", z: "b" }) },
      { rules },
    );
    expect(findings).toMatchObject([
      { was: "a", location: { line: 8, column: 3, endColumn: 7, excerpt: "  z: b", revision: "head" } },
    ]);
  });
});
