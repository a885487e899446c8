import { expect, test } from "vitest";
import { demandAll } from "../../src/base/pending.js";
import { lintStates } from "../support/lint-states.js";
import { standIn } from "../support/stand-in.js";
import { ask, configMap, faultyCluster, mapRef, namesIn } from "./support.js";

const listMaps = (live) => live.list("ConfigMap", "default");
const onMaps = (answer) => (request) => (request.path.includes("/configmaps") ? answer(request) : undefined);
const mapRequests = ({ requests }) => requests.filter(({ path }) => path.includes("/configmaps"));
const inTurn = (...answers) => onMaps(() => answers.shift());
const page = (name, token = undefined) => ({
  body: { metadata: { continue: token }, items: [{ metadata: configMap(name).metadata }] },
});
const runError = (message) => ({ name: "RunError", message: expect.stringMatching(message) });
const AT_ONCE = { "retry-after": "0" };

test("follows pages, and gives each item its type", async () => {
  const cluster = await faultyCluster(inTurn(page("a", "next+/="), page("b")));
  expect((await ask(cluster.options, listMaps)).items).toMatchObject([{ kind: "ConfigMap" }, { apiVersion: "v1" }]);
  expect(mapRequests(cluster).map(({ query }) => query.get("continue"))).toEqual([null, "next+/="]);
});

test("lists afresh once the continue token has expired", async () => {
  const cluster = await faultyCluster(inTurn(page("deleted", "next"), { status: 410 }, page("b")));
  expect(namesIn(await ask(cluster.options, listMaps))).toEqual(["b"]);
});

test("retries 429, 5xx and a dropped connection", async () => {
  const dated = { "retry-after": new Date(0).toUTCString() };
  const cluster = await faultyCluster(
    inTurn("drop", { status: 429, headers: AT_ONCE }, { status: 503, headers: dated }, page("a")),
  );
  expect(namesIn(await ask(cluster.options, listMaps))).toEqual(["a"]);
});

test.each([
  ["keeps failing", { status: 500, headers: AT_ONCE, body: { message: "etcd\nis down" } }, 5, /500 .*etcd is down/],
  ["asks for too long a wait", { status: 429, headers: { "retry-after": "3600" } }, 1, /429 .*try again/],
  ["answers with a web page", { body: "<html>" }, 1, /not as an API server would/],
  ["repeats a continue token", page("a", "same"), 2, /not as an API server would/],
  ["stops taking the credentials", { status: 401 }, 2, /refused the credentials/],
])("gives up on a server that %s", async (_, answer, attempts, message) => {
  const cluster = await faultyCluster(onMaps(() => answer));
  await expect(ask(cluster.options, listMaps)).rejects.toMatchObject(runError(message));
  expect(mapRequests(cluster)).toHaveLength(attempts);
});

test("gives up on a server that does not answer", async () => {
  const { options } = await faultyCluster(() => "hang");
  await expect(ask({ ...options, requestTimeout: 0.2 })).rejects.toMatchObject(runError(/did not answer in 0.2 s/));
});

test("fails on a cluster that is down or refuses us, though nothing has changed", async () => {
  const { options, stop } = await faultyCluster(() => ({ status: 401 }));
  await expect(lintStates(options)).rejects.toMatchObject(runError(/401/));
  stop();
  await expect(lintStates(options)).rejects.toMatchObject(runError(/cannot be reached/));
});

test("follows no redirect", async () => {
  const elsewhere = await standIn(() => ({}));
  const { options } = await faultyCluster(() => ({ status: 302, headers: { location: `${elsewhere.url}/apis` } }));
  await expect(ask(options)).rejects.toMatchObject(runError(/redirect/));
  expect(elsewhere.requests).toEqual([]);
});

test("takes a group that fails discovery as unknown, and reads the rest", async () => {
  const { options } = await faultyCluster(({ path }) =>
    path.includes("metrics") ? { status: 503, headers: AT_ONCE } : undefined,
  );
  const answers = await ask(options, (live) => [
    live.servedVersions("PodMetrics.metrics.k8s.io").status,
    listMaps(live),
    live.gaps(),
  ]);
  expect(answers).toEqual(["unknown", { items: [] }, [expect.stringContaining("metrics.k8s.io did not answer")]]);
});

test("sends nothing for a Secret, or for a name that no object can have", async () => {
  const cluster = await faultyCluster();
  const refs = [
    { ...mapRef("a"), kind: "Secret" },
    mapRef("${NAME}"),
    mapRef("../secrets"),
    mapRef(".."),
    mapRef("a", "b/secrets"),
    mapRef(""),
  ];
  const statuses = await ask(cluster.options, (live) => refs.map((ref) => live.get(ref).status));
  expect(statuses).toEqual(["unknown", "unknown", "absent", "absent", "absent", "absent"]);
  expect(cluster.requests.map(({ path }) => path)).toEqual(["/apis", "/api/v1"]);
});

const refs = (names, namespaces) =>
  Array.from({ length: names }, (_, index) => mapRef(`map-${index}`, `space-${index % namespaces}`));
const together = (wanted) => (live) => demandAll(wanted, (ref) => live.get(ref));
const oneByOne = (wanted) => (live) => wanted.map((ref) => live.get(ref));
const refuse = (pattern) => onMaps(({ path }) => (pattern.test(path) ? { status: 403 } : undefined));

test.each([
  ["a few names", together(refs(3, 1)), undefined, 3],
  ["many names", together(refs(500, 1)), undefined, 1],
  ["many names in two namespaces", together(refs(500, 2)), undefined, 2],
  ["many namespaces", together(refs(500, 50)), undefined, 1],
  ["many names, each asked for after the last", oneByOne(refs(500, 1)), undefined, 5],
  ["many namespaces, each asked for after the last", oneByOne(refs(500, 50)), undefined, 5],
  ["many namespaces, with no cluster-wide role", together(refs(500, 10)), refuse(/v1\/configmaps/), 11],
  ["many names, with no role", together(refs(500, 1)), refuse(/./), 2],
  ["one name, with a role that only lists", together(refs(1, 1)), refuse(/map-/), 2],
])("needs few requests for %s", async (_, step, fault, requests) => {
  const cluster = await faultyCluster(fault);
  await ask(cluster.options, step);
  expect(mapRequests(cluster)).toHaveLength(requests);
});
