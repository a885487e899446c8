// Plants a marker in each way that a Secret can be written, breaks the input at random, and looks for it in all output.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatReport, FORMATS } from "../../src/report/format.js";
import { lint } from "../../src/run/lint.js";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { lacks } from "../support/programs.js";

const INPUTS = Number(process.env.LINT_MANIFESTS_TEST_LEAKS ?? 60);
const [OLD, NEW] = ["Qz7oldMarkerVx91", "Jk4newMarkerWp38"];

const secret = (body) => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n${body}\n`;
const service = (ip) =>
  `apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  clusterIP: ${ip}\n  ports:\n    - port: 80\n`;
const generator = (source) => `secretGenerator:\n  - name: db\n    ${source}\n`;
const chart = (template, values, more = {}) => ({
  "app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
  "app/templates/secret.yaml": secret(template),
  "app/templates/service.yaml": service("{{ .Values.ip }}"),
  "app/values.yaml": values,
  ...more,
});
const flux = (spec) =>
  `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: app\nspec:\n  path: app\n  prune: true\n  interval: 1m\n  sourceRef:\n    kind: GitRepository\n    name: flux-system\n${spec}\n`;

/** Each takes the marker, and an address that cannot change, so that there is a finding nearby. */
const WAYS = {
  stringData: (m, ip) => ({ "a.yaml": `${secret(`immutable: true\nstringData:\n  word: ${m}`)}---\n${service(ip)}` }),
  data: (m) => ({ "a.yaml": secret(`immutable: true\ndata:\n  word: ${btoa(m)}`) }),
  block: (m) => ({ "a.yaml": secret(`stringData:\n  file: |\n    user = a\n    word = ${m}`) }),
  json: (m) => ({
    "a.json": JSON.stringify({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "db" },
      immutable: true,
      stringData: { word: m },
    }),
  }),
  list: (m) => ({
    "a.yaml": `apiVersion: v1\nkind: List\nitems:\n  - {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {word: ${m}}}\n`,
  }),
  resource: (m, ip) => ({
    "kustomization.yaml": "resources: [a.yaml]\n",
    "a.yaml": `${secret(`stringData:\n  word: ${m}`)}---\n${service(ip)}`,
  }),
  literal: (m) => ({ "kustomization.yaml": generator(`literals:\n      - word=${m}`) }),
  env: (m) => ({ "kustomization.yaml": generator("envs: [db.env]"), "db.env": `USER=a\nWORD=${m}\n` }),
  file: (m) => ({ "kustomization.yaml": generator("files: [word]"), word: m }),
  patch: (m) => ({
    "kustomization.yaml": `resources: [a.yaml]\npatches:\n  - target: {kind: Secret}\n    patch: |\n      - op: add\n        path: /stringData/word\n        value: ${m}\n`,
    "a.yaml": secret("stringData: {}"),
  }),
  values: (m, ip) => chart("data:\n  word: {{ .Values.word | b64enc }}", `word: ${m}\nip: ${ip}\n`),
  url: (m, ip) =>
    chart("stringData:\n  url: db://a:{{ .Values.db.word }}@db", `db: {word: ${m}, port: 1}\nip: ${ip}\n`),
  repeated: (m) => chart("stringData:\n  word: {{ .Values.ip }}", `ip: ${m}\n`),
  schema: (m, ip) =>
    chart("stringData:\n  word: {{ .Values.word }}", `word: ${m}\nip: ${ip}\n`, {
      "app/values.schema.json": '{"properties":{"word":{"pattern":"^Q"}}}',
    }),
  template: (m, ip) => chart(`stringData:\n  word: {{ "${m}" | quote }}`, `ip: ${ip}\n`),
  variable: (m) => ({
    "cluster/app.yaml": `${flux("  postBuild:\n    substituteFrom:\n      - {kind: Secret, name: db}")}---\n${secret(`stringData:\n  WORD: ${m}`)}`,
    "app/service.yaml": service("${WORD}"),
  }),
};

const configMap = (data) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: copy\ndata:\n  ${data}\n`;
const release = (values) => ({
  "a.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: db\nspec:\n  interval: 1h\n  chart: {spec: {chart: c, sourceRef: {kind: HelmRepository, name: r}}}\n  values:\n    ${values}\n`,
});
const pod = (container) => ({
  "a.yaml": `apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n    - name: web\n      image: web:1\n      ${container}\n`,
});
const copied = (how) => (m) =>
  chart("stringData:\n  word: {{ .Values.word | quote }}", `word: "&${m.slice(0, 8)} <${m.slice(8)}"\nip: 10.0.0.1\n`, {
    "app/templates/copy.yaml": configMap(`text: {{ ${how} | quote }}`),
  });
