// Holds CEL, the schemas of CRDs and stored versions against the real server.
// LINT_MANIFESTS_TEST_CRDS names a folder of CRDs whose CEL rules to try, in place of our own.
import { loadAll } from "js-yaml";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { schemaInCrd } from "../../src/kube/schema/documents.js";
import { isTransition } from "../../src/kube/schema/schema.js";
import { evaluateRules } from "../../src/kube/schema/validations.js";
import { TRUE_EXPRESSIONS } from "../support/cel-examples.js";
import { eventually, lacksControlPlane, startControlPlane } from "../support/control-plane.js";
import { installCrds, smallCrd } from "../support/crds.js";
import { findingsOf } from "../support/lint-states.js";
import { generator, nodesWithRules } from "../support/random-objects.js";
import { PROJECT_ROOT } from "../support/repository.js";
import { RATCHETS, widget, WIDGET_SPECS, widgetCrd } from "../support/rule-crd.js";
import { snapshotOf } from "../support/snapshot.js";

const FOLDER = process.env.LINT_MANIFESTS_TEST_CRDS;
const TRIALS = 30;
const DRY_RUN = "?dryRun=All&fieldValidation=Strict";

const crdsIn = (folder) =>
  readdirSync(folder)
    .flatMap((file) => loadAll(readFileSync(join(folder, file), "utf8")))
    .filter((document) => document?.kind === "CustomResourceDefinition");

/** One version as a CRD of its own, so that no conversion webhook is needed. Its status is an ordinary field. */
function alone({ apiVersion, kind, spec }, { name, schema }, index) {
  const { status, ...properties } = schema.openAPIV3Schema.properties;
  const openAPIV3Schema = {
    ...schema.openAPIV3Schema,
    properties: { ...properties, ...(status && { state: status }) },
  };
  const group = `tried-${index}.example.com`;
  const versions = [{ name, served: true, storage: true, schema: { openAPIV3Schema } }];
  const metadata = { name: `${spec.names.plural}.${group}` };
  return { apiVersion, kind, metadata, spec: { group, scope: "Namespaced", names: spec.names, versions } };
}

const collectionOf = ({ spec }) =>
  `/apis/${spec.group}/${spec.versions[0].name}/namespaces/default/${spec.names.plural}`;
const byName = (objects) => Object.fromEntries(objects.map((o) => [`${o.metadata.name}.json`, JSON.stringify(o)]));

async function refusedByUs(crd, states) {
  const withCrd = (objects = []) => byName([crd, ...objects]);
  const findings = await findingsOf("schema", { ...states, base: withCrd(states.base), head: withCrd(states.head) });
  return new Set(findings.filter(({ severity }) => severity === "error").map(({ object }) => object.name));
}

