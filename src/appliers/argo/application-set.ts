import picomatch from "picomatch";
import { unique } from "../../base/collections.js";
import {
  equal,
  get,
  getObject,
  getObjects,
  getString,
  getStrings,
  isObject,
  type Json,
  type JsonObject,
} from "../../base/json.js";
import { ancestorsOf, nameOf, parentOf } from "../../base/paths.js";
import { APPLICATION_SET } from "../../kube/gitops/kinds.js";
import { matches, parseSelector } from "../../kube/labels/selector.js";
import type { KubeObject } from "../../kube/object.js";
import { holdsUnresolved } from "../../kube/unresolved.js";
import type { ApplierKind } from "../applier-kind.js";
import { isPinned } from "../own-repository.js";
import { Sync, type Applied, type SyncContext } from "../sync.js";
import { applyApplication } from "./application.js";
import { ARGO_BEHAVIOUR } from "./behaviour.js";
import { applierOf, deletesWhatItManages } from "./settings.js";
import { fillTemplate, normalise } from "./template.js";

const MAX_APPLICATIONS = 10_000;

/** One set of parameters, with the files that it was read from. */
interface Generated {
  parameters: JsonObject;
  files: string[];
}

/** Undefined where the generator needs something that Git does not hold. */
type Generator = (spec: JsonObject, context: SyncContext, isGo: boolean) => Generated[] | undefined;

function deepMerge(under: Json | undefined, over: Json | undefined): Json | undefined {
  if (!isObject(under) || !isObject(over)) return over ?? under;
  return Object.fromEntries(
    unique([...Object.keys(under), ...Object.keys(over)]).map((key) => [key, deepMerge(under[key], over[key])]),
  );
}

const combine = (under: Generated, over: Generated): Generated => ({
  parameters: deepMerge(under.parameters, over.parameters) as JsonObject,
  files: [...under.files, ...over.files],
});

function pathParameters(spec: JsonObject, folder: string, isGo: boolean, file?: string): JsonObject {
  const path = {
    path: folder,
    basename: nameOf(folder),
    basenameNormalized: normalise(nameOf(folder)),
    segments: folder.split("/"),
    ...(file && { filename: nameOf(file), filenameNormalized: normalise(nameOf(file)) }),
  };
  const prefix = getString(spec, "pathParamPrefix");
  if (!prefix) return { path };
  return isGo ? { [prefix]: { path } } : { [prefix]: { path }, [`${prefix}.path`]: folder };
}

const git: Generator = (spec, { render: { tree, sources }, own }, isGo) => {
  if (isPinned(getString(spec, "revision")) || holdsUnresolved([spec.directories ?? null, spec.files ?? null]))
    return undefined;
  const select = (field: string, candidates: string[], bash: boolean): string[] => {
    const matcher = (exclude: boolean): ((path: string) => boolean) => {
      const patterns = getObjects(spec, field).flatMap(
        (entry) => ((entry.exclude === true) === exclude && getString(entry, "path")) || [],
      );
      return picomatch(patterns, { bash, dot: bash });
    };
    const [wanted, excluded] = [matcher(false), matcher(true)];
    return candidates.filter((path) => wanted(path) && !excluded(path));
  };
  const files = tree.filesUnder("");
  const folders = spec.directories
    ? select("directories", unique(files.flatMap((file) => [...ancestorsOf(file)])).filter(Boolean), false)
    : [];
  const listed = spec.files ? select("files", files, true) : [];
  const [anyPattern = ""] = [...getObjects(spec, "directories"), ...getObjects(spec, "files")].map((entry) =>
    getString(entry, "path"),
  );
  if (
    !own.holds({
      url: getString(spec, "repoURL"),
      path: folders[0] ?? parentOf(listed[0] ?? `${picomatch.scan(anyPattern).base}/`),
    })
  )
    return undefined;
  if (listed.some((file) => sources.documents(tree, file).problem)) return undefined;
  return [
    ...folders.map((folder) => ({ parameters: pathParameters(spec, folder, isGo), files: [] })),
    ...listed.flatMap((file) =>
      (sources.documents(tree, file).values ?? [])
        .slice(0, 1)
        .flat()
        .map((content) => ({
          parameters: { ...(isObject(content) && content), ...pathParameters(spec, parentOf(file), isGo, file) },
          files: [file],
        })),
    ),
  ].map((item) =>
    combine(item, { parameters: { values: fillTemplate(spec.values, item.parameters, isGo) }, files: [] }),
  );
};

