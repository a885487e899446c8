// Multiplies a rule's fixture within its namespaces, so that every object has thousands of neighbours to be compared with.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments, stringify } from "yaml";

const COPY = "-copynumber";
const LABEL_MAPS = /^(labels|matchLabels|selector|nodeSelector|values)$/;
// Each of these governs every neighbour, so its copies would add pairs that really match.
const ONE_OF_A_KIND =
  /^(Namespace|CustomResourceDefinition|ResourceQuota|LimitRange|ValidatingAdmissionPolicy(Binding)?|ClusterPolicy)$/;
const COPIES_PER_FILE = 10;

const isShared = ({ kind, spec }) => ONE_OF_A_KIND.test(kind) || JSON.stringify(spec?.podSelector) === "{}";

const objectsIn = (file) =>
  parseAllDocuments(readFileSync(file, "utf8"), { version: "1.1" })
    .map((document) => {
      if (document.errors.length > 0) throw document.errors[0];
      return document.toJS();
    })
    .flatMap((value) => value?.items ?? value ?? []);

const filesUnder = (folder) =>
  existsSync(folder) ? readdirSync(folder, { recursive: true }).filter((file) => /\.ya?ml$/.test(file)) : [];

/** Marks each name, uid and label value, so that a copy refers to and selects only its own objects. */
function marked(value, names, key = "", isLabel = false) {
  if (typeof value === "string") {
    const isOwn = isLabel || key === "uid" || (key !== "namespace" && names.has(value));
    return isOwn && value !== "" ? value + COPY : value;
  }
  if (Array.isArray(value)) return value.map((item) => marked(item, names, key, isLabel));
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  const holdsLabels = (inner) => (LABEL_MAPS.test(key) && typeof value[inner] === "string") || inner === "values";
  return Object.fromEntries(
    Object.entries(value).map(([inner, item]) => [inner, marked(item, names, inner, holdsLabels(inner))]),
  );
}

const asYaml = (objects) => objects.map((object) => `---\n${stringify(object, { version: "1.1" })}`).join("");

/** Each state's objects. Undefined for a fixture that needs a renderer, or that has a file which does not parse. */
export function statesOf(fixture) {
  const read = (side) => filesUnder(join(fixture, side)).flatMap((file) => objectsIn(join(fixture, side, file)));
  const live = join(fixture, "live.yaml");
  try {
    const states = { base: read("base"), head: read("head"), live: existsSync(live) ? objectsIn(live) : [] };
    const all = Object.values(states).flat();
    const isPlain = ({ apiVersion, metadata }) => metadata?.name && !/kustomize\.|argoproj/.test(apiVersion);
    return all.every(isPlain) && !all.every(isShared) ? states : undefined;
  } catch {
    return undefined;
  }
}

/** Writes base/, head/ and live/ with about `size` objects in the largest. Gives the arguments that compare them. */
export function crowd(root, states, size) {
  const multiplied = Object.values(states).map((objects) => objects.filter((object) => !isShared(object)));
  const names = new Set(multiplied.flat().map(({ metadata }) => metadata.name));
  const copies = Math.ceil(size / Math.max(...multiplied.map(({ length }) => length)));
  Object.entries(states).forEach(([state, objects], index) => {
    const template = asYaml(marked(multiplied[index], names));
    const texts = Array.from({ length: copies }, (_, copy) => template.replaceAll(COPY, `-${copy}x`));
    texts.push(asYaml(objects.filter(isShared)));
    mkdirSync(join(root, state), { recursive: true });
    const perFile = state === "live" ? texts.length : COPIES_PER_FILE;
    for (let at = 0; at < texts.length; at += perFile) {
      writeFileSync(join(root, state, `${at}.yaml`), texts.slice(at, at + perFile).join(""));
    }
  });
  const live = states.live.length > 0 ? ["--live", "../live/0.yaml"] : [];
  return { cwd: join(root, "head"), args: ["--base-dir", "../base", ...live] };
}
