import { describe, expect, test } from "vitest";
import { commentsIn } from "../../src/suppress/comments.js";
import { CONFIG, configMap, lintChange, namesOf } from "../support/flagged.js";

const BAD = { "apps/a.yaml": configMap("a", "bad"), "b.yaml": configMap("b", "bad", { namespace: "lab" }) };
const suppressing = (fields) => ({ [CONFIG]: { suppressions: [{ rule: "flagged", reason: "known", ...fields }] } });
const ACKNOWLEDGE = {
  [CONFIG]: "acknowledge:\n  - rule: flagged\n    object: ConfigMap/shop/a\n    reason: retired\n",
};
const IGNORE = "# lint-manifests/ignore: flagged -- known";
const howSuppressed = ({ suppressed }) => suppressed.map(({ suppression }) => suppression);

describe("in the configuration", () => {
  test.each([
    [{}, []],
    [{ rule: "*" }, []],
    [{ rule: "schema" }, ["a", "b"]],
    [{ object: "ConfigMap/shop/a" }, ["b"]],
    [{ object: "ConfigMap/*/b" }, ["a"]],
    [{ object: "ConfigMap/*" }, []],
    [{ object: "ConfigMap/a" }, ["a", "b"]],
    [{ path: "apps" }, ["b"]],
    [{ path: "apps", object: "ConfigMap/lab/b" }, ["a", "b"]],
    [{ field: "data" }, []],
    [{ field: "data.state" }, []],
    [{ field: "data.stat" }, ["a", "b"]],
    [{ target: "def*" }, []],
    [{ target: "prod" }, ["a", "b"]],
    [{ expires: "2999-01-01" }, []],
  ])("%j leaves %j", async (fields, left) => {
    const report = await lintChange(suppressing(fields), BAD);
    expect(namesOf(report.findings)).toEqual(left);
    expect(report.summary.suppressed).toBe(2 - left.length);
    expect(report.notices).toEqual([]);
  });

  test("an expired one gives the findings back, and says so once", async () => {
    const report = await lintChange(suppressing({ expires: "2020-01-01" }), BAD);
    expect(report.findings).toHaveLength(2);
    expect(report.notices).toEqual([expect.stringMatching(/^\.lint-manifests.yaml:2: .* expired after 2020-01-01/)]);
  });

  test("widening or renewing one is new, and rewording it is not", async () => {
    const added = async (base, head) =>
      howSuppressed(await lintChange(suppressing(base), { ...BAD, ...suppressing(head) })).map((s) => s.addedByChange);
    expect(await added({ path: "apps" }, { reason: "other words" })).toEqual([false, true]);
    expect(await added({ expires: "2020-01-01" }, { expires: "2999-01-01" })).toEqual([true, true]);
  });
});

describe("acknowledge", () => {
  const base = { "a.yaml": configMap("a", "keep"), "b.yaml": configMap("b", "keep") };
  const deletion = { "a.yaml": null, "b.yaml": null };

  test("is read from head, though all else comes from base", async () => {
    const report = await lintChange(base, { ...deletion, ...ACKNOWLEDGE }, { configFrom: "base" });
    expect(namesOf(report.findings)).toEqual(["b"]);
    expect(howSuppressed(report)).toEqual([{ by: "acknowledge", reason: "retired", addedByChange: true }]);
    expect(report.notices).toEqual([]);
  });

  test("that an earlier change left behind covers nothing", async () => {
    expect(namesOf((await lintChange({ ...base, ...ACKNOWLEDGE }, deletion)).findings)).toEqual(["a", "b"]);
  });

  test("is refused on request, unless it was merged first", async () => {
    const options = { configFrom: "base", refuseNewSuppressions: true };
    const refused = await lintChange(base, { ...deletion, ...ACKNOWLEDGE }, options);
    expect(namesOf(refused.findings)).toEqual(["a", "b"]);
    expect(refused.notices).toEqual([expect.stringContaining("refused")]);
    expect(namesOf((await lintChange({ ...base, ...ACKNOWLEDGE }, deletion, options)).findings)).toEqual(["b"]);
  });
});

