import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { temporaryFolder, toYaml, writeFiles } from "../support/files.js";
import { helmRelease, namespace, withMetadata } from "../support/shop.js";
import { collectionOf, read, refusalsIn, startCluster, storedDifferences, unmetBy } from "./cluster.js";
import { generate, judge, lintAndWatch, startUpstream } from "./comparison.js";
import { edited, KINDS, objectOf } from "./objects.js";

const BATCH = 50;
const HOOKS = ["pre-install", "pre-upgrade", "post-install,post-upgrade", "pre-delete", "test"];

function inputOf(random, index) {
  const { pick, chance, some } = random;
  const space = `n${index}`;
  const annotated = (object, annotations) =>
    withMetadata(object, { annotations: { ...object.metadata.annotations, ...annotations } });
  const make = (name) => {
    // A hook that runs pods would never end here.
    if (chance(0.1)) return annotated(objectOf(random, "ConfigMap", { name }), { "helm.sh/hook": pick(...HOOKS) });
    const object = objectOf(random, pick(...Object.keys(KINDS)), { name, ...(chance(0.3) && { namespace: space }) });
    return chance(0.15) ? annotated(object, { "helm.sh/resource-policy": "keep" }) : object;
  };
  const base = some(1, 3, (at) => ({ object: make(`old${at}`), isOn: chance(0.9) }));
  const added = some(0, 1, () => ({ object: edited(random, make("new"), 0.1), isOn: true }));
  const kept = base
    .filter(() => chance(0.85))
    .map(({ object, isOn }) => ({
      object: chance(0.5) ? edited(random, object, 0.1) : object,
      isOn: chance(0.15) ? !isOn : isOn,
    }));
  const marks = (release) => ({
    labels: { "app.kubernetes.io/managed-by": "Helm" },
    annotations: { "meta.helm.sh/release-name": release, "meta.helm.sh/release-namespace": space },
  });
  const existing = added
    .filter(() => chance(0.3))
    .map(({ object }) => withMetadata(object, { namespace: space, ...pick({}, {}, marks("web"), marks("other")) }));
  const settings = { serverSideApply: chance(0.6), disableTakeOwnership: chance(0.3), disableHooks: chance(0.1) };
  return { space, base: chance(0.1) ? undefined : base, head: [...kept, ...added], existing, settings };
}

const valuesOf = (templates) => Object.fromEntries(templates.map(({ object, isOn }) => [object.metadata.name, isOn]));

function filesOf(templates, { space, settings: { serverSideApply, ...shared } }, version) {
  const sourceRef = { kind: "GitRepository", name: "flux-system", namespace: "flux-system" };
  const release = helmRelease("web", {
    chart: { spec: { chart: `./${space}/chart`, sourceRef } },
    install: { serverSideApply, ...shared },
    upgrade: shared,
    values: valuesOf(templates),
  });
  const texts = templates.map(({ object }) => [
    `chart/templates/${object.metadata.name}.yaml`,
    `{{- if .Values.${object.metadata.name} }}\n${toYaml(object)}{{- end }}\n`,
  ]);
  return {
    "release.yaml": withMetadata(release, { namespace: space }),
    "chart/Chart.yaml": { apiVersion: "v2", name: "web", version },
    ...Object.fromEntries(texts),
  };
}

const run = (ask, root, side, { space, settings, [side]: templates }, isUpgrade) =>
  ask("release", {
    name: "web",
    namespace: space,
    chart: join(root, side, space, "chart"),
    values: valuesOf(templates),
    isUpgrade,
    ...settings,
  });

/** Installs base, and writes both sides. Gives the input as it was then used. */
async function prepare(ask, plane, root, input) {
  const { space } = input;
  const write = (side, version) =>
    writeFiles(join(root, side, space), {
      "namespace.yaml": namespace(space),
      ...(input[side] && filesOf(input[side], input, version)),
    });
  await plane.request("POST", "/api/v1/namespaces", namespace(space));
  write("base", "1.0.0");
  // What Helm cannot install was never in Git, so it becomes a new release.
  if (input.base && (await run(ask, root, "base", input, false)).refusal) {
    rmSync(join(root, "base", space), { recursive: true });
    const head = input.base.map(({ object, isOn }) => ({
      object: withMetadata(object, { namespace: undefined }),
      isOn,
    }));
    return prepare(ask, plane, root, { ...input, space: `${space}-new`, base: undefined, head, existing: [] });
  }
  for (const object of input.existing) await plane.request("POST", collectionOf(object), object);
  write("head", "1.1.0");
  return input;
}

async function compare(ask, plane, root, input, report) {
  const { space } = input;
  // A hook is no part of the release, so only its refusal is compared.
  const objects = [...(input.base ?? []), ...input.head]
    .map(({ object }) => withMetadata(object, { namespace: space }))
    .filter(({ metadata }) => !metadata.annotations?.["helm.sh/hook"]);
  const watched = new Map(objects.map((object) => [object.metadata.name, object]));
  const readAll = () => Promise.all([...watched.values()].map((object) => read(plane, object)));
  const before = await readAll();
  const { refusal } = await run(ask, root, "head", input, input.base !== undefined);
  const after = await readAll();

  const fates = [...watched.keys()].map((name, at) => {
    const [was, is] = [before[at], after[at]];
    const edits = was && is && storedDifferences(was, is);
    const isIt = (object) => object.name === name && object.namespace === space;
    return {
      name,
      edits,
      theirs: edits ? (edits.length > 0 ? "changed" : undefined) : is ? "created" : was && "deleted",
      ours: ["created", "changed", "deleted"].find((list) => report.plan.some((plan) => plan[list].some(isIt))),
    };
  });
  // The plan also lists an edit that the server makes nothing of, and an object that Git gains while the cluster has it.
  const isSame = ({ name, edits, theirs, ours }) =>
    theirs === ours || (edits && (ours === "changed" || (ours === "created" && name === "new")));
  const wrong = refusal ? [] : fates.filter((fate) => !isSame(fate));
  const flagged = refusalsIn(report).filter(({ location }) => location.file.startsWith(`${space}/`));
  const errors = [];
  for (const error of flagged) {
    const written = input.head.find(({ object }) => object.metadata.name === error.object?.name)?.object;
    errors.push(...unmetBy([error], written && (await read(plane, withMetadata(written, { namespace: space })))));
  }
  const agrees = refusal ? flagged.length > 0 : errors.length === 0 && wrong.length === 0;
  return {
    agrees,
    isRefused: Boolean(refusal),
    isFalseError: !refusal && errors.length > 0,
    refusal,
    errors,
    paths: wrong,
    input,
  };
}

test("what a Helm install or upgrade creates, changes, deletes and refuses", async () => {
  const ask = startUpstream();
  const plane = await startCluster(ask);
  const [inputs, outcomes] = [generate(inputOf), []];
  while (inputs.length > 0) {
    const [root, batch] = [temporaryFolder(), []];
    for (const input of inputs.splice(0, BATCH)) batch.push(await prepare(ask, plane, root, input));
    const { report } = await lintAndWatch(root, { kubeconfig: plane.kubeconfig });
    for (const input of batch) outcomes.push(await compare(ask, plane, root, input, report));
  }
  judge("release", outcomes);
});
