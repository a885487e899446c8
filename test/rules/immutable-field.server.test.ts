import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { builtInRules } from "../../rules/index.js";
import { withValue } from "../../src/base/with-value.js";
import { eventually, lacksControlPlane, startControlPlane } from "../support/control-plane.js";
import { installCrds } from "../support/crds.js";
import { findingsOf } from "../support/lint-states.js";
import { editsOf } from "./immutable/edits.js";
import { GADGET_CRD } from "./immutable/other-samples.js";
import { samplesFor } from "./immutable/samples.js";
import { groupPath, isValidAlone, read, refusalsOf, refusalToReplace, store } from "./immutable/server.js";

const RULE = "immutable-field";
// The server would otherwise drop these fields of a pod, which are in its schema but off by default.
const FEATURES = "ContainerRestartRules=true,EnvFiles=true,HostnameOverride=true";
const MODES = ["server-side", "client-side"];

/** Every edit of every sample, with the server's verdict under one apply mode. */
async function askServer(plane, mode, n) {
  const namespace = `mode-${n}`;
  await plane.request("POST", "/api/v1/namespaces", { metadata: { name: namespace } });
  for (const name of ["default", "runner", "runnerx", "added"]) {
    await plane.request("POST", `/api/v1/namespaces/${namespace}/serviceaccounts`, { metadata: { name } });
  }
  const samples = samplesFor(n);
  await store(plane, mode, samples);
  const crd = samples.find(({ object }) => object.kind === "CustomResourceDefinition").object;
  await eventually(async () => (await read(plane, crd)).status.conditions.some(({ type }) => type === "Established"));

  const documents = new Map();
  const edits = [];
  for (const sample of samples) {
    const { title, object: base } = sample;
    const path = `/openapi/v3/${groupPath(base)}`;
    const published = async () => (await plane.request("GET", path)).body.components;
    if (!documents.has(path)) documents.set(path, { components: await eventually(published) });
    const live = await read(plane, base);
    edits.push(...editsOf(sample, live, documents.get(path)).map((edit) => ({ ...edit, title, mode, base, live })));
  }
  const refusals = await refusalsOf(
    plane,
    mode,
    edits.map(({ head }) => head),
  );
  return edits.map((edit, index) => ({ ...edit, refusal: refusals[index] }));
}

/** Leaves out the edits whose result the server would not take as a new object either: those are not about the old one. */
async function withoutInvalid(plane, edits) {
  const asked = new Map();
  const isValid = ({ title, name, head }) => {
    if (!asked.has(title + name)) asked.set(title + name, isValidAlone(plane, head));
    return asked.get(title + name);
  };
  const kept = await Promise.all(edits.map((edit) => edit.refusal === undefined || isValid(edit)));
  return edits.filter((_, index) => kept[index]);
}

/** The edits on which the rule and the server disagree. One run judges them all, each under a name of its own. */
async function disagreements(edits, { withLive = true, isNewToGit = false } = {}) {
  const classes = (side) => [...new Set(edits.map((edit) => edit[side]))].filter(({ kind }) => kind === "StorageClass");
  const file = (side, others) =>
    [...edits.map((edit, index) => withValue(edit[side], "metadata.name", `edit-${index}`)), ...others, GADGET_CRD]
      .map((object) => JSON.stringify(object))
      .join("\n");
  const config = {
    version: 1,
    rules: Object.fromEntries(builtInRules.filter(({ id }) => id !== RULE).map(({ id }) => [id, "off"])),
  };
  const findings = await findingsOf(RULE, {
    base: isNewToGit ? [] : { "edits.json": file("base", classes("base")) },
    head: { "edits.json": file("head", classes("base")), ".lint-manifests.yaml": config },
    live: withLive ? file("live", classes("live")) : undefined,
  });
  const errors = new Map(
    findings.filter(({ severity }) => severity === "error").map((one) => [one.object.name, one.message]),
  );
  return edits.flatMap(({ mode, title, name, refusal }, index) => {
    const error = errors.get(`edit-${index}`);
    if (Boolean(error) === Boolean(refusal)) return [];
    return `${error ? "false error" : "missed"}: ${title}, ${mode}, ${name}: ${(error ?? refusal).slice(0, 300)}`;
  });
}

describe.skipIf(lacksControlPlane())("immutable-field against a real API server", () => {
  let plane, samples, edits, refused;

  beforeAll(async () => {
    const apiServerFlags = ["--service-cluster-ip-range=10.96.0.0/16,fd00::/112", `--feature-gates=${FEATURES}`];
    plane = await startControlPlane({ apiServerFlags });
    await installCrds(plane, [GADGET_CRD]);
    const asked = (await Promise.all(MODES.map((mode, n) => askServer(plane, mode, n)))).flat();
    edits = await withoutInvalid(plane, asked);
    samples = [...new Map(edits.map(({ title, mode, base, live }) => [base, { title, mode, base, live }])).values()];
    refused = edits.filter(({ refusal }) => refusal);
    console.info(
      `${asked.length} edits, ${asked.length - edits.length} invalid in themselves, ${refused.length} refused`,
    );
  }, 400_000);
  afterAll(() => plane?.stop());

  test("gives the server's verdict on every edit, with live state", async () => {
    expect(refused.length).toBeGreaterThan(500);
    expect(edits.length - refused.length).toBeGreaterThan(500);
    expect(await disagreements(edits)).toEqual([]);
  });

  test("gives it on 97% of edits from Git alone", async () => {
    const wrong = await disagreements(edits, { withLive: false });
    const falseErrors = wrong.filter((line) => line.startsWith("false error")).length;
    console.info(`from Git alone, ${wrong.length} of ${edits.length} verdicts differ, ${falseErrors} as false errors`);
    expect(wrong.length / edits.length, wrong.join("\n")).toBeLessThan(0.03);
  });

  test("finds nothing in a stored sample that is new to Git", async () => {
    const adopted = samples.map((sample) => ({ ...sample, name: "adopted", head: sample.base }));
    expect(await disagreements(adopted, { isNewToGit: true })).toEqual([]);
  });

  test("gives the server's verdict on replacing each sample", async () => {
    const replaced = await Promise.all(
      samples.map(async (sample) => {
        const option = ["metadata", "annotations", "argocd.argoproj.io/sync-options"];
        const head = withValue(sample.base, option, "Replace=true");
        return {
          ...sample,
          name: "replaced",
          head,
          refusal: await refusalToReplace(plane, head, await read(plane, head)),
        };
      }),
    );
    expect(replaced.some(({ refusal }) => refusal)).toBe(true);
    expect(await disagreements(replaced)).toEqual([]);
  });
});
