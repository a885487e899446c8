import { digest } from "../../base/digest.js";
import { getList, getObject, isObject, mapTexts, type Json, type JsonObject } from "../../base/json.js";
import { findProgram } from "../../base/programs.js";
import { parseDocuments } from "../../manifest/documents.js";
import type { RenderContext } from "../../render/context.js";
import { Unfollowable, type State } from "./state.js";

/** All else may name a program, a file or a host. */
const HARMLESS = [
  "releases",
  "templates",
  "repositories",
  "helmDefaults",
  "namespace",
  "commonLabels",
  "kubeVersion",
  "apiVersions",
];
/** Takes the place of `{` and `+`, so that Helmfile finds neither a template nor a reference to a secret. */
const [BRACE, PLUS] = ["\uE000", "\uE001"];

function disarmed(part: JsonObject): string {
  const plain = (release: Json | undefined): Json | undefined =>
    isObject(release)
      ? Object.fromEntries(
          Object.entries(release).filter(
            ([key]) => !/^(hooks|postRenderer(Args)?|installedTemplate|verifyTemplate|waitTemplate)$/.test(key),
          ),
        )
      : release;
  const kept: JsonObject = Object.fromEntries(HARMLESS.map((key) => [key, part[key]]));
  kept.releases =
    part.releases &&
    getList(part, "releases").map((release) => ({ ...(plain(release) as JsonObject), ...templatedLater(release) }));
  kept.templates =
    part.templates &&
    Object.fromEntries(Object.entries(getObject(part, "templates") ?? {}).map(([name, one]) => [name, plain(one)]));
  return fieldsOf(kept);
}

/** Helmfile looks for its keys at the start of a line. The indentation keeps any two braces of the JSON apart. */
function fieldsOf(document: JsonObject): string {
  const safe = mapTexts(document, (text) => text.replaceAll("{", BRACE).replaceAll("+", PLUS)) as JsonObject;
  return Object.entries(safe)
    .flatMap(([key, value]) =>
      value === undefined || value === null
        ? []
        : `${key}: ${JSON.stringify(value, null, 1).replaceAll("\n", "\n ")}\n`,
    )
    .join("");
}

/** Helmfile would have to evaluate these at once, so they travel as labels. */
function templatedLater(release: Json): JsonObject {
  const { installedTemplate, postRenderer, labels } = isObject(release) ? release : ({} as JsonObject);
  return (installedTemplate ?? postRenderer)
    ? { labels: { ...(isObject(labels) && labels), installedTemplate, postRenderer } }
    : {};
}

/** Has Helmfile check a state and layer it: parts, templates, inheritance and defaults. */
export async function builtState(
  { sandbox, cache }: RenderContext,
  { file, parts, values }: State,
): Promise<JsonObject> {
  const program = findProgram("helmfile", ["--version"]);
  if (!program)
    throw new Unfollowable(
      "helmfile is not installed",
      file,
      "install it, as with brew install helmfile or from conda-forge",
    );
  const text = [fieldsOf({ values: [values ?? {}] }), ...parts.map(disarmed)].filter(Boolean).join("---\n");
  const build = (): Promise<JsonObject | string> =>
    sandbox.use(file, [["helmfile.yaml", text]], async (workdir) => {
      const { ok, output, errors } = await workdir.run(program, ["build"]);
      // The complaint may quote a value, and may go on with the whole state.
      return ok
        ? (parseDocuments(output).values?.find(isObject) ?? {})
        : (/unknown field "\w+"|field \w+ not found|inherit[^\n:]*/.exec(errors)?.[0] ?? "it refuses it");
    });
  const built = await cache.once(digest([text, program.identity]), build, isObject);
  if (typeof built === "string")
    throw new Unfollowable(`helmfile cannot build ${file}: ${built}`, file, "run helmfile build to see why");
  return mapTexts(built, (value) => value.replaceAll(BRACE, "{").replaceAll(PLUS, "+")) as JsonObject;
}
