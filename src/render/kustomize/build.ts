import { join } from "node:path";
import { digest } from "../../base/digest.js";
import { getList, getString, type JsonObject } from "../../base/json.js";
import { childOf } from "../../base/paths.js";
import { fetchBase } from "../../fetch/remote.js";
import { hideWritten } from "../../kube/secrets/written.js";
import { aliasProblemIn, repeatedKey } from "../../manifest/documents.js";
import { lineOf } from "../../manifest/line-of.js";
import { parseObjects } from "../../manifest/objects.js";
import { contentsOf, unreadableAmong, type RenderContext } from "../context.js";
import { prepareRelease } from "../helm/release.js";
import type { Failure, Output } from "../unit.js";
import { closureOf, type Kustomization } from "./kustomization.js";
import { loosened } from "./loosen.js";
import { namesIn } from "./names.js";
import { askingForOrigins, withOrigin } from "./origin.js";
import { kustomizeProgram } from "./program.js";
import { strayEnvLines, textsBehindSecrets } from "./secrets.js";

// How Kustomize says that an object it was told to use is not there.
const NEEDS_WHAT_IS_MISSING =
  /no matches for|no resource matches|nothing selected|unique target|cannot be mapped|cannot merge or replace|does not match a config|unable to find field|is missing for replacement/;

