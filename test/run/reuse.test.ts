import { describe, expect, test } from "vitest";
import { lint } from "../../src/index.js";
import { smallCrd } from "../support/crds.js";
import { patched } from "../support/fleet.js";
import { lintStates } from "../support/lint-states.js";
import { lacks } from "../support/programs.js";
import { createRepository } from "../support/repository.js";
import { configMap, deployment, object, service, withMetadata } from "../support/shop.js";

const widget = (size) => object("example.com/v1", "Widget", "a", { spec: { size } });
const crd = (type) =>
  patched(smallCrd("example.com/v1", "Widget"), {
    "spec.versions.0.schema.openAPIV3Schema": {
      type: "object",
      properties: { spec: { type: "object", properties: { size: { type } } } },
    },
  });
const policy = (name) => ({
  version: 1,
  id: "own",
  match: { kinds: ["ConfigMap"], names: [name] },
  deny: "true",
  message: "m",
});

test("a run from the cache equals one without, whatever changes in between", async () => {
  const { root, commit, write } = createRepository({
    "clusters/east/a.yaml": [widget(1), configMap("a"), deployment("web", { replicas: "2" })],
    "clusters/west/crd.yaml": crd("integer"),
    ".lint-manifests.yaml": { policies: ["own.yaml"] },
    "own.yaml": policy("b"),
  });
  const steps = [
    () => undefined,
    () => commit({ "clusters/west/crd.yaml": crd("string") }),
    () => commit({ "own.yaml": policy("a") }),
    () => commit({ ".lint-manifests.yaml": { policies: ["own.yaml"], rules: { schema: "warning" } } }),
    () => write({ "clusters/east/a.yaml": [configMap("a"), deployment("web", { replicas: "3" })] }),
    () => commit(),
  ];
  const reports = [];
  for (const step of steps) {
    step();
    const uncached = await lint({ cwd: root, all: true, cache: false });
    for (let run = 0; run < 2; run++) expect(await lint({ cwd: root, all: true })).toEqual(uncached);
    reports.push(JSON.stringify(uncached));
  }
  expect(new Set(reports).size).toBe(steps.length);
});

describe.skipIf(lacks("helm", "kustomize"))("renders", () => {
  async function renderedFor(base, head) {
    const rendered = [];
    const report = await lintStates({
      base,
      head,
      cache: false,
      onProgress: (what) => rendered.push(...(/^rendering (.*)/.exec(what)?.slice(1) ?? [])),
    });
    const { findings } = await lintStates({ base, head, cache: false, shortcuts: false });
    expect(report.findings).toEqual(findings);
    return { rendered, findings };
  }

  const releases = (image, more = {}) => ({
    "clusters/prod/releases.yaml": Array.from({ length: 12 }, (_, index) =>
      object("helm.toolkit.fluxcd.io/v2", "HelmRelease", `app-${index}`, {
        metadata: { namespace: `team${index}` },
        spec: {
          interval: "1m",
          chart: {
            spec: {
              chart: "./chart",
              sourceRef: { kind: "GitRepository", name: "flux-system", namespace: "flux-system" },
            },
          },
          values: index === 0 ? { image } : index === 1 ? more : {},
        },
      }),
    ),
    "chart/Chart.yaml": { apiVersion: "v2", name: "app", version: "1.0.0" },
    "chart/values.yaml": { image: "1" },
    "chart/templates/all.yaml": [
      deployment("web", { labels: { build: "v{{ .Values.image }}" } }),
      service("web", { app: "web" }),
    ].map((one) => withMetadata(one, { namespace: undefined })),
    "chart/templates/extra.yaml": "{{ with .Values.extra }}{{ toYaml . }}{{ end }}",
  });

  test("only the release that changes, of twelve", async () => {
    expect((await renderedFor(releases("1"), releases("2"))).rendered).toHaveLength(2);
  });

  test("and one whose values reach into its namespace", async () => {
    const extra = withMetadata(service("pinned", { build: "v1" }), { namespace: "team0" });
    const { rendered, findings } = await renderedFor(releases("1", { extra }), releases("2", { extra }));
    expect([rendered.length, findings]).toMatchObject([3, [{ rule: "selector-loses-pods" }]]);
  });

  test("a build again, for its origins, only where a patch renames", async () => {
    const files = (patches) => ({
      "k/a.yaml": configMap("a", { port: 80 }),
      "k/b.yaml": configMap("b"),
      "k/kustomization.yaml": { namePrefix: "my-", resources: ["a.yaml", "b.yaml"], patches },
    });
    const rename = {
      target: { name: "a" },
      patch: JSON.stringify([{ op: "replace", path: "/metadata/name", value: "z" }]),
    };
    for (const [patches, builds] of [
      [[], 1],
      [[rename], 2],
    ]) {
      const { rendered, findings } = await renderedFor({}, files(patches));
      expect([rendered.length, findings]).toMatchObject([builds, [{ location: { file: "k/a.yaml" } }]]);
    }
  });
});