describe.skipIf(lacksControlPlane())("custom resources", () => {
  let plane;
  beforeAll(async () => void (plane = await startControlPlane()));
  afterAll(() => plane?.stop());

  const create = (crd, object, query = DRY_RUN) => plane.request("POST", collectionOf(crd) + query, object);
  const update = (crd, { metadata }, object) =>
    plane.request("PUT", `${collectionOf(crd)}/${metadata.name}${DRY_RUN}`, { ...object, metadata });

  /** Tries the rules of one node. Notes each verdict in `seen`, and returns the objects with the server's answers. */
  async function tryRules(crd, type, focus, index, seen) {
    const { root } = schemaInCrd(crd, type);
    const labels = [...nodesWithRules(root)].flatMap(({ node }) => node.validations.map((r) => r.message ?? r.rule));
    const labelsIn = (messages) =>
      messages
        .flatMap(
          (message) => labels.filter((label) => message.includes(label)).sort((a, b) => b.length - a.length)[0] ?? [],
        )
        .sort();
    const next = generator(root, focus);
    const candidates = Array.from({ length: TRIALS * 10 }, (_, trial) => ({
      ...type,
      metadata: { name: `n${index}-${trial}` },
      ...next(),
    }));
    // Some rules break too seldom to leave to chance.
    const breaks = (rule) => (object) => evaluateRules(root, "plain", object).broken.some((one) => one.rule === rule);
    const sought = focus.node.validations
      .filter((rule) => !isTransition(rule))
      .flatMap((rule) => candidates.find(breaks(rule)) ?? []);
    const objects = [...new Set([...candidates.slice(0, TRIALS), ...sought])];

    const compare = (object, old, { body }) => {
      const causes = (body.details?.causes ?? []).map(({ message }) => message);
      if (causes.some((cause) => cause.includes("some validation rules were not checked"))) return;
      // Ratcheting hides plain rules on an update, so that is for the transition rules alone.
      const verdicts = (old ? ["transition"] : ["plain", "transition"]).map((set) =>
        evaluateRules(root, set, object, old),
      );
      const broken = verdicts.flatMap((verdict) => verdict.broken);
      const transitions = [...nodesWithRules(root)].flatMap(({ node }) => node.validations.filter(isTransition));
      const theirs = labelsIn(causes).filter(
        (label) => !old || transitions.some((r) => (r.message ?? r.rule) === label),
      );
      expect(verdicts.flatMap(({ skipped }) => skipped)).toEqual([]);
      expect(labelsIn(broken.map(({ message }) => message)), JSON.stringify({ object, old, causes })).toEqual(theirs);
      seen.comparisons++;
      for (const rule of focus.node.validations.filter((one) => isTransition(one) === Boolean(old))) {
        seen[broken.some((one) => one.rule === rule) ? "broken" : "held"].add(rule);
      }
    };

    const answers = await Promise.all(objects.map((object) => create(crd, object)));
    answers.forEach((answer, trial) => compare(objects[trial], undefined, answer));
    const valid = objects.filter((_, trial) => answers[trial].status === 201);
    for (const object of focus.node.validations.some(isTransition) ? valid.slice(0, 4) : []) {
      const stored = (await create(crd, object, "")).body;
      const updates = [object, ...objects.slice(0, TRIALS / 2)];
      await Promise.all(updates.map(async (one) => compare(one, object, await update(crd, stored, one))));
    }
    return objects.map((object, trial) => ({ object, isRefused: answers[trial].status !== 201 }));
  }

  test("every CEL rule evaluates, and agrees with the server", { timeout: 900_000 }, async () => {
    const versions = (FOLDER ? crdsIn(FOLDER) : [widgetCrd()]).flatMap((crd) => crd.spec.versions.map((v) => [crd, v]));
    const crds = versions
      .filter(([, version]) => JSON.stringify(version).includes("x-kubernetes-validations"))
      .map(([crd, version], index) => alone(crd, version, index));
    await installCrds(plane, crds);
    const [rules, seen] = [[], { held: new Set(), broken: new Set(), comparisons: 0 }];
    for (const crd of crds) {
      const type = { apiVersion: `${crd.spec.group}/${crd.spec.versions[0].name}`, kind: crd.spec.names.kind };
      const nodes = [...nodesWithRules(schemaInCrd(crd, type).root)];
      rules.push(...nodes.flatMap(({ node }) => node.validations));
      const tried = (await Promise.all(nodes.map((focus, index) => tryRules(crd, type, focus, index, seen)))).flat();
      const refused = await refusedByUs(crd, { head: tried.map(({ object }) => object) });
      expect(tried.filter(({ object, isRefused }) => isRefused !== refused.has(object.metadata.name))).toEqual([]);
    }
    const never = (outcome) => rules.filter((rule) => !seen[outcome].has(rule)).map(({ rule }) => rule);
    console.info(
      `${rules.length} rules, ${seen.comparisons} verdicts. Never broken: ${JSON.stringify(never("broken"))}`,
    );
    expect(rules.length).toBeGreaterThan(0);
    expect(never("held")).toEqual([]);
    if (!FOLDER) expect(never("broken")).toEqual([]);
  });

  test("the examples of CEL's extensions are true on the server", async () => {
    // A policy has the same libraries as a CRD, and no estimate of cost to pass. The server names the first to fail.
    const named = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "examples" } };
    const resourceRules = [
      { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["limitranges"] },
    ];
    const validations = [...TRUE_EXPRESSIONS, "'the end' == ''"].map((expression) => ({ expression }));
    await plane.apply([
      { ...named, kind: "ValidatingAdmissionPolicy", spec: { matchConstraints: { resourceRules }, validations } },
      {
        ...named,
        kind: "ValidatingAdmissionPolicyBinding",
        spec: { policyName: "examples", validationActions: ["Deny"] },
      },
    ]);
    const probe = () =>
      plane.request("POST", `/api/v1/namespaces/default/limitranges${DRY_RUN}`, { metadata: named.metadata });
    expect(await eventually(async () => (await probe()).body.message)).toContain("the end");
  });

  test("each feature of a schema gets the server's verdict, from Git and from OpenAPI alike", async () => {
    const crd = widgetCrd();
    await installCrds(plane, [crd]);
    const head = WIDGET_SPECS.map(([spec], index) => widget(spec, `w${index}`));
    const expected = head.filter((_, index) => WIDGET_SPECS[index][1]).map(({ metadata }) => metadata.name);
    const answers = await Promise.all(head.map((object) => create(crd, object)));
    expect(head.filter((_, index) => answers[index].status !== 201).map(({ metadata }) => metadata.name)).toEqual(
      expected,
    );
    await expect(plane.apply([widget({ ratio: null })])).rejects.toThrow("spec.ratio");
    await plane.apply([widget({ note: null, tier: null })]);
    await eventually(async () => (await plane.request("GET", "/openapi/v3/apis/example.com/v1")).status === 200);
    const findings = await findingsOf("schema", { head: byName(head), kubeconfig: plane.kubeconfig });
    expect(findings.map(({ object }) => object.name).sort()).toEqual(expected.sort());
  });

  test("ratcheting", async () => {
    const group = "ratchet.example.com";
    const [lax, strict] = [smallCrd(`${group}/v1`, "Widget"), widgetCrd(undefined, group)];
    await installCrds(plane, [lax]);
    const [base, head] = [0, 1].map((side) => RATCHETS.map((row, index) => widget(row[side], `w${index}`, group)));
    const stored = await Promise.all(base.map(async (object) => (await create(lax, object, "")).body));
    await plane.apply([strict]);
    await eventually(async () => (await create(strict, widget({ size: 0 }, "probe", group))).status === 422);
    const answers = await Promise.all(head.map((object, index) => update(strict, stored[index], object)));
    const expected = RATCHETS.map(([, , isTaken]) => isTaken);
    expect(answers.map(({ status }) => status === 200)).toEqual(expected);
    for (const live of [undefined, snapshotOf(stored)]) {
      const refused = await refusedByUs(strict, { base, head, live });
      // From Git alone, a missing field or a broken relation that base has too may be mended by a patch that was not seen.
      const needsWhole = (old) => "max-size" in old || ("size" in old && old.size === undefined);
      const isExcused = (index) => live === undefined && needsWhole(RATCHETS[index][0]);
      expect(head.map(({ metadata }) => !refused.has(metadata.name))).toEqual(
        expected.map((isTaken, index) => isTaken || isExcused(index)),
      );
    }
  });

  test("a stored version cannot be dropped until the page's command is run", async () => {
    const withVersions = (...names) => {
      const crd = smallCrd("stored.example.com/v1", "Gadget");
      crd.spec.versions = names.map((name, index) => ({ ...crd.spec.versions[0], name, storage: index === 0 }));
      return crd;
    };
    const [base, head] = [withVersions("v2", "v1"), withVersions("v2")];
    await installCrds(plane, [withVersions("v1")]);
    await plane.apply([base]);
    const findings = () =>
      findingsOf("crd-stored-version", { base: [base], head: [head], kubeconfig: plane.kubeconfig });
    const dryRun = () => plane.apply([head], undefined, "--dry-run=server");

    await expect(dryRun()).rejects.toThrow("storedVersions");
    const [{ severity }] = await findings();
    expect(severity).toBe("error");
    const page = readFileSync(join(PROJECT_ROOT, "rules/crd-stored-version/README.md"), "utf8");
    const [, command, patch] = /kubectl (patch .*) '(.*)'/.exec(
      page.replaceAll("widgets.example.com", base.metadata.name).replace('["v1"]', '["v2"]'),
    );
    await plane.kubectl([...command.split(" "), patch]);
    await dryRun();
    expect(await findings()).toEqual([]);
  });
});
