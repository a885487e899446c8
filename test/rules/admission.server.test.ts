import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually, lacksControlPlane, startControlPlane } from "../support/control-plane.js";
import { createRepository } from "../support/repository.js";
import { POLICIES, seededNamespaces, seededWorkloads } from "../support/seeded-workloads.js";

describe.skipIf(lacksControlPlane())("against a real API server", () => {
  const namespaces = seededNamespaces(40);
  const pairs = namespaces.flatMap(([{ metadata }]) => seededWorkloads(50).map((place) => place(metadata.name)));
  let plane;
  const refusalOf = async (pod) => {
    const { status, body } = await plane.request(
      "POST",
      `/api/v1/namespaces/${pod.metadata.namespace}/pods?dryRun=All`,
      pod,
    );
    return status === 201 ? undefined : body.message;
  };

  beforeAll(async () => {
    plane = await startControlPlane({ controllers: true });
    await plane.apply([...POLICIES, ...namespaces.flat()]);
    const listed = async (resource) => (await plane.request("GET", `/api/v1/${resource}`)).body.items;
    await eventually(async () => (await listed("resourcequotas")).every(({ status }) => status.used));
    await eventually(async () => (await listed("serviceaccounts")).length >= namespaces.length + 4);
  });
  afterAll(() => plane?.stop());

  test("an error is given for just those workloads whose pods are refused", async () => {
    const repository = createRepository({ "README.md": "" });
    repository.git("switch", "--quiet", "--create", "change");
    repository.commit({ "workloads.yaml": pairs.map(({ workload }) => workload) });
    const { stdout } = await repository.cli(["--context", "test", "--format", "json"], {
      env: { KUBECONFIG: plane.kubeconfig },
    });
    const errors = new Map(
      JSON.parse(stdout)
        .findings.filter(({ severity }) => severity === "error")
        .map(({ object, message }) => [`${object.namespace}/${object.name}`, message]),
    );

    const verdicts = [];
    for (const { pod } of pairs) {
      const name = `${pod.metadata.namespace}/${pod.metadata.name}`;
      verdicts.push({ name, server: await refusalOf(pod), ours: errors.get(name) });
    }
    expect(verdicts.filter(({ server, ours }) => !server !== !ours)).toEqual([]);

    const refusedFor = (cause) => verdicts.filter(({ server = "admitted" }) => cause.test(server)).length;
    const causes = [
      /^admitted/,
      /PodSecurity/,
      /per (Container|Pod)/,
      /must specify/,
      /exceeded quota/,
      /ValidatingAdmissionPolicy/,
    ];
    console.info(causes.map((cause) => `${cause.source}: ${refusedFor(cause)}`).join(", "));
    expect(causes.filter((cause) => refusedFor(cause) === 0)).toEqual([]);
  });
});
