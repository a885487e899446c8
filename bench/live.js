import pLimit from "p-limit";
import { parseAllDocuments } from "yaml";
import { importTestSupport } from "../scripts/test-support.js";
import { service } from "./fleet.js";
import { measure } from "./measure.js";

/** Creates the objects of the fleet's services numbered `from` up to `to`. */
async function fill(plane, from, to) {
  const limit = pLimit(8);
  const create = async (path, object) => {
    const { status, body } = await plane.request("POST", path, object);
    if (status !== 201 && status !== 409) throw new Error(`${path}: ${body.message}`);
  };
  const template = JSON.stringify(parseAllDocuments(service("NAME", "SPACE")).map((document) => document.toJS()));
  const createService = async (index) => {
    const namespace = `team-${Math.floor(index / 50)}`;
    if (index % 50 < 8) await create("/api/v1/namespaces", { metadata: { name: namespace } });
    for (const object of JSON.parse(template.replaceAll("NAME", `service-${index}`).replaceAll("SPACE", namespace))) {
      if (object.kind === "Service") object.spec.clusterIP = "None";
      const group = object.apiVersion === "v1" ? "api" : "apis";
      await create(`/${group}/${object.apiVersion}/namespaces/${namespace}/${object.kind.toLowerCase()}s`, object);
    }
  };
  await Promise.all(Array.from({ length: to - from }, (_, offset) => limit(createService, from + offset)));
}

/** Times one-file changes against a real API server, first nearly empty and then full, and counts their requests. */
export async function measureLive(lintIn, rounds) {
  const { startControlPlane, installCrds, smallCrd } = await importTestSupport();
  const plane = await startControlPlane();
  try {
    await installCrds(plane, [
      smallCrd("cluster.x-k8s.io/v1beta2", "MachinePool"),
      smallCrd("infrastructure.cluster.x-k8s.io/v1beta2", "AWSManagedMachinePool"),
    ]);
    await plane.kubectl(["create", "serviceaccount", "reader"]);
    await plane.kubectl(["create", "clusterrole", "reader", "--verb=get,list", "--resource=*.*"]);
    await plane.kubectl([
      "create",
      "clusterrolebinding",
      "reader",
      "--clusterrole=reader",
      "--serviceaccount=default:reader",
    ]);
    const kubeconfig = plane.kubeconfigFor({ token: (await plane.kubectl(["create", "token", "reader"])).trim() });
    const results = {};
    for (const [from, to] of [
      [0, 50],
      [50, 6667],
    ]) {
      await fill(plane, from, to);
      for (const [what, branch, status] of [
        ["a pool", "pool", 1],
        ["a Deployment", "release", 0],
      ]) {
        const before = plane.auditEvents().length;
        const { job } = measure(
          { job: lintIn(["--head", branch, "--no-cache", "--kubeconfig", kubeconfig], status) },
          rounds,
        );
        results[`${what} changes, ${to * 3} objects live`] = {
          ...job,
          requests: (plane.auditEvents().length - before) / rounds,
        };
      }
    }
    return results;
  } finally {
    await plane.stop();
  }
}
