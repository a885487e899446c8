import { describe, expect, test } from "vitest";
import { applicationSet, chart, outlineOf } from "../support/applier-settings.js";
import { toYaml } from "../support/files.js";
import { lintEdit, renderAll, unreadIn } from "../support/outline.js";
import { lacks } from "../support/programs.js";
import { argoApplication, configMap } from "../support/samples.js";

const URL = "https://git.example.com/team/fleet.git";
const app = (source) => ({ "argo/app.yaml": argoApplication("web", { path: "app", ...source }) });
const build = (kustomization = {}) => ({
  "app/a.yaml": configMap("a"),
  "app/kustomization.yaml": { resources: ["a.yaml"], ...kustomization },
});
const findingsIn = ({ findings }) => findings.map(({ severity, location }) => `${severity} ${location.file}`);

test("a hydrator's dry source is the source", async () => {
  const sourceHydrator = {
    drySource: { repoURL: URL, path: "app", targetRevision: "HEAD" },
    syncSource: { targetBranch: "prod", path: "web" },
  };
  const hydrated = { "argo/app.yaml": argoApplication("web", undefined, { sourceHydrator }) };
  const files = { "app/a.yaml": configMap("a") };
  expect(outlineOf(await lintEdit({ ...files, ...app({}) }, hydrated))).toEqual([]);
  expect((await renderAll({ ...files, ...hydrated })).seen["ConfigMap a"].applier.tool).toBe("argocd");
});

test("a directory's file with an extension in capitals is not applied", async () => {
  const { seen } = await renderAll({ "app/a.yaml": configMap("a"), "app/b.YAML": configMap("b"), ...app({}) });
  expect(Object.keys(seen).filter((name) => name.startsWith("ConfigMap"))).toEqual(["ConfigMap a"]);
});

test("kustomize settings need a kustomization", async () => {
  const report = await lintEdit({ "app/a.yaml": configMap("a"), ...app({}) }, app({ kustomize: { namePrefix: "a-" } }));
  expect(findingsIn(report)).toEqual(["error argo/app.yaml"]);
});

test.each([
  [{ directories: [{ path: "app" }, { path: "ap" }] }, ["correct the path, or add what it names"]],
  [{ directories: [{ path: "app" }, { path: "./app/" }] }, ["write it as app"]],
  [{ directories: [{ path: "app" }, { path: "later/*" }, { path: "gone", exclude: true }] }, []],
])("a Git generator with %j", async (paths, remedies) => {
  const set = (spec) => ({
    "argo/set.yaml": applicationSet([{ git: { repoURL: URL, ...spec } }], app({})["argo/app.yaml"], {
      goTemplate: false,
    }),
  });
  const { findings } = await lintEdit(
    { "app/a.yaml": configMap("a"), ...set({ directories: [{ path: "app" }] }) },
    set(paths),
  );
  expect(findings).toMatchObject(remedies.map((remedy) => ({ severity: "warning", remedy })));
});

describe.skipIf(lacks("kustomize", "helm")).concurrent("Argo CD's Kustomize", () => {
  const pod = {
    ...configMap("p"),
    kind: "Pod",
    data: undefined,
    spec: { containers: [{ name: "a", image: "web:1" }] },
  };
  const mirrored = { ...build({ images: [{ name: "web", newName: "mirror/web", newTag: "5" }] }), "app/a.yaml": pod };

  test.each([
    ["web:2", "web:2"],
    ["web=other", "other:1"],
    ["web=*:2", "mirror/web:2"],
    ["web=host:5000/web:*", "host:5000/web:5"],
    ["mirror/web:9", "mirror/web:5"],
  ])("the image %s, over the kustomization's own, gives %s", async (written, image) => {
    const { seen } = await renderAll({ ...mirrored, ...app({ kustomize: { images: [written] } }) });
    expect(seen["Pod p"].object.spec.containers[0].image).toBe(image);
  });

  test("expands the build environment in images and labels, and in annotations on request", async () => {
    const kustomize = {
      images: ["web:$ARGOCD_APP_NAME-$ARGOCD_APP_REVISION"],
      commonLabels: { app: "$ARGOCD_APP_NAME", other: "$OTHER" },
      commonAnnotations: { app: "$ARGOCD_APP_NAME" },
    };
    const podWith = async (more) =>
      (await renderAll({ ...build(), "app/a.yaml": pod, ...app({ kustomize: { ...kustomize, ...more } }) })).seen[
        "Pod p"
      ].object;
    expect(await podWith({})).toMatchObject({
      metadata: { labels: { app: "web", other: "${OTHER}" }, annotations: { app: "$ARGOCD_APP_NAME" } },
      spec: { containers: [{ image: "web:web-${ARGOCD_APP_REVISION}" }] },
    });
    expect((await podWith({ commonAnnotationsEnvsubst: true })).metadata.annotations).toEqual({ app: "web" });
  });

  const team = { team: "a" };
  test.each([
    [{ commonAnnotations: team }, { commonAnnotations: team }, true],
    [{ commonAnnotations: team }, { commonAnnotations: team, forceCommonAnnotations: true }, false],
    [{ commonLabels: team }, { commonLabels: team }, true],
    [{}, { images: ["host:5000/web"] }, true],
    [{ labels: [{ pairs: team }] }, { commonLabels: team, labelWithoutSelector: true }, true],
    [{ labels: [{ pairs: team, includeTemplates: true }] }, { commonLabels: team, labelWithoutSelector: true }, false],
  ])("over %j, %j is refused: %s", async (own, kustomize, isRefused) => {
    const report = await lintEdit({ ...build(own), ...app({}) }, app({ kustomize }));
    expect(findingsIn(report)).toEqual(isRefused ? ["error argo/app.yaml"] : []);
  });

  const settings = (data) => ({ "argo/cm.yaml": configMap("argocd-cm", data, "argocd") });
  const lifted = settings({ "kustomize.buildOptions": "--load-restrictor LoadRestrictionsNone" });
  const reaching = { ...build({ resources: ["a.yaml", "../shared/b.yaml"] }), "shared/b.yaml": configMap("b") };
  test.each([
    ["argocd-cm lacks the option", settings({}), reaching, ["error app/kustomization.yaml"]],
    ["argocd-cm has it", lifted, reaching, []],
    ["argocd-cm loses it", { ...lifted, ...reaching }, settings({}), ["error argo/cm.yaml"]],
    ["Git does not show argocd-cm", {}, reaching, ["warning app/kustomization.yaml"]],
    [
      "a chart's values have it",
      { "argo/values.yaml": { options: "--load-restrictor LoadRestrictionsNone" } },
      reaching,
      [],
    ],
    [
      "it is a base",
      settings({}),
      { ...reaching, ...build({ resources: ["../shared"] }), "shared/kustomization.yaml": { resources: ["b.yaml"] } },
      [],
    ],
  ])("a file outside the directory, where %s", async (_, base, head, findings) => {
    expect(findingsIn(await lintEdit({ ...build(), ...app({}), ...base }, head))).toEqual(findings);
  });

  test("helmCharts needs --enable-helm", async () => {
    const inflating = build({ helmGlobals: { chartHome: ".." }, helmCharts: [{ name: "chart" }] });
    const { findings } = await lintEdit({ ...build(), ...chart, ...app({}), ...settings({}) }, inflating);
    expect(findings).toMatchObject([{ severity: "error", remedy: expect.stringContaining("--enable-helm") }]);
  });
});

