import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { lint } from "../../src/run/lint.js";
import { temporaryFolder, writeFiles } from "../support/files.js";
import { serve } from "../support/git-server.js";
import { lintEdit, planIn } from "../support/outline.js";
import { lacks } from "../support/programs.js";

const chart = {
  "chart/Chart.yaml": { apiVersion: "v2", name: "echo", version: "1.0.0" },
  "chart/templates/map.yaml":
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n  namespace: {{ .Release.Namespace }}\ndata:\n  all: {{ toJson .Values | quote }}\n",
};
const layered = {
  ...chart,
  "common.yaml":
    "environments:\n  east:\n    values: [env/all.yaml, env/east.yaml.gotmpl]\n  west:\n    values: [env/all.yaml, { extra: { enabled: false } }]\n",
  "env/all.yaml": { size: 2000000, zone: { name: "a", tier: 1 }, extra: { enabled: true } },
  "env/east.yaml.gotmpl": "zone:\n  name: {{ .Environment.Name | upper }}\n",
  "helmfile.yaml.gotmpl": `bases: [common.yaml]
---
templates:
  usual:
    chart: ./chart
    namespace: ns-{{ .Environment.Name }}
    values:
      - values/{{\`{{ .Release.Name }}\`}}.yaml.gotmpl
releases:
  - name: main
    inherit: [{ template: usual }]
    set: [{ name: deep.tier, value: {{ .Values.zone.tier }} }]
  - name: extra
    chart: ./chart
    namespace: more
    condition: extra.enabled
    values: [values/plain.yaml, { size: {{ .Values.size }} }]
`,
  "values/main.yaml.gotmpl": `zone: {{ .Values | get "zone.name" "none" }}
other: {{ .Values | get "no.such" "fallback" }}
owner: {{ env "NO_SUCH_VARIABLE" | default "nobody" }}
where: {{ .Release.Namespace }}
big: {{ eq .Values.size 2000000 }}
note: {{ readFile "note.txt" | quote }}
`,
  "values/note.txt": "a + b",
  "values/plain.yaml": { literal: "x" },
};