const list: Generator = (spec) =>
  spec.elementsYaml ? undefined : getObjects(spec, "elements").map((parameters) => ({ parameters, files: [] }));

const matrix: Generator = (spec, context, isGo) => {
  const [first, second] = getObjects(spec, "generators");
  const rows = generate(first, context, isGo)?.map((left) =>
    generate(fillTemplate(second, left.parameters, isGo), context, isGo)?.map((right) => combine(right, left)),
  );
  return rows?.every((row) => row !== undefined) ? rows.flat() : undefined;
};

const merge: Generator = (spec, context, isGo) => {
  const [base, ...overrides] = getObjects(spec, "generators").map((generator) => generate(generator, context, isGo));
  if (!overrides.every((generated) => generated !== undefined)) return undefined;
  const keysOf = ({ parameters }: Generated): Json[] =>
    getStrings(spec, "mergeKeys").map((key) => get(parameters, [key]) ?? get(parameters, key) ?? null);
  return base?.map((item) =>
    overrides
      .flat()
      .filter((other) => equal(keysOf(item), keysOf(other)))
      .reduce(combine, item),
  );
};

const GENERATORS = Object.entries({ list, git, matrix, merge });

function generate(generator: Json | undefined, context: SyncContext, isGo: boolean): Generated[] | undefined {
  const selector = parseSelector(get(generator, "selector"));
  for (const [name, run] of GENERATORS) {
    const spec = getObject(generator, name);
    if (!spec) continue;
    const generated = run(spec, context, isGo);
    if (!generated || generated.length > MAX_APPLICATIONS) return undefined;
    const flat = ({ parameters }: Generated): JsonObject =>
      Object.fromEntries(
        selector
          .map(({ key }) => [key, get(parameters, [key]) ?? get(parameters, key)] as const)
          .filter(([, value]) => value !== undefined),
      );
    return generated.filter((item) => matches(selector, flat(item)));
  }
  return undefined;
}

function applyApplicationSet(set: KubeObject, context: SyncContext): Applied[] {
  const isGo = get(set, "spec.goTemplate") === true;
  const template = getObject(set, "spec.template") ?? {};
  const whole = new Sync(set, applierOf(template, set), context, {});
  if (get(set, "spec.templatePatch")) return [whole.unknown("its templatePatch is not evaluated")];
  const applied: Applied[] = [];
  for (const generator of getObjects(set, "spec.generators")) {
    const generated = generate(generator, context, isGo);
    if (!generated)
      whole.leavesUnknown(
        `its ${Object.keys(generator).find((key) => key !== "selector") ?? ""} generator needs more than this repository`,
      );
    const own = Object.values(generator)
      .map((spec) => get(spec, "template"))
      .find(isObject);
    for (const { parameters, files } of generated ?? []) {
      const filled = fillTemplate(deepMerge(template, own), parameters, isGo) as JsonObject;
      const metadata = { name: getString(filled, "metadata.name") ?? "", namespace: set.metadata.namespace };
      const application = { apiVersion: set.apiVersion, kind: "Application", metadata, spec: filled.spec };
      applied.push(applyApplication(application, { ...context, declaredBy: whole.unit }, { set, files }));
    }
  }
  return [whole.applies([]), ...applied];
}

export const argoApplicationSet: ApplierKind = {
  kind: APPLICATION_SET,
  behaviour: ARGO_BEHAVIOUR,
  inTemplate: /^kind: *["']?ApplicationSet\b/m,
  sync: applyApplicationSet,
  deletesWhatItManages,
  // Each Application that it generates has its own.
  destinationOf: () => undefined,
  inventoryOf: () => undefined,
};
