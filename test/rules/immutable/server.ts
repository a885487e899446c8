// Stores samples on a real API server, and asks it by dry run what it makes of their edits.
import { join } from "node:path";
import { withValue } from "../../../src/base/with-value.js";
import { groupOf, kindOf } from "../../../src/kube/object.js";
import { isClusterScoped } from "../../../src/kube/scope.js";
import { temporaryFolder, writeFiles } from "../../support/files.js";
import { run } from "../../support/repository.js";

const MERGE_PATCH = "application/merge-patch+json";
const CLIENT_SIDE = ["apply", "--validate=false", "--openapi-patch=false"];

export const groupPath = ({ apiVersion }) => `${groupOf(apiVersion) ? "apis" : "api"}/${apiVersion}`;

function collectionOf(object) {
  const plural = `${object.kind.toLowerCase().replace(/ss$/, "sse").replace(/y$/, "ie")}s`;
  const scope = isClusterScoped(kindOf(object)) ? "" : `/namespaces/${object.metadata.namespace}`;
  return `/${groupPath(object)}${scope}/${plural}`;
}

const urlOf = (object) => `${collectionOf(object)}/${object.metadata.name}`;

async function succeeded(request) {
  const { status, body } = await request;
  if (status >= 300) throw new Error(body.message);
  return body;
}

const serverSide = (plane, object, query = "") =>
  plane.request(
    "PATCH",
    `${urlOf(object)}?fieldManager=kustomize-controller&force=true${query}`,
    object,
    "application/apply-patch+yaml",
  );

/** Creates each sample, then makes the writes that controllers would. */
export async function store(plane, mode, samples) {
  if (mode === "client-side")
    await plane.kubectl(
      [...CLIENT_SIDE, "--filename=-"],
      samples.map(({ object }) => object),
    );
  else await Promise.all(samples.map(({ object }) => succeeded(serverSide(plane, object))));
  for (const { object, later, status } of samples) {
    const patch = (suffix, body) =>
      succeeded(plane.request("PATCH", `${urlOf(object)}${suffix}?fieldManager=controller`, body, MERGE_PATCH));
    if (later) await patch("", later);
    if (status) await patch("/status", { status });
  }
}

export const read = (plane, object) => succeeded(plane.request("GET", urlOf(object)));

/** kubectl itself works out each patch. It prints the patch of a refused edit, and so the edit's number. */
async function clientSideRefusals(plane, heads) {
  const numbered = heads.map((head, index) => withValue(head, "metadata.annotations.edit", String(index)));
  const folder = writeFiles(temporaryFolder(), {
    "edits.json": numbered.map((head) => JSON.stringify(head)).join("\n"),
  });
  const flags = [
    `--kubeconfig=${plane.kubeconfig}`,
    `--cache-dir=${folder}`,
    `--filename=${join(folder, "edits.json")}`,
  ];
  const { stdout, stderr } = await run("kubectl", [...CLIENT_SIDE, "--dry-run=server", ...flags]);
  const refusals = heads.map(() => undefined);
  for (const error of stderr.split(/^(?=Error from server|error)/m)) {
    const [, index] = /"edit":"(\d+)"/.exec(error) ?? [];
    if (index) refusals[index] = error.split(/^for: .*?: error when patching .*?: /m).at(-1);
  }
  const answered = stdout.match(/\(server dry run\)/g).length + refusals.filter(Boolean).length;
  if (answered !== heads.length)
    throw new Error(`${answered} of ${heads.length} edits were answered: ${stderr.slice(-2000)}`);
  return refusals;
}

/** For each edit, the server's reason for refusing it, if it does. */
export function refusalsOf(plane, mode, heads) {
  if (mode === "client-side") return clientSideRefusals(plane, heads);
  return Promise.all(
    heads.map(async (head) => {
      const { status, body } = await serverSide(plane, head, "&dryRun=All");
      return status < 300 ? undefined : body.message;
    }),
  );
}

/** The same for an object sent whole, as `kubectl replace` sends it. */
export async function refusalToReplace(plane, head, live) {
  const whole = withValue(head, "metadata.resourceVersion", live.metadata.resourceVersion);
  const { status, body } = await plane.request("PUT", `${urlOf(head)}?dryRun=All`, whole);
  return status < 300 ? undefined : body.message;
}

/** Whether the server would take the object as a new one. It validates before it notices that the name is in use. */
export async function isValidAlone(plane, head) {
  const { status, body } = await plane.request("POST", `${collectionOf(head)}?dryRun=All`, head);
  return status < 300 || body.reason === "AlreadyExists";
}