const numberFor = (m) => (m === OLD ? 8675309123 : 5550177412);
const inFolder = (name, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${name}/${path}`, text]));
/** Both markers are in a Secret that the change leaves alone. */
const besideUnchanged = (make) => (m) => ({
  ...inFolder("old", make(OLD, "10.0.0.1")),
  ...inFolder("new", make(NEW, "10.0.0.1")),
  "copy.yaml": configMap(`text: use ${m} here`),
});

const patchedByName = (m) => ({
  "kustomization.yaml": "resources: [a.yaml]\npatches:\n  - { target: { name: db }, path: patch.yaml }\n",
  "patch.yaml": `- op: add\n  path: /stringData/word\n  value: ${m}\n`,
  "a.yaml": secret("stringData: {}"),
});
const replaced = (m) => ({
  "kustomization.yaml": "resources: [base]\nreplacements:\n  - path: replace.yaml\n",
  "replace.yaml":
    "source: { kind: ConfigMap, fieldPath: data.text }\ntargets: [{ select: { name: db }, fieldPaths: [stringData.word] }]\n",
  "base/kustomization.yaml": `resources: [a.yaml]\nconfigMapGenerator:\n  - name: source\n    literals:\n      - text=${m}\n`,
  "base/a.yaml": secret("stringData: { word: later }"),
});
const patchedByFlux = (name, m) => ({
  [`clusters/${name}/app.yaml`]: flux(WAYS.patch(m)["kustomization.yaml"].replace(/.*\n/, "").replace(/^/gm, "  ")),
  "app/kustomization.yaml": "resources: [a.yaml]\n",
  "app/a.yaml": secret("stringData: {}"),
});

/** Credentials outside the Secret that a change edits. */
const FORMS = {
  "a number": (m) => release(`rootPassword: ${numberFor(m)}`),
  "a number that a finding quotes": (m) => pod(`env:\n        - name: DB_PASSWORD\n          value: ${numberFor(m)}`),
  "a value on the line of a finding": (m) => pod(`env:\n        - name: TOKEN\n          value: ${m}`),
  "a line beside a fix": (m) => pod(`env: [{name: TOKEN, value: ${m}}, {name: PORT, value: 80}]`),
  "an argument": (m) => pod(`args:\n        - --password\n        - ${m}`),
  "a list": (m) => release(`token: [${m}]`),
  "several lines": (m) => release(`password: |\n      first\n      ${m}`),
  "a URL": (m) => release(`url: postgres://app:${m}@db/shop`),
  "a private key": (m) => release(`tls: "-----BEGIN PRIVATE KEY-----\\n${m}\\n-----END PRIVATE KEY-----"`),
  "a Secret among values": (m) => release(`extra: [{kind: Secret, data: {word: ${btoa(m)}}}]`),
  "a vendor's token": (m) => release(`word: ghp_${m.padEnd(36, "a")}`),
  JSON: (m) => ({ "a.yaml": configMap(`a.json: '{"password":"${m}"}'`) }),
  INI: (m) => ({ "a.yaml": configMap(`a.ini: |\n    [db]\n    password = ${m}`) }),
  "a script": (m) => ({ "a.yaml": configMap(`a.sh: |\n    app --token ${m} run`) }),
  "a copy in a query": copied(".Values.word | urlquery"),
  "a copy in JSON": copied('dict "p" .Values.word | toJson'),
  "a copy from an unchanged generator": besideUnchanged(WAYS.env),
  "a copy from an unchanged literal": besideUnchanged(WAYS.literal),
  "a copy from an unchanged generator's file": besideUnchanged(WAYS.file),
  "a copy from an unchanged patch": besideUnchanged(WAYS.patch),
  "a copy from an unchanged patch with no kind": besideUnchanged(patchedByName),
  "a copy from an unchanged replacement": besideUnchanged(replaced),
  "a copy from an unchanged applier's patch": (m) => ({
    ...patchedByFlux("old", OLD),
    ...patchedByFlux("new", NEW),
    "copy.yaml": configMap(`text: use ${m} here`),
  }),
  "a copy from an unchanged chart": besideUnchanged(WAYS.values),
};

const JUNK = ["*", "&", "!", '"', "'", ": ", "\t", "  ", "\n", "- ", "{", "[", "#", "%", "@", "|", "{{", "\\"];
const slip = fc.record({
  file: fc.nat(),
  line: fc.nat(),
  how: fc.nat(8),
  junk: fc.constantFrom(...JUNK),
  isNearMarker: fc.boolean(),
});

