import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withEdit } from "../../src/manifest/edit.js";
import { formatReport } from "../../src/report/format.js";
import { toYaml } from "../support/files.js";
import { patched } from "../support/fleet.js";
import { lintStates } from "../support/lint-states.js";
import { lacks } from "../support/programs.js";
import { createRepository, PROJECT_ROOT } from "../support/repository.js";
import { budget, claim, configMap, deployment, namespace, service, withMetadata, workload } from "../support/shop.js";
import { edit, setting } from "../support/verdicts.js";

const POD = "spec.template.spec";
const web = deployment("web");
const fixture = (name) =>
  Object.fromEntries(
    ["base", "head"].map((side) => [
      side,
      { "a.yaml": readFileSync(join(PROJECT_ROOT, "fixtures", name, side, "manifests.yaml"), "utf8") },
    ]),
  );
const asFiles = ({ base, head }) => ({ base: { "a.yaml": toYaml(base) }, head: { "a.yaml": toYaml(head) } });
const kustomization = "resources:\n  - a.yaml # the first\n";

function withFix(files, { edits }) {
  const fixed = { ...files };
  for (const { file, line, endLine, text } of edits.toReversed())
    fixed[file] = fixed[file]
      .split("\n")
      .toSpliced(line - 1, endLine - line + 1, text)
      .join("\n");
  return fixed;
}

const restricted = withMetadata(namespace(), { labels: { "pod-security.kubernetes.io/enforce": "restricted" } });
const onHost = (image) =>
  workload("DaemonSet", "agent", { container: { image, ports: [{ containerPort: 80, hostPort: 80 }] } });
const surging = { "spec.updateStrategy.rollingUpdate": { maxSurge: 1, maxUnavailable: 0 } };

test.each([
  ["schema", true, asFiles(setting(web, { [`${POD}.containers.0.imagePulPolicy`]: "Always" }))],
  ["schema", true, asFiles(setting(web, { [`${POD}.containers.0.imagePullPolicy`]: "always" }))],
  ["schema", true, asFiles(setting(web, { "spec.replicas": "2" }))],
  ["schema", true, asFiles(setting(configMap("a"), { "data.port": 80 }))],
  ["schema", true, asFiles(edit(undefined, { ...web, kind: "Deploymnt" }))],
  [
    "condition-ownership",
    true,
    asFiles(setting(web, { status: { conditions: [{ type: "Available", status: "True" }] } })),
  ],
  ["port-name-lost", true, fixture("port-name-lost/port-renamed")],
  ["pod-admission", false, asFiles(edit(undefined, web, [restricted]))],
  ["pod-placement", false, fixture("pod-placement/disk-held")],
  ["pod-placement", false, asFiles(edit(onHost("a:1"), patched(onHost("a:2"), surging)))],
  ["egress-blocks-dns", false, fixture("egress-blocks-dns/database-only")],
  ["account-loses-access", false, fixture("account-loses-access/workload-moved")],
  [
    "pdb-blocks-drain",
    false,
    asFiles(edit(undefined, budget("web", { app: "web" }, { minAvailable: 2 }), [deployment("web", { replicas: 2 })])),
  ],
  ["replicas-ownership", false, asFiles(edit(deployment("web", { replicas: 3 }), web))],
  [
    "never-applied",
    false,
    {
      base: { "kustomization.yaml": kustomization, "a.yaml": web },
      head: { "kustomization.yaml": kustomization, "a.yaml": web, "b.yaml": service("web", { app: "web" }) },
    },
  ],
])("the fix of %s takes the fault away, and brings no other (%#)", async (rule, safe, { base, head }) => {
  const { findings } = await lintStates({ base, head });
  expect(findings).toMatchObject([{ rule, fix: { safe } }]);
  expect((await lintStates({ base, head: withFix(head, findings[0].fix) })).findings).toEqual([]);
});

test.each([
  ["a: 1 # why\nb: 2\n", { path: ["a"], set: "on" }, 'a: "on" # why\nb: 2\n'],
  ["a: 1.10\n", { path: ["a"], quote: true }, 'a: "1.10"\n'],
  ["a:\n  - b: 1\n    c: 2\n", { path: ["a", 0, "b"], remove: true }, "a:\n  - c: 2\n"],
  ["a:\n  b: |\n    text\n# next\nc: 1\n", { path: ["a"], remove: true }, "# next\nc: 1\n"],
  ["a: { b: 1, c: 2 }\n", { path: ["a", "c"], remove: true }, "a: { b: 1 }\n"],
  ["a:\n    b: 1 # why\n\nc: 2", { path: ["a", "d", "e"], set: 3 }, "a:\n    b: 1 # why\n    d:\n      e: 3\n\nc: 2"],
  ["a:\n- x\nb: 1\n", { path: ["a", 1], set: "z" }, "a:\n- x\n- z\nb: 1\n"],
  ['{\n  "a": { "b": 1 }\n}\n', { path: ["a", "b"], rename: "c" }, '{\n  "a": { "c": 1 }\n}\n'],
  ["a: &x { b: 1 }\nc: *x\n", { path: ["a", "b"], set: 2 }, undefined],
  ["a: &x { b: 1 }\nc: *x\n", { path: ["a"], remove: true }, undefined],
  ["x: &x { a: 1 }\nc:\n  <<: *x\n", { path: ["c", "a", "b"], set: 2 }, undefined],
])("an edit keeps the rest of %j", (text, change, edited) => {
  expect(withEdit(text, 0, change)).toBe(edited);
});

