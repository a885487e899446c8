import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { currentConfig } from "../../src/commands/current-config.js";
import { temporaryFolder, toYaml, writeFiles } from "../support/files.js";
import { CONFIG, configMap, flagged, lintChange, namesOf } from "../support/flagged.js";
import { lintStates } from "../support/lint-states.js";
import { POLICIES } from "../support/seeded-workloads.js";
import { deployment } from "../support/shop.js";
import { snapshotOf } from "../support/snapshot.js";

const policyOf = (fields) => ({
  version: 1,
  id: "own",
  match: { kinds: ["ConfigMap"] },
  deny: "true",
  message: "m",
  ...fields,
});
const filesOf = (policy) => ({ [CONFIG]: "policies: [policies]", "policies/own.yaml": policy });
const object = (name, data = {}, metadata = {}, kind = "ConfigMap") => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace: "shop", ...metadata },
  ...(kind === "ConfigMap" && { data }),
});

async function run(fields, { base = [], head = [], ...rest }) {
  const report = await lintStates({
    base: { "m.yaml": toYaml(base) },
    head: { "m.yaml": toYaml(head), ...filesOf(policyOf(fields)) },
    ...rest,
  });
  const own = ({ rule }) => rule === "own";
  return { findings: report.findings.filter(own), skipped: report.skipped.filter(own).map(({ reason }) => reason) };
}

test("a finding has the policy's words, severity and line", async () => {
  const fields = {
    deny: "object.data['a.b'] != oldObject.data['a.b'] && live.data['a.b'] != object.data['a.b']",
    field: 'data["a.b"]',
    severity: "warning",
    message: "{{ object.metadata.name }} in {{ target }} leaves {{ live.data }} {{ object.nothing }}",
    remedy: "keep {{ oldObject.data['a.b'] }}",
  };
  const [base, head, live] = ["x", "y", "z"].map((value) => [object("a", { "a.b": value })]);
  expect((await run(fields, { base, head, live })).findings).toMatchObject([
    {
      severity: "warning",
      message: 'a in default leaves {"a.b":"z"} (unknown)',
      remedy: "keep x",
      was: "x",
      location: { file: "m.yaml", line: 7 },
      evidence: [{ source: "live", value: "z" }],
    },
  ]);
});

describe("match", () => {
  const base = [object("same"), object("edited", {}, { labels: { tier: "db" } }), object("gone")];
  const head = [object("same"), object("edited", { a: "1" }), object("new", {}, { namespace: "lab" })];

  test.each([
    [{}, false, ["edited", "new"]],
    [{}, true, ["same", "edited", "new"]],
    [{ kinds: ["*"], changes: ["removed"] }, false, ["gone"]],
    [{ kinds: ["Service"] }, false, []],
    [{ namespaces: ["l*"] }, false, ["new"]],
    [{ names: ["edited"] }, false, ["edited"]],
    [{ labels: { tier: "db" } }, false, ["edited"]],
    [{ targets: ["prod"] }, false, []],
  ])("%j, all: %s", async (match, all, names) => {
    const { findings } = await run({ match: { kinds: ["ConfigMap"], ...match } }, { base, head, all });
    expect(namesOf(findings)).toEqual(names);
  });
});

