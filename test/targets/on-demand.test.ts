import { describe, expect, test } from "vitest";
import { lintEdit, planIn } from "../support/outline.js";
import { lacks } from "../support/programs.js";
import { argoApplication, fluxKustomization } from "../support/samples.js";
import { configMap, deployment, object, service, withMetadata } from "../support/shop.js";

const unplaced = (one) => withMetadata(one, { namespace: undefined });
const source = (name, url) =>
  object("source.toolkit.fluxcd.io/v1", "GitRepository", name, {
    metadata: { namespace: "flux-system" },
    spec: { interval: "1m", url },
  });
const release = (name, from, spec = {}) =>
  unplaced(
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, {
      spec: {
        interval: "1m",
        chart: {
          spec: { chart: "./charts/app", sourceRef: { kind: "GitRepository", name: from, namespace: "flux-system" } },
        },
        ...spec,
      },
    }),
  );
const workload = (build) => [deployment("web", { labels: { build } }), service("web", { app: "web" })].map(unplaced);
const CHART = {
  "charts/app/Chart.yaml": { apiVersion: "v2", name: "app", version: "1.0.0" },
  "charts/app/values.yaml": { build: "one" },
  "charts/app/templates/all.yaml": workload("v{{ .Values.build }}"),
};

/** A cluster of applications, each a kustomization in a namespace of its own. */
function fleet(size, manifests, applierOf = (name) => fluxKustomization(name, `./apps/${name}`)) {
  const names = Array.from({ length: size }, (_, index) => `team${index}`);
  return {
    "clusters/prod/sources.yaml": source("outside-charts", "https://git.example.com/others/charts"),
    "clusters/prod/apps.yaml": names.map(applierOf),
    ...Object.fromEntries(
      names.flatMap((name) => [
        [`apps/${name}/kustomization.yaml`, { namespace: name, resources: ["app.yaml"] }],
        [`apps/${name}/app.yaml`, manifests("one")],
      ]),
    ),
  };
}

async function counted(files, edits, options = {}) {
  let builds = 0;
  const onProgress = (what) => (builds += Number(what.startsWith("rendering ")));
  return { report: await lintEdit(files, edits, { cache: false, onProgress, ...options }), builds };
}

async function eitherWay(files, edits) {
  const [quick, thorough] = [await lintEdit(files, edits), await lintEdit(files, edits, { shortcuts: false })];
  expect(quick).toEqual(thorough);
  return quick;
}

describe
  .skipIf(lacks("helm", "kustomize"))
  .concurrent("with ten times the unrelated applications, a one-line change runs no more builds", () => {
    const remote = (build) => release("web", "outside-charts", { values: { build } });
    const fromOtherFolder = (build) =>
      JSON.parse(JSON.stringify(remote(build)).replace("./charts/app", "./stable/web"));
    const login = unplaced(object("v1", "Secret", "login", { stringData: { user: "shop" } }));
    const underArgo = (name) => argoApplication(name, { path: `apps/${name}` });

    test.each([
      ["manifests under Flux", workload, undefined, {}, 2],
      ["manifests under Argo CD", workload, underArgo, {}, 2],
      ["releases of a remote chart", fromOtherFolder, undefined, {}, 2],
      ["releases of a remote chart, beside Secrets", (build) => [fromOtherFolder(build), login], undefined, {}, 2],
      ["releases of a remote chart, offline", fromOtherFolder, undefined, { offline: true }, 2],
      [
        "releases of a chart in the repository",
        (build) => release("web", "flux-system", { values: { build } }),
        undefined,
        {},
        4,
      ],
    ])("%s", async (_, manifests, applierOf, options, expected) => {
      for (const size of [3, 30]) {
        const files = { ...CHART, ...fleet(size, manifests, applierOf) };
        const { builds, report } = await counted(files, { "apps/team1/app.yaml": manifests("two") }, options);
        expect([builds, report.summary.objectsChanged > 0]).toEqual([expected, true]);
      }
    });

    test("manifests beside Secrets, where the report shows a value that each of them has", async () => {
      const settings = (queue) => [unplaced(configMap("settings", { queue, greeting: "hello {{ name }}" })), login];
      const files = fleet(30, () => settings("orders-main"));
      const { builds, report } = await counted(files, { "apps/team1/app.yaml": settings("orders-next") });
      expect([builds, report.plan[0].fields[0].from]).toEqual([2, "orders-main"]);
    });
  });

describe
  .skipIf(lacks("helm", "kustomize"))
  .concurrent("a release in a build that does not change is still followed", () => {
    const local = (spec) => ({ ...CHART, ...fleet(2, () => release("web", "flux-system", spec)) });

    test("when its chart changes", async () => {
      const report = await eitherWay(local(), { "charts/app/values.yaml": { build: "two" } });
      expect(planIn(report)).toEqual(["prod changed Deployment team0/web", "prod changed Deployment team1/web"]);
    });

    test("when the ConfigMap that holds its values changes", async () => {
      const values = (build) => ({
        "clusters/prod/values.yaml": withMetadata(configMap("shared", { "values.yaml": `build: ${build}` }), {
          namespace: "team1",
        }),
      });
      const files = {
        ...local({ valuesFrom: [{ kind: "ConfigMap", name: "shared", optional: true }] }),
        ...values("one"),
      };
      expect(planIn(await eitherWay(files, values("two")))).toContain("prod changed Deployment team1/web");
    });

    test("when its source changes", async () => {
      const files = fleet(2, () => release("web", "outside-charts"));
      const report = await eitherWay(files, {
        "clusters/prod/sources.yaml": source("outside-charts", "https://git.example.com/new/charts"),
      });
      expect(report.coverage).toMatchObject([{ file: "clusters/prod/sources.yaml", status: "unseen" }]);
    });

    test.each([
      ["its own", "team1", ""],
      ["one that its chart puts together", "shop", '  namespace: {{ print "sh" "op" }}\n'],
    ])("when a rule asks for a kind that it gives, in a namespace that is %s", async (_, namespace, line) => {
      const pods = (build) => ({
        "clusters/prod/api.yaml": withMetadata(deployment("api", { labels: { build } }), { namespace }),
      });
      const template = `apiVersion: v1\nkind: Service\nmetadata:\n  name: api\n${line}spec:\n  selector: { app: api, build: one }\n  ports: [{ port: 80 }]\n`;
      const files = { ...local(), "charts/app/templates/api.yaml": template, ...pods("one") };
      expect((await eitherWay(files, pods("two"))).findings).toMatchObject([{ rule: "selector-loses-pods" }]);
    });

    test("and its objects are not deleted when that build breaks", async () => {
      const report = await eitherWay(local(), {
        "apps/team1/kustomization.yaml": { resources: ["app.yaml", "missing.yaml"] },
      });
      expect([report.findings.map(({ rule }) => rule), planIn(report)]).toEqual([["unreadable-manifest"], []]);
    });
  });