/** Kustomize wraps its error once for each level. The innermost is the same for every overlay. */
function innermostMessage(errors: string): string {
  const error = errors
    .slice(Math.max(errors.search(/^error:/im), 0))
    .replace(/^error: /i, "")
    .trim();
  const innermost =
    error
      .split(
        /(?:recursed accumulation of path '[^']*': |accumulating (?:resources|components): (?:accumulateDirectory: ")?)/,
      )
      .at(-1) ?? error;
  // What follows such a bracket is the object itself, which may be a Secret.
  const [withoutValues = ""] = innermost
    .replace("map[string]interface {}(nil): ", "")
    .replace(/literal sources .*/s, "a generator has a literal that is not key=value")
    .split(/map\[|\{\{|\{"|from \[|\[\]byte|invalid utf8|illegal base64|': must build at directory/);
  return withoutValues
    .replace(/\s+/g, " ")
    .replace(/^accumulation err='/, "")
    .trim()
    .slice(0, 400);
}

/** Points at a reference that leads nowhere, or at a file that does not parse, else at the root. */
function blame({ tree, sources }: RenderContext, closure: Kustomization[], root: string, message: string): Failure {
  for (const { file, references, resources } of closure) {
    const [missing] = references.missing;
    if (missing && tree.files.has(file)) {
      return { message, file, line: lineOf(missing.reference, tree.text(file)) };
    }
    for (const resource of resources) {
      const problem =
        sources.parse(tree, resource).problem ??
        (message.includes("already defined") && repeatedKey(tree.text(resource) ?? ""));
      if (problem) return { ...problem, message, file: resource };
    }
  }
  return { message, file: root };
}

/** Kustomize passes on an object with no apiVersion, which the applier then refuses. */
function sourceOfMalformed(
  { tree, sources }: RenderContext,
  closure: Kustomization[],
  message: string,
): Failure | undefined {
  for (const file of closure.flatMap(({ resources }) => resources)) {
    const document = sources.parse(tree, file).malformed.find((candidate) => candidate.message === message);
    if (document) return { ...document, file };
  }
  return undefined;
}

/** Kustomize would expand the aliases, and take all the memory. */
function pastAliasLimit({ tree }: RenderContext, closure: Kustomization[]): Failure | undefined {
  for (const { file, checked, references } of closure) {
    const inline = ["patches", "patchesStrategicMerge", "patchesJson6902"].flatMap((field) => getList(checked, field));
    const texts = [
      ...references.files.map((path) => [path, tree.text(path) ?? ""] as const),
      ...inline.map((entry) => [file, typeof entry === "string" ? entry : (getString(entry, "patch") ?? "")] as const),
    ];
    for (const [path, text] of texts) {
      const problem = aliasProblemIn(text);
      if (problem) return { ...problem, file: path };
    }
  }
  return undefined;
}

/** Remote bases and charts, each as a file of plain objects beside the kustomization that names it. */
async function supply(context: RenderContext, node: Kustomization): Promise<Output[]> {
  const bases = node.remotes.map(async (url): Promise<Output> => {
    const { value, gap } = await fetchBase(context, url, kustomizeProgram);
    return gap
      ? { objects: [], gaps: [{ ...gap, file: node.file }] }
      : { objects: value.map((object) => ({ object })) };
  });
  return Promise.all([...bases, ...node.releases.map((release) => prepareRelease(context, release).render())]);
}

const SUPPLIED = "supplied-by-lint-manifests.yaml";

function finished(document: JsonObject, isSupplied: boolean): string {
  const resources = [...(isSupplied ? [SUPPLIED] : []), ...getList(document, "resources")];
  // Kustomize refuses a kustomization with nothing in it, as one may be once its remote base is left out.
  const filler = resources.length === 0 && {
    buildMetadata: document.buildMetadata ?? [],
    commonAnnotations: document.commonAnnotations ?? {},
  };
  return JSON.stringify({ ...document, ...(isSupplied && { resources }), ...filler });
}

/** Builds the last kustomization of a closure, in a copy that holds nothing but what the closure names. */
export async function build(context: RenderContext, closure: Kustomization[], root: string): Promise<Output> {
  const { tree, sandbox } = context;
  await tree.load(closure.flatMap(({ references }) => references.files));
  const unparsed = closure.find(({ failure }) => failure)?.failure;
  const refused = unparsed ?? pastAliasLimit(context, closure);
  if (refused) return { objects: [], failure: refused };

  const supplied = await Promise.all(closure.map((node) => supply(context, node)));
  const failed = supplied.flat().find((output) => output.failure);
  if (failed) return failed;
  const gapsByNode = closure.map((node, index) => [
    ...node.references.gaps,
    ...(supplied[index]?.flatMap(({ gaps = [] }) => gaps) ?? []),
  ]);
  const gaps = gapsByNode.flat();
  const partial = new Set(closure.filter((_, index) => gapsByNode[index]?.length));

  const files = closure.flatMap(({ references }) => references.files);
  const copy = new Map<string, Buffer | string>(await contentsOf(tree, new Map(files.map((file) => [file, file]))));
  // Only a generator reads a file that is no manifest.
  const unreadable = unreadableAmong(tree, files).map((gap) => ({ ...gap, kinds: ["ConfigMap", "Secret"] }));
  for (const { file, key } of unreadable) copy.set(file, `# \${unreadable ${digest(key)}}\n`);
  closure.forEach((node, index) => {
    const objects =
      supplied[index]?.flatMap((output) => output.objects.map(({ object }) => `---\n${JSON.stringify(object)}\n`)) ??
      [];
    if (objects.length > 0) copy.set(childOf(node.folder, SUPPLIED), objects.join(""));
    // A component edits whatever includes it.
    const scope = gaps.length === 0 ? [] : node.isComponent ? closure : closureOf(context, node);
    const isPartial = scope.some((part) => partial.has(part));
    const document = isPartial ? loosened(node, scope, context) : node.checked;
    copy.set(node.file, finished(node === closure.at(-1) ? askingForOrigins(document) : document, objects.length > 0));
  });

  const { program, command } = kustomizeProgram();
  const { ok, output, errors } = await sandbox.use(root, copy, (workdir) =>
    workdir.run(
      program,
      [command, "--load-restrictor=LoadRestrictionsNone", join(workdir.folder, closure.at(-1)?.folder ?? "")],
      "..",
    ),
  );
  if (!ok && gaps.length > 0 && NEEDS_WHAT_IS_MISSING.test(errors)) {
    return {
      objects: [],
      gaps: [...gaps, { reason: "it does not build without the parts that were left out", file: root, key: root }],
    };
  }
  const { objects, malformed, problem, secrets } = parseObjects(output);
  if (ok && !problem) {
    const unsendable = malformed.map(
      ({ message }) => sourceOfMalformed(context, closure, message) ?? { message, file: root },
    );
    return {
      objects: objects.map(({ object }) => withOrigin(object, closure, tree)),
      malformed: unsendable,
      gaps: [...gaps, ...unreadable],
      remarks: supplied.flat().flatMap(({ remarks = [] }) => remarks),
      secrets: secrets && [
        ...secrets,
        ...strayEnvLines(tree, closure),
        ...supplied.flat().flatMap((part) => part.secrets ?? []),
      ],
    };
  }
  const written = textsBehindSecrets(tree, closure);
  const paths = [
    ...copy.keys(),
    ...closure.flatMap(({ references }) => references.missing.map(({ path }) => path)),
  ].join(" ");
  const names = [...(namesIn(context, closure)?.values() ?? [])]
    .flat()
    .filter((name) => !/\s/.test(name))
    .join(" ");
  const message =
    problem?.message ??
    innermostMessage(written.length > 0 ? hideWritten(errors, written, `${paths} ${names}`) : errors);
  return { objects: [], failure: blame(context, closure, root, message), secrets: written.length > 0 ? [] : undefined };
}