describe.skipIf(lacks("kustomize", "helm")).concurrent("an Argo CD plugin", () => {
  const defined = (command) => ({
    "argo/plugins.yaml": configMap("plugins", {
      "plugin.yaml": toYaml({
        apiVersion: "argoproj.io/v1alpha1",
        kind: "ConfigManagementPlugin",
        metadata: { name: "wrapper" },
        spec: { generate: { command: ["sh", "-c"], args: [command] } },
      }),
    }),
  });
  const plugin = { name: "wrapper" };

  test("is read from the values of Argo CD's chart, and an edit there to another command is not seen whole", async () => {
    const values = (command) => ({
      "argo/values.yaml": { configs: { cmp: { plugins: { wrapper: { generate: { command } } } } } },
    });
    const files = { ...build(), ...values(["kustomize", "build"]), ...app({ plugin }) };
    expect((await renderAll(files)).seen["ConfigMap a"].applier.tool).toBe("argocd");
    expect(outlineOf(await lintEdit(files, values(["./render.sh"])))).toEqual(["unseen argo/values.yaml"]);
  });

  test.each([
    ["kustomize build --enable-helm .", "app", "a"],
    [
      "helm template $ARGOCD_APP_NAME -n ${ARGOCD_APP_NAMESPACE} . |\n argocd-vault-plugin generate -\n",
      "chart",
      "out",
    ],
  ])("that runs %j is rendered", async (command, path, name) => {
    const { seen } = await renderAll({ ...build(), ...chart, ...defined(command), ...app({ path, plugin }) });
    expect(seen[`ConfigMap ${name}`].applier.tool).toBe("argocd");
  });

  test.each(["kustomize build . | envsubst", "./prepare.sh\nkustomize build ."])(
    "that runs %j is unknown",
    async (command) => {
      const { report } = await renderAll({ ...build(), ...defined(command), ...app({ plugin }) });
      expect(unreadIn(report)).toContain("plugins are never run");
    },
  );
});

describe.skipIf(lacks("helm")).each(["Application", "ApplicationSet"])(
  "a root chart that applies itself by an %s",
  (kind) => {
    const applier = (name, path, namespace) => {
      const destination = { server: "https://kubernetes.default.svc", namespace };
      const application = argoApplication(name, { path }, { destination });
      const { spec } = application;
      const set = applicationSet([{ list: { elements: [{}] } }], { spec }, { template: { metadata: { name }, spec } });
      return {
        ...(kind === "Application" ? application : set),
        metadata: { name, namespace: "{{ .Release.Namespace }}" },
      };
    };
    const appliers = [applier("root", "root", "argocd"), applier("web", "app", "shop")];
    const files = {
      "root/Chart.yaml": { apiVersion: "v2", name: "root", version: "1.0.0" },
      "root/templates/apps.yaml": appliers,
      "app/a.yaml": configMap("a"),
    };

    test("is followed only in the namespace that it gives itself", async () => {
      const { seen } = await renderAll(files);
      expect(["ConfigMap a", `${kind} web`].map((name) => seen[name].applier.owner.metadata.namespace)).toEqual([
        "argocd",
        "argocd",
      ]);
      expect(findingsIn(await lintEdit(files, { "app/b.yaml": configMap("b") }))).toEqual([]);
    });

    test("still shows a real rival", async () => {
      const rival = { "root/templates/apps.yaml": [...appliers, applier("second", "app", "shop")] };
      const { findings } = await lintEdit(files, rival);
      expect(findings.map(({ rule, object }) => `${rule} ${object.name}`)).toEqual(["field-ownership a"]);
    });
  },
);
