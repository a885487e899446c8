import { digest } from "../../base/digest.js";
import {
  deepMerge,
  getList,
  getObject,
  getObjects,
  getString,
  isObject,
  mapTexts,
  type Json,
  type JsonObject,
} from "../../base/json.js";
import { nameOf } from "../../base/paths.js";
import { findProgram } from "../../base/programs.js";
import { parseDocuments } from "../../manifest/documents.js";
import type { RenderContext } from "../../render/context.js";
import { Unfollowable, type State } from "./state.js";

// `helmfile build` pulls a chart that it can make out, and runs other programs for some fields. So it gets only these.
const STATE_FIELDS = ["namespace", "commonLabels", "kubeVersion", "apiVersions"];
const RELEASE_FIELDS =
  `name namespace version values valuesTemplate secrets set setString setTemplate labels condition installed inherit
  kubeVersion apiVersions missingFileHandler skipSchemaValidation`.split(/\s+/);
/** What makes Helmfile rewrite a chart or its output. */
const EDITING_FIELDS = [
  "jsonPatches",
  "strategicMergePatches",
  "transformers",
  "dependencies",
  "forceNamespace",
  "postRenderer",
];
/** These take the place of `{` and `+`, so that Helmfile finds neither a template nor a reference to a secret. */
const [BRACE, PLUS] = ["\uE000", "\uE001"];

const only = (fields: readonly string[], from: JsonObject): JsonObject =>
  Object.fromEntries(fields.map((field) => [field, from[field]]));

/** A chart's address travels in hexadecimal, and what Helmfile would act on travels as labels. */
function disarmedRelease(release: Json | undefined): JsonObject {
  const fields = isObject(release) ? release : {};
  const chart = getString(fields, "chart") ?? getString(fields, "directory");
  const noted = {
    installedTemplate: fields.installedTemplate,
    editedBy: EDITING_FIELDS.find((field) => fields[field] !== undefined),
  };
  return {
    ...only(RELEASE_FIELDS, fields),
    chart: chart && `hex/${Buffer.from(chart).toString("hex")}`,
    ...((noted.installedTemplate ?? noted.editedBy) !== undefined && {
      labels: { ...getObject(fields, "labels"), ...noted },
    }),
  };
}

function disarmed(part: JsonObject): string {
  const templates = Object.entries(getObject(part, "templates") ?? {}).map(
    ([name, one]) => [name, disarmedRelease(one)] as const,
  );
  return fieldsOf({
    ...only(STATE_FIELDS, part),
    releases: part.releases && getList(part, "releases").map(disarmedRelease),
    templates: part.templates && Object.fromEntries(templates),
  });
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
  const state = mapTexts(built, (value) => value.replaceAll(BRACE, "{").replaceAll(PLUS, "+")) as JsonObject;
  const chartOf = (release: JsonObject): string =>
    Buffer.from(nameOf(getString(release, "chart") ?? ""), "hex").toString();
  return {
    ...state,
    releases: getObjects(state, "releases").map((release) => ({ ...release, chart: chartOf(release) })),
    repositories: parts.flatMap((part) => getList(part, "repositories")),
    helmDefaults: parts.map((part) => part.helmDefaults).reduce<Json | undefined>(deepMerge, {}),
  };
}