describe("unknown is not absent", () => {
  const account = (name) => object(name, {}, {}, "ServiceAccount");
  const MISSING = 'lookup("ServiceAccount", "robot") == null';
  const NO_LIVE = expect.stringContaining("no live state");

  test.each([
    [MISSING, "nothing", undefined, [], [NO_LIVE]],
    [MISSING, "a snapshot without it", snapshotOf([]), ["error"], []],
    [MISSING, "a snapshot with it", snapshotOf([account("robot")]), [], []],
    [MISSING, "a dump of its neighbours", [account("other")], ["warning"], []],
    ['lookup("ServiceAccount", "lab", "robot") == null', "it elsewhere", snapshotOf([account("robot")]), ["error"], []],
    ['lookup("ConfigMap", "a") != null', "nothing", undefined, ["error"], []],
    [`${MISSING} && false`, "nothing", undefined, [], []],
    [`${MISSING} || true`, "nothing", undefined, ["error"], []],
    ["live == null", "nothing", undefined, [], [NO_LIVE]],
    ["has(live.data)", "nothing", undefined, [], [NO_LIVE]],
    ["live == null", "a snapshot without it", snapshotOf([]), ["error"], []],
    ['size(lookupAll("ServiceAccount")) == 0', "nothing", undefined, [], [NO_LIVE]],
    ['size(lookupAll("ServiceAccount", "shop")) == 1', "a snapshot", snapshotOf([account("robot")]), ["error"], []],
    ['size(declared("ConfigMap")) == 1 && oldObject == null', "nothing", undefined, ["error"], []],
    ['object.data.size != "3"', "a variable", undefined, [], [expect.stringContaining("filled in later")]],
  ])("%s, with %s", async (deny, _, live, severities, skipped) => {
    const result = await run({ deny }, { head: [object("a", { size: "${SIZE}" })], live });
    expect(result.findings.map(({ severity }) => severity)).toEqual(severities);
    expect(result.skipped).toEqual(skipped);
  });
});

test("a costly policy is stopped, then given up", async () => {
  const deny = "lists.range(2000).all(a, lists.range(2000).all(b, a + b >= 0))";
  const { findings, skipped } = await run({ deny }, { head: [..."abcde"].map((name) => object(name)) });
  expect(findings).toEqual([]);
  expect(skipped).toEqual([expect.stringContaining("units of work"), expect.stringContaining("given up")]);
});

test("a message cannot show a Secret's value", async () => {
  const secret = { ...object("s", {}, {}, "Secret"), stringData: { key: "plain-value" } };
  const { findings } = await run({ match: { kinds: ["Secret"] }, message: "{{ object }}" }, { head: [secret] });
  expect(findings[0].message).toContain("stringData");
  expect(JSON.stringify(findings)).not.toContain("plain-value");
});

test("a policy is configured, suppressed and read from base like any rule", async () => {
  const base = { ...filesOf(policyOf({})), [CONFIG]: "policies: [policies]\nrules: { own: warning }" };
  const head = { "a.yaml": configMap("a", "good"), "b.yaml": configMap("b", "good", { annotation: "own -- fine" }) };
  const weakened = { ...head, "policies/own.yaml": policyOf({ deny: "false" }) };
  const report = await lintChange(base, weakened, { configFrom: "base" });
  expect(report.findings).toMatchObject([{ rule: "own", severity: "warning", object: { name: "a" } }]);
  expect(namesOf(report.suppressed)).toEqual(["b"]);
  expect((await lintChange(base, weakened)).findings).toEqual([]);
});

describe("at load", () => {
  const load = (policy) => currentConfig({ cwd: writeFiles(temporaryFolder(), filesOf(policy)) });

  test("the kinds that it looks up become its reads", async () => {
    const deny = `lookup('Service', "lookup(x)") != null || size(declared("Pod")) > 0`;
    const { knownRules } = await load(policyOf({ deny, message: '{{ size(lookupAll("Node")) }}' }));
    expect(knownRules.at(-1).reads).toEqual(["Service", "Node"]);
  });

  test.each([
    [policyOf({ deny: "object.a ==" }), "policies/own.yaml:6: the CEL in deny does not compile"],
    [policyOf({ deny: "objekt.a" }), "objekt"],
    [policyOf({ deny: "1 + 1" }), "true or false"],
    [policyOf({ deny: "lookup(object.kind, 'a') == null" }), "needs its kind in quotes"],
    [policyOf({ deny: "lookup('Ingress', 'a') == null" }), "write Kind.group"],
    [policyOf({ message: "{{ a b }}" }), ":7: the CEL in message"],
    [policyOf({ match: { kinds: ["Deployment"] } }), ':5: "Deployment" is no kind of the core group'],
    [policyOf({ match: { kind: ["Service"] } }), 'the nearest valid key is "kinds"'],
    [policyOf({ field: "spec..a" }), "is no field"],
    [policyOf({ id: "schema" }), "already a rule named schema"],
    [policyOf({ version: undefined }), 'needs the key "version"'],
    [[policyOf({}), policyOf({})], ":10: there is already a rule named own"],
    [configMap("a", "good"), "is a manifest"],
  ])("mistake %#", async (policy, message) => {
    await expect(load(policy)).rejects.toThrow(message);
  });
});