describe.skipIf(lacks("helm", "helmfile"))("Helmfile", () => {
  test.each(["east", "west"])("environment %s renders as helmfile template does", async (environment) => {
    const cwd = writeFiles(temporaryFolder(), layered);
    const real = parseAllDocuments(
      execFileSync("helmfile", ["-e", environment, "template", "--skip-deps"], {
        cwd,
        encoding: "utf8",
        stdio: "pipe",
      }),
    );
    const ours = [];
    const spy = { id: "spy", summary: "Notes objects", kinds: "all", check: ({ object }) => void ours.push(object) };
    await lint({ cwd, all: true, target: `default:${environment}`, rules: [spy] });
    const inOrder = (objects) => objects.sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
    expect(ours).toHaveLength(environment === "east" ? 2 : 1);
    expect(inOrder(ours)).toEqual(inOrder(real.map((document) => document.toJS()).filter(Boolean)));
  });

  test("an environment's values reach that environment alone", async () => {
    const report = await lintEdit(layered, { "env/east.yaml.gotmpl": "zone:\n  name: b\n" });
    expect(planIn(report)).toEqual(["default:east changed ConfigMap ns-east/main"]);
    expect(report.coverage).toEqual([{ file: "env/east.yaml.gotmpl", status: "seen" }]);
  });

  test("a state of another name is known by its keys", async () => {
    const state = (name) => ({
      "sites/east.yaml": { helmDefaults: { wait: true }, releases: [{ name, chart: "../chart", namespace: "n" }] },
    });
    expect(planIn(await lintEdit({ ...chart, ...state("a") }, state("b")))).toContain(
      "sites/east.yaml created ConfigMap n/b",
    );
  });

  test("a release that leaves the state stays, and one that is not installed goes", async () => {
    const state = (...releases) => ({
      "helmfile.yaml": { releases: [{ name: "a", chart: "./chart", namespace: "n" }, ...releases] },
    });
    const second = { name: "b", chart: "./chart", namespace: "n" };
    expect(planIn(await lintEdit({ ...chart, ...state(second) }, state()))).toEqual([
      "default abandoned ConfigMap n/b",
    ]);
    expect(planIn(await lintEdit({ ...chart, ...state(second) }, state({ ...second, installed: false })))).toEqual([
      "default deleted ConfigMap n/b",
    ]);
  });

  test("Helmfile itself fetches nothing", async () => {
    const { url, requests } = await serve((_, response) => response.writeHead(404).end(), onTestFinished);
    const { host } = new URL(url);
    const state = {
      repositories: [
        { name: "r", url: host, oci: true, plainHttp: true },
        { name: "h", url },
      ],
      releases: [
        { name: "a", chart: `oci://${host}/a`, version: "1.0.0", plainHttp: true },
        { name: "b", chart: "r/b", version: "1.0.0" },
        { name: "c", chart: "h/c", jsonPatches: [{ patch: [] }] },
        { name: "d", chart: `git::${url}/d.git@chart?ref=main` },
      ],
    };
    const { skipped } = await lintEdit(chart, { "helmfile.yaml": state });
    expect(skipped.map(({ reason }) => /^what release (.)/.exec(reason)?.[1])).toEqual(["a", "b", "c", "d"]);
    expect(requests).toEqual([]);
  });

  const release = "releases:\n  - name: a\n    chart: ./chart\n";
  test.each([
    ["exec", (folder) => `${release}    namespace: {{ exec "touch" (list "${folder}/ran") }}x\n`],
    [
      "exec in a second pass",
      (folder) =>
        `${release}    namespace: '{{ print "{" "{ ex" "ec \\"touch\\" (list \\"${folder}/ran\\") }" "}" }}'\n`,
    ],
    [
      "a hook",
      (folder) =>
        `hooks: [{ events: [prepare], command: touch, args: [${folder}/ran] }]\n${release}    hooks: [{ events: [prepare], command: touch, args: [${folder}/ran] }]\n`,
    ],
    ["helmBinary", (folder) => `helmBinary: ${folder}/helm\n${release}`],
    ["a file outside", (folder) => `${release}    values: [${folder}/outside.yaml]\n`],
    ["readFile", (folder) => `${release}    namespace: {{ readFile "${folder}/word" }}\n`],
    ["a secret reference", (folder) => `${release}    namespace: {{ fetchSecretValue "ref+file://${folder}/word" }}\n`],
    [
      "a reference in values",
      (folder) =>
        `values: [{ a: "ref+file://${folder}/word" }]\n---\n${release}    values: [{ a: "ref+file://${folder}/word" }]\n`,
    ],
    ["our environment", () => `${release}    namespace: x{{ env "HELMFILE_TEST_WORD" }}\n`],
  ])("%s is out of a change's reach", async (_, state) => {
    process.env.HELMFILE_TEST_WORD = "zebrafish";
    const folder = writeFiles(temporaryFolder(), { word: "zebrafish", "outside.yaml": { a: "zebrafish" } });
    writeFiles(folder, { helm: `#!/bin/sh\ntouch ${folder}/ran\n` });
    execFileSync("chmod", ["+x", join(folder, "helm")]);
    const seen = [];
    const spy = { id: "spy", summary: "Notes objects", kinds: "all", check: ({ object }) => void seen.push(object) };
    const report = await lintEdit(chart, { "helmfile.yaml.gotmpl": state(folder) }, { rules: [spy] });
    expect(report.coverage).toMatchObject([{ file: "helmfile.yaml.gotmpl" }]);
    expect(JSON.stringify([report, seen])).not.toContain("zebrafish");
    expect(existsSync(join(folder, "ran"))).toBe(false);
  });
});