describe("--fix", () => {
  const written = (replicas, port) =>
    `\uFEFF# The shop.\r\n${toYaml([configMap("a", { port: "PORT" }), deployment("web", { replicas: "COUNT" })])
      .replace("COUNT", `${replicas} # for now`)
      .replace("PORT", port)
      .replaceAll("\n", "\r\n")}`;

  test("applies the safe fixes to a file as Windows saves it, and reports what is left", async () => {
    const { root, cli, write } = createRepository({ "claim.yaml": claim("data") });
    write({ "a.yaml": written('"2"', "080"), "claim.yaml": null });
    const { status, stdout } = await cli(["--fix"]);
    expect(readFileSync(join(root, "a.yaml"), "utf8")).toBe(written("2", '"080"'));
    expect([status, stdout.match(/^error\[.*?\]|Fixed schema/gm)]).toEqual([
      1,
      ["error[prune-cascade]", "Fixed schema", "Fixed schema"],
    ]);
  });

  test("leaves a fix that takes a decision", async () => {
    const { git, cli, commit } = createRepository({ "a.yaml": deployment("web", { replicas: 3 }) });
    commit({ "a.yaml": web });
    expect((await cli(["--fix", "--base", "HEAD^"])).stdout).toContain("warning[replicas-ownership]");
    expect(git("status", "--short")).toBe("");
    expect(await cli(["--fix", "--staged"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("working tree"),
    });
  });

  test.skipIf(lacks("kustomize"))("edits the patch that holds the fault", async () => {
    const patch = (field) =>
      `apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web, namespace: shop }\nspec:\n  ${field}: 5\n`;
    const { root, cli, write } = createRepository({
      "base/a.yaml": web,
      "base/kustomization.yaml": kustomization,
      "prod/kustomization.yaml": { resources: ["../base"], patches: [{ path: "patch.yaml" }] },
      "prod/patch.yaml": patch("replicas"),
    });
    write({ "prod/patch.yaml": patch("replicas").concat("  minReadySecond: 1\n") });
    expect(await cli(["--fix"])).toMatchObject({ status: 0 });
    expect(readFileSync(join(root, "prod/patch.yaml"), "utf8")).toBe(
      patch("replicas").concat("  minReadySeconds: 1\n"),
    );
  });
});

test("SARIF carries the fix", async () => {
  const report = await lintStates(asFiles(setting(web, { "spec.replicas": "2" })));
  const [{ fixes, locations }] = JSON.parse(await formatReport(report, "sarif")).runs[0].results;
  const { startLine } = locations[0].physicalLocation.region;
  expect(fixes[0].artifactChanges).toMatchObject([
    {
      artifactLocation: { uri: "a.yaml" },
      replacements: [{ deletedRegion: { startLine, endLine: startLine }, insertedContent: { text: "  replicas: 2" } }],
    },
  ]);
});

describe("a great many fixes", () => {
  const numbers = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`k${n}`, n]));
  const mistyped = (name, count) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data: numbers(count) });

  test.each([
    { what: "an object", objects: 1, keys: 30, fixes: 20 },
    { what: "a target", objects: 21, keys: 10, fixes: 200 },
  ])("$what has all its findings, and $fixes fixes", async ({ objects, keys, fixes }) => {
    const head = Array.from({ length: objects }, (_, n) => mistyped(`c${n}`, keys));
    const { findings } = await lintStates(asFiles({ base: [web], head: [web, ...head] }));
    expect(findings).toHaveLength(objects * keys);
    expect(findings.filter(({ fix }) => fix)).toHaveLength(fixes);
  });

  test("--fix goes on past the limit", async () => {
    const { cli, write } = createRepository({ "a.yaml": web });
    write({ "b.yaml": mistyped("c", 45) });
    expect(await cli([])).toMatchObject({ status: 1 });
    expect(await cli(["--fix"])).toMatchObject({ status: 0 });
  });
});

test("a key is not renamed onto its neighbour", () => {
  expect(withEdit("replicas: 1\nreplica: 2\n", 0, { path: ["replica"], rename: "replicas" })).toBeUndefined();
});