describe("rule modules", () => {
  const RULE = 'id: "acme/x", summary: "s", kinds: ["ConfigMap"]';
  const withModule = (text) => {
    const module = join(writeFiles(temporaryFolder(), { "rule.mjs": text }), "rule.mjs");
    return lintChange({}, { "a.yaml": configMap("a", "good") }, { ruleModules: [module] });
  };

  test.each([
    ["export default {", "does not load"],
    ["export const rule = {};", "its default export must be a rule"],
    [`export default { ${RULE} };`, "needs a check function"],
    [`export default { ${RULE}, async check() {} };`, "cannot be async"],
    [`export default { ${RULE}, kinds: ["Job"], check() {} };`, "write Kind.group"],
    [`export default [{ ${RULE}, id: "${flagged.id}", check() {} }];`, "already a rule named flagged"],
  ])("%s is refused", async (text, message) => {
    await expect(withModule(text)).rejects.toThrow(message);
  });

  test("a report that lacks its parts is counted as a failure of the rule", async () => {
    const { findings, skipped } = await withModule(`export default { ${RULE}, check: (_, c) => c.report({}) };`);
    expect(findings).toEqual([]);
    expect(skipped).toMatchObject([{ rule: "acme/x", reason: expect.stringContaining("needs a severity") }]);
  });
});

describe("on pod templates", () => {
  const containers = ["a:1", "b:latest", "c:latest"].map((image) => ({ name: image[0], image }));
  const web = deployment("web", { pod: { containers } });
  const job = {
    ...object("nightly", {}, {}, "CronJob"),
    apiVersion: "batch/v1",
    spec: { jobTemplate: { spec: { template: { spec: { initContainers: [containers[1]] } } } } },
  };
  const pinned = {
    match: { podTemplates: true },
    variables: { tag: "item.image.split(':')[1]" },
    forEach: "containers",
    deny: "variables.tag == 'latest'",
    field: "image",
    message: "{{ item.name }} is unpinned",
  };

  test("each container of each kind gets its own finding", async () => {
    expect(
      (await run(pinned, { head: [web, job] })).findings.map(({ path, message }) => `${path}: ${message}`),
    ).toEqual([
      "spec.template.spec.containers[1].image: b is unpinned",
      "spec.template.spec.containers[2].image: c is unpinned",
      "spec.jobTemplate.spec.template.spec.initContainers[0].image: b is unpinned",
    ]);
  });

  test("an excluded namespace is left out", async () => {
    const match = { podTemplates: true, excludeNamespaces: ["sh*"] };
    expect((await run({ ...pinned, match }, { head: [web] })).findings).toEqual([]);
  });

  test("a plain ValidatingAdmissionPolicy is a policy", async () => {
    const [policy] = POLICIES;
    const report = await lintStates({ head: { "m.yaml": [web], ...filesOf(policy) } });
    expect(report.findings).toMatchObject([{ rule: "images", severity: "error", object: { name: "web" } }]);
  });
});

test.each([
  { kinds: ["Deployment"] },
  { kinds: ["ConfigMap"], namespaces: ["Shop"] },
  { kinds: ["ConfigMap"], namespaces: ["shop"], excludeNamespaces: ["sh*"] },
  { kinds: ["Namespace"], namespaces: ["shop"] },
])("a policy that can match nothing is refused: %j", async (match) => {
  await expect(run({ match }, {})).rejects.toThrow(/own\.yaml.*(match nothing|Deployment\.apps)/);
});