/** A slip of the hand. None makes the object another valid kind, whose values would rightly be public. */
function broken(files, { file, line, how, junk, isNearMarker }) {
  const hasMarker = (text) => text.includes(NEW) || text.includes(btoa(NEW));
  const names = Object.keys(files).filter((name) => !isNearMarker || hasMarker(files[name]));
  const name = names[file % names.length];
  if (name === undefined) return files;
  const lines = files[name].split("\n");
  const at = isNearMarker ? lines.findIndex(hasMarker) : line % lines.length;
  lines[at] = [
    (text) => junk + text,
    (text) => text + junk,
    (text) => text.replace(/(?<=: |=)/, junk),
    (text) => text.trimStart(),
    (text) => text.replace(/: |=/, " "),
    (text) => text.replace(": ", ":"),
    (text) => text.replace(/stringData|Secret/, (word) => word.toLowerCase()),
    (text) => `${text}\n${text}`,
    (text) => `  ${text}`,
  ][how](lines[at]);
  return { ...files, [name]: lines.join("\n") };
}

async function everythingWritten(base, head, options = {}) {
  const root = temporaryFolder();
  const cache = (process.env.LINT_MANIFESTS_CACHE = join(root, "cache"));
  writeFiles(join(root, "base"), base);
  const cwd = writeFiles(join(root, "head"), head);
  const said = await lint({ cwd, baseDir: "../base", all: true, render: join(cache, "rendered"), ...options }).then(
    (report) => Promise.all(FORMATS.map((format) => formatReport(report, format, { plan: true }))),
    (error) => [error.stack],
  );
  const stored = existsSync(cache)
    ? readdirSync(cache, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    : [];
  return [...said, ...stored.map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))].join("\n");
}

const spellings = (marker) => [
  marker.slice(0, 7),
  marker.slice(-7),
  ...[0, 1, 2].map((skip) => btoa(marker.slice(skip, skip + 9))),
];

test.each([
  ["the text around a variable", "old-${X}", "new-${X}"],
  ["a variable's default", "${X:=old}", "${X:=new}"],
  ["a number", 3, 5],
])("an edit to %s in a Secret is in the plan, and no digest of it is", async (_, from, to) => {
  const [base, head] = [from, to].map((value) => ({ "a.yaml": secret(`stringData:\n  word: ${value}`) }));
  const written = await everythingWritten(base, head, { cache: false });
  expect(written).toMatch(/stringData\.word: \(hidden\)/);
  expect(written).not.toMatch(/hidden\d|\b\d{12,15}\b/);
});

describe.skipIf(lacks("kustomize", "helm"))("no Secret value gets out", () => {
  const inputs = fc.sample(fc.array(slip, { maxLength: 2 }), { seed: 7, numRuns: INPUTS });
  const ways = Object.keys(WAYS);
  test.each(inputs.map((slips, index) => [ways[index % ways.length], index, slips]))(
    "%s, input %i",
    async (way, _, slips) => {
      const head = slips.reduce(broken, WAYS[way](NEW, "10.0.0.2"));
      const written = await everythingWritten(WAYS[way](OLD, "10.0.0.1"), head);
      const leaks = written
        .split("\n")
        .filter((line) => [OLD, NEW].flatMap(spellings).some((part) => line.includes(part)));
      expect(
        leaks.slice(0, 1),
        `${leaks[0]} from ${JSON.stringify(Object.values(head).filter((text) => text.includes("Marker") || text.includes(btoa(NEW))))}`,
      ).toEqual([]);
    },
  );

  const leaksIn = (written) =>
    [OLD, NEW].flatMap((m) => [...spellings(m), String(numberFor(m))]).filter((part) => written.includes(part));

  test.each(Object.keys(FORMS))("nor does a credential in %s, changed, created or deleted", async (form) => {
    const [before, after, other] = [FORMS[form](OLD), FORMS[form](NEW), { "b.yaml": service("10.0.0.1") }];
    const changed = await everythingWritten(before, after, { all: false, render: undefined });
    expect(changed).toContain("(hidden");
    expect(
      leaksIn(changed + (await everythingWritten(other, after)) + (await everythingWritten(before, other))),
    ).toEqual([]);
  });

  test("nor does a copy of a Secret's value from a dump", async () => {
    const dump = writeFiles(temporaryFolder(), { "live.yaml": secret(`data:\n  word: ${btoa(NEW)}`) });
    const [base, head] = ["none", NEW].map((text) => ({ "a.yaml": configMap(`text: ${text}`) }));
    const written = await everythingWritten(base, head, { live: [join(dump, "live.yaml")] });
    expect(written).toContain("(hidden)");
    expect(leaksIn(written)).toEqual([]);
  });

  test("the search finds a value that is not in a Secret", async () => {
    expect(await everythingWritten({ "a.yaml": service(OLD) }, { "a.yaml": service(NEW) })).toContain(NEW);
  });
});
