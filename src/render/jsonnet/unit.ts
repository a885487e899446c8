import { digest } from "../../base/digest.js";
import { isObject, parseJson, type Json } from "../../base/json.js";
import { resolveInside } from "../../base/paths.js";
import { lazy } from "../../base/pending.js";
import { findProgram, type Program } from "../../base/programs.js";
import { hideWritten } from "../../kube/secrets/written.js";
import { parseObjects } from "../../manifest/objects.js";
import { cachedBuild, contentsOf, type RenderContext } from "../context.js";
import type { Builder, Output, Placement, Unit } from "../unit.js";
import { importClosure, importsIn } from "./imports.js";

export interface JsonnetVariable {
  name: string;
  value: string;
  isCode: boolean;
}

export interface JsonnetSettings {
  libraries: readonly string[];
  external: readonly JsonnetVariable[];
  arguments: readonly JsonnetVariable[];
}

export const JSONNET: Builder = {
  command: "jsonnet",
  countedAs: "kustomizations",
  isTemplated: true,
  isRelease: false,
};

/** The objects in a value, however deep in lists and maps, as Tanka and kubecfg find them. */
function manifestsIn(value: Json | undefined): Json[] {
  if (typeof value !== "object" || value === null) return [];
  return isObject(value) && value.kind !== undefined && value.apiVersion !== undefined
    ? [value]
    : Object.values(value).flatMap(manifestsIn);
}

async function evaluate(
  context: RenderContext,
  program: Program,
  root: string,
  files: string[],
  settings: JsonnetSettings,
): Promise<Output> {
  const flags = (prefix: string, variables: readonly JsonnetVariable[]): string[] =>
    variables.flatMap(({ name, value, isCode }) => [`--${prefix}-${isCode ? "code" : "str"}`, `${name}=${value}`]);
  const args = [
    ...settings.libraries.flatMap((folder) => ["--jpath", `./${folder}`]),
    ...flags("ext", settings.external),
    ...flags("tla", settings.arguments),
    `./${root}`,
  ];
  const copy = await contentsOf(context.tree, new Map(files.map((file) => [file, file])));
  const { ok, output, errors } = await context.sandbox.use(root, copy, (workdir) => workdir.run(program, args));
  if (ok) {
    const { objects, secrets } = parseObjects(
      manifestsIn(parseJson(output))
        .map((object) => `---\n${JSON.stringify(object)}\n`)
        .join(""),
    );
    return { objects: objects.map(({ object }) => ({ object, origin: { file: root } })), secrets };
  }
  // A package that jb installs at deploy time.
  const absent = /couldn't open import "(\w[\w.-]*\/[^"]+|k\.libsonnet)"/.exec(errors)?.[1];
  if (
    absent !== undefined &&
    !context.tree.filesUnder("").some((file) => file.includes(`${absent.split("/")[0] ?? ""}/`))
  ) {
    const key = digest(files.map((file) => context.tree.files.get(file)));
    return {
      objects: [],
      gaps: [
        {
          reason: `it imports ${absent}, which is not in the repository`,
          remedy: "commit the vendor folder",
          file: root,
          key,
        },
      ],
    };
  }
  const [, place = "", line] = /\.\/([^\s:]+):\(?(\d+)/.exec(errors) ?? [];
  const texts = copy.map(([, bytes]) => String(bytes));
  const mayLeak = texts.some((text) => /\bSecret\b/.test(text));
  const [complaint = ""] = errors.trim().split("\n");
  const message = (mayLeak ? hideWritten(complaint, texts, files.join(" ")) : complaint).slice(0, 400);
  const file = resolveInside("", place) ?? "";
  const where = files.includes(file) ? { file, line: Number(line) } : { file: root };
  return {
    objects: [],
    failure: {
      message,
      ...where,
      mayNeedValues: /undefined external variable|not bound|missing argument/i.test(errors),
    },
    secrets: mayLeak ? [] : undefined,
  };
}

/** Throws Pending. */
export function jsonnetUnit(
  context: RenderContext,
  root: string,
  settings: JsonnetSettings,
  placement: Placement,
): Unit {
  const { tree } = context;
  const { files, why } = importClosure(tree, root, settings.libraries);
  const key = digest([settings, files.map((file) => [file, tree.files.get(file)])]);
  const leftOut = (reason: string, remedy: string): Output => ({
    objects: [],
    gaps: [{ reason, remedy, file: root, key, namespace: placement.namespace }],
  });
  const render = async (): Promise<Output> => {
    const program = findProgram("jsonnet", ["--version"]);
    const isOdd = ({ name, value, isCode }: JsonnetVariable): boolean =>
      !/^\w[\w.-]*$/.test(name) || (isCode && importsIn(value).length > 0);
    if (why) return leftOut(why, "commit what it imports, and name it by a relative path");
    if ([...settings.external, ...settings.arguments].some(isOdd))
      return leftOut("a Jsonnet variable imports a file", "import it from the program");
    if (!program)
      return leftOut("jsonnet is not installed", "install it, as with apt install jsonnet or brew install go-jsonnet");
    return cachedBuild(context, [key, program.identity], () => evaluate(context, program, root, files, settings));
  };
  const built = lazy(render, false);
  return {
    ...{ ...placement, root },
    type: "build",
    builder: JSONNET,
    id: `${placement.id}jsonnet ${root}`,
    key: key + (placement.namespace ?? ""),
    inputs: files,
    output: () => built.get(),
  };
}