describe.each([
  ["annotation", (name, state, text = "flagged -- known") => configMap(name, state, { annotation: text })],
  ["comment", (name, state, text = "flagged -- known") => configMap(name, `${state} # lint-manifests/ignore: ${text}`)],
])("an %s", (by, marked) => {
  const suppression = (addedByChange) => [{ by, reason: "known", addedByChange }];

  test("covers its own object, and is marked where the change adds it", async () => {
    const head = { "a.yaml": `${marked("a", "bad")}---\n${configMap("b", "bad")}` };
    const report = await lintChange({}, head);
    expect(namesOf(report.findings)).toEqual(["b"]);
    expect(howSuppressed(report)).toEqual(suppression(true));
    expect(report.notices).toEqual([]);
    expect(namesOf((await lintChange({}, head, { refuseNewSuppressions: true })).findings)).toEqual(["a", "b"]);
  });

  test("that base had is not new, even in a moved file", async () => {
    const head = { "a.yaml": null, "moved/a.yaml": `\n\n${marked("a", "bad")}` };
    const report = await lintChange({ "a.yaml": marked("a", "good") }, head, { refuseNewSuppressions: true });
    expect(howSuppressed(report)).toEqual(suppression(false));
  });

  test("that moves to another object is new", async () => {
    const base = { "a.yaml": `${marked("a", "good")}---\n${configMap("b", "good")}` };
    const head = { "a.yaml": `${configMap("a", "good")}---\n${marked("b", "bad")}` };
    expect(howSuppressed(await lintChange(base, head))).toEqual(suppression(true));
  });

  test("covers the deletion of its object", async () => {
    expect(howSuppressed(await lintChange({ "a.yaml": marked("a", "keep") }, { "a.yaml": null }))).toEqual(
      suppression(false),
    );
  });

  test("that the change removes covers nothing", async () => {
    const report = await lintChange({ "a.yaml": marked("a", "good") }, { "a.yaml": configMap("a", "bad") });
    expect(report.findings).toHaveLength(1);
  });

  test.each([
    ["flagged", "is not honoured"],
    ["flagged until tomorrow -- r", "is not honoured"],
    ["flaged -- r", 'the nearest valid rule is "flagged"'],
    ["flagged until 2020-01-01 -- r", "expired after 2020-01-01"],
    ["unreadable-manifest -- r", "is unused"],
  ])("%j suppresses nothing, and the report says why", async (text, notice) => {
    const report = await lintChange({}, { "a.yaml": marked("a", "bad", text) });
    expect(report.findings).toHaveLength(1);
    expect(report.notices).toEqual([expect.stringContaining(notice)]);
  });

  test("may name several rules and a last day", async () => {
    const report = await lintChange({}, { "a.yaml": marked("a", "bad", "schema, flagged until 2999-01-01 -- known") });
    expect(howSuppressed(report)).toEqual(suppression(true));
  });

  test("that was there before is called unused only under --all", async () => {
    const [base, head] = [{ "a.yaml": marked("a", "good") }, { "a.yaml": marked("a", "fine") }];
    expect((await lintChange(base, head)).notices).toEqual([]);
    expect((await lintChange(base, {}, { all: true })).notices).toEqual([expect.stringContaining("is unused")]);
  });
});

describe("a comment's reach", () => {
  test.each([
    ["its line and what is beneath", `a: 1\nb: ${IGNORE}\n  c: 1\n\n  d: 1\ne: 1\n`, [[2, 5]]],
    ["the next key", `a: 1\n${IGNORE}\n# more\nb:\n- c\n- d\ne: 1\n`, [[4, 6]]],
    ["one list item", `a:\n  ${IGNORE}\n  - b: 1\n    c: 1\n  - d: 1\n`, [[3, 4]]],
    ["a document", `a: 1\n---\n${IGNORE}\nb: 1\nc: 1\n---\nd: 1\n`, [[3, 5]]],
    ["a file", "a: 1\n# lint-manifests/ignore-file: flagged -- known\n", [[1, Infinity]]],
    ["after a block of text, with CRLF", `a: |\r\n  x\r\n  y\r\nb: 1 ${IGNORE}\r\nc: 1\r\n`, [[4, 4]]],
    ["in a Helm template", `{{- if .Values.a }}\na: {{ .Values.a }} ${IGNORE}\nb: 1\n`, [[2, 2]]],
    ["nothing from inside a string", `a: |\n  ${IGNORE}\nb: "${IGNORE}"\n`, []],
  ])("%s", (_, text, ranges) => {
    expect(commentsIn(text).map(({ from, to }) => [from, to])).toEqual(ranges);
  });

  test("takes in a file that does not parse", async () => {
    const text = `# lint-manifests/ignore-file: unreadable-manifest -- a sample\n${configMap("a", "[")}`;
    const { findings, suppressed } = await lintChange({}, { "a.yaml": text });
    expect([findings.length, suppressed.length]).toEqual([0, 1]);
  });
});

describe("an entry that matches nothing", () => {
  const idle = { ...suppressing({ object: "ConfigMap/shop/gone" }), "apps/a.yaml": configMap("a", "good") };
  const edit = { "apps/a.yaml": configMap("a", "fine") };

  test.each([
    ["under --all", idle, {}, { all: true }, 1],
    ["where the change adds it", {}, idle, {}, 1],
    ["not in a run on some change", idle, edit, {}, 0],
    ["not where it has to be merged ahead of its finding", {}, idle, { refuseNewSuppressions: true }, 0],
    ["not under a PATH", idle, {}, { all: true, paths: ["apps"] }, 0],
    ["not where its rule is off", { [CONFIG]: { ...idle[CONFIG], rules: { flagged: "off" } } }, {}, { all: true }, 0],
  ])("is reported %s", async (_, base, head, options, amount) => {
    const { notices } = await lintChange(base, head, options);
    expect(notices).toEqual(
      Array(amount).fill(expect.stringContaining(`${CONFIG}:2: the suppression of flagged is unused`)),
    );
  });
});
