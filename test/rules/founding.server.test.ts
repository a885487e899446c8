// No Cluster API or Karpenter controller runs here, so the test makes their writes.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually, lacksControlPlane, startControlPlane } from "../support/control-plane.js";
import { installCrds, smallCrd } from "../support/crds.js";
import {
  capacityBuffer,
  family,
  machineDeployment,
  machinePool,
  node,
  nodePool,
  ownedBy,
  patched,
  podTemplate,
  providerPool,
  resource,
} from "../support/fleet.js";
import { leastPrivilege } from "../support/least-privilege.js";
import { createRepository } from "../support/repository.js";

const OLD = { set: "node" };
const NEW = { set: "node", tier: "general" };
const autoscaled = machinePool(0, { "cluster.x-k8s.io/replicas-managed-by": "external-autoscaler" });
const eksPool = (minSize) => providerPool("AWSManagedMachinePool", { scaling: { minSize, maxSize: 5 } });
const controlPlane = (spec = {}) =>
  resource("controlplane.cluster.x-k8s.io/v1beta2", "AWSManagedControlPlane", "prod", { region: "eu-west-1", ...spec });

describe.skipIf(lacksControlPlane())("the four founding failures, through --context", () => {
  let plane;
  let account;

  function pathOf({ apiVersion, kind, metadata: { namespace, name } }) {
    const root = apiVersion === "v1" ? "/api" : "/apis";
    return `${root}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ""}/${kind.toLowerCase()}s/${name}`;
  }

  async function apply(object, manager = "kustomize-controller", subresource = "") {
    const path = `${pathOf(object)}${subresource}?fieldManager=${manager}&force=true`;
    const { status, body } = await plane.request("PATCH", path, object, "application/apply-patch+yaml");
    expect(status, body.message).toBeLessThan(300);
    return body;
  }

  const writeStatus = ({ apiVersion, kind, metadata }, manager, status) =>
    apply({ apiVersion, kind, metadata, status }, manager, "/status");

  /** Commits `base` on main and `head` on a branch, and lints the branch. */
  async function lint(rule, base, head) {
    const repository = createRepository({ "fleet.yaml": base });
    repository.git("switch", "--quiet", "--create", "change");
    repository.commit({ "fleet.yaml": head });
    const { status, stdout, stderr } = await repository.cli(["--context", "test", "--format", "json"], {
      env: { KUBECONFIG: account.kubeconfig },
    });
    expect(stderr).toBe("");
    const { findings, skipped } = JSON.parse(stdout);
    expect(skipped.filter((entry) => entry.rule === rule)).toEqual([]);
    return { status, findings: findings.filter((finding) => finding.rule === rule) };
  }

  const QUIET = { status: 0, findings: [] };
  const flagged = (severity, words) => ({
    status: severity === "error" ? 1 : 0,
    findings: [{ severity, message: expect.stringContaining(words) }],
  });

  beforeAll(async () => {
    plane = await startControlPlane();
    const examples = [
      autoscaled,
      eksPool(0),
      ...family(machineDeployment(), OLD),
      controlPlane(),
      capacityBuffer(),
      nodePool(),
    ];
    await installCrds(
      plane,
      examples.map(({ apiVersion, kind, metadata }) =>
        smallCrd(apiVersion, kind, { scope: metadata.namespace ? "Namespaced" : "Cluster" }),
      ),
    );
    await apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "fleet" } });
    await eventually(async () => (await plane.request("GET", "/apis/karpenter.sh/v1/nodepools")).status === 200);
    account = await leastPrivilege(plane);
  });

  afterAll(() => plane?.stop());

  test.concurrent("minSize over the autoscaler's replicas", async () => {
    await Promise.all([apply(autoscaled), apply(eksPool(0))]);
    const raise = () => lint("pool-size-bounds", [autoscaled, eksPool(0)], [autoscaled, eksPool(2)]);
    expect(await raise()).toMatchObject(flagged("error", "desired size is 0"));

    await plane.request("PATCH", pathOf(autoscaled), { spec: { replicas: 3 } }, "application/merge-patch+json");
    expect(await raise()).toEqual(QUIET);
  });

  test.concurrent("a selector that strands Machines, and the migration that does not", async () => {
    const [deployment, set, ...machines] = family(machineDeployment(), OLD, OLD);
    const liveSet = await apply(ownedBy(set, await apply(deployment)), "capi-machinedeployment");
    const label = (machine, labels) =>
      apply(
        patched(ownedBy(machine, liveSet), { "metadata.labels": { ...machine.metadata.labels, ...labels } }),
        "capi-machineset",
      );
    await Promise.all(machines.map((machine) => label(machine, OLD)));
    const [stepOne, stepTwo] = [machineDeployment(OLD, NEW), machineDeployment(NEW)];
    expect(await lint("selector-orphans", deployment, stepTwo)).toMatchObject(
      flagged("error", "a and b of MachineSet nodes-1"),
    );
    expect(await lint("selector-orphans", deployment, stepOne)).toEqual(QUIET);

    await apply(stepOne);
    await Promise.all(machines.map((machine) => label(machine, NEW)));
    expect(await lint("selector-orphans", stepOne, stepTwo)).toEqual(QUIET);
  });

  test.concurrent("two managers on one list of conditions", async () => {
    const status = { conditions: [{ type: "ClusterSecurityGroupsReady", status: "True" }] };
    const change = () => lint("condition-ownership", controlPlane(), controlPlane({ sshKeyName: "ops" }));
    await apply(controlPlane());
    await writeStatus(controlPlane(), "aws-controller", status);
    expect(await change()).toEqual(QUIET);

    await writeStatus(controlPlane(), "eks-manager", status);
    expect(await change()).toMatchObject(flagged("warning", "aws-controller and eks-manager"));
  });

  test.concurrent("the last CapacityBuffer deleted, before and after it is drained", async () => {
    const rest = [podTemplate(), nodePool()];
    const report = (replicas, status, reason) =>
      writeStatus(capacityBuffer(), "karpenter", { replicas, conditions: [{ type: "Provisioning", status, reason }] });
    await Promise.all([capacityBuffer(), node("idle"), ...rest].map((object) => apply(object)));
    await report(3, "True", "FitsExistingCapacity");
    expect(await lint("buffer-strands-nodes", [capacityBuffer(), ...rest], rest)).toMatchObject(
      flagged("error", "NodePool general will not scale down (idle may be held)"),
    );

    const drained = capacityBuffer({ replicas: 0 });
    await apply(drained);
    await report(0, "False", "BufferEmpty");
    expect(await lint("buffer-strands-nodes", [drained, ...rest], rest)).toEqual(QUIET);
  });

  test("the account only read, and was refused nothing", () => {
    const events = plane.auditEvents().filter(({ user }) => user.username === account.username);
    expect(new Set(events.map(({ verb }) => verb))).toEqual(new Set(["get", "list"]));
    expect(
      events.filter(({ responseStatus }) => responseStatus.code === 403).map(({ requestURI }) => requestURI),
    ).toEqual([]);
  });
});
