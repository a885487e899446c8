// Helm's engine is Go's with Sprig, as Argo CD's and Helmfile's are. It has no function that reads a file or the environment, and looks
// up no host unless it is told to.
import { getOrAdd, oncePer } from "../../base/collections.js";
import { digest } from "../../base/digest.js";
import { getObject, getString, isObject, type Json, type JsonObject } from "../../base/json.js";
import { lazy, type Lazy } from "../../base/pending.js";
import { findProgram } from "../../base/programs.js";
import { Sandbox } from "../../base/sandbox.js";
import { parseDocuments } from "../../manifest/documents.js";
import { CHART_FILE } from "../../manifest/file-names.js";
import type { RenderContext } from "../context.js";

const CHART = "apiVersion: v2\nname: templates\nversion: 1.0.0\n";
const UNSTEADY = /\b(rand[A-Z]\w*|gen[A-Z]\w*|uuidv4|now|getHostByName|lookup|include|define)\b/;
const NORMALIZE = `{{- define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}`;
/** As an expression, since Helm's values would turn every integer into a float. */
function literal(value: Json | undefined): string {
  if (Array.isArray(value)) return `(list ${value.map(literal).join(" ")})`;
  if (!isObject(value)) return value === null || value === undefined ? "nil" : JSON.stringify(value);
  return `(dict ${Object.entries(value)
    .map(([key, item]) => `${JSON.stringify(key)} ${literal(item)}`)
    .join(" ")})`;
}

const outputFor = (rows: readonly JsonObject[], texts: number): string => `apiVersion: v1
kind: ConfigMap
metadata: { name: filled }
data:
{{- range $row, $parameters := ${literal([...rows])} }}{{ range $index := until ${texts} }}
  "{{ $row }}-{{ $index }}": {{ include (print "text" $index) $parameters | b64enc | quote }}
{{- end }}{{ end }}
`;

/** For each row of parameters, each text filled in. A string is why that could not be done. */
type Filled = string[][] | string;

export async function fillGoTemplates(
  { sandbox, cache }: RenderContext,
  texts: readonly string[],
  rows: readonly JsonObject[],
): Promise<Filled> {
  const helm = findProgram("helm");
  if (!helm) return "helm, which evaluates it, is not installed";
  const actions = texts.flatMap((text) => text.match(/\{\{.*?\}\}/gs) ?? []);
  if (actions.some((action) => UNSTEADY.test(action.replace(/"[^"]*"|\.\w+/g, ""))))
    return "it uses a function that cannot be foreseen";
  const defined = texts.map((text, index) => {
    const body = text.replace(/\{\{.*?\}\}/gs, (action) =>
      action.replace(/(?<=[\s({|])normalize(?=[\s)|}])/g, 'include "normalize"'),
    );
    return `{{ define "text${index}" }}${body}{{ end }}`;
  });
  const files = new Map([
    [CHART_FILE, CHART],

    ["templates/_texts.tpl", [NORMALIZE, ...defined].join("\n")],
    ["templates/output.yaml", outputFor(rows, texts.length)],
  ]);
  const evaluate = async (): Promise<Filled> => {
    const { ok, output, errors } = await sandbox.use("a Go template", files, (workdir) =>
      workdir.run(helm, ["template", "."]),
    );
    if (!ok)
      return (
        /function "\w+" not defined/.exec(errors)?.[0] ??
        (errors.includes("parse error") ? "it does not parse" : "Go cannot evaluate it")
      );
    const data = getObject(parseDocuments(output).values?.find(isObject), "data");
    return rows.map((_, row) =>
      texts.map((_text, index) => Buffer.from(getString(data, [`${row}-${index}`]) ?? "", "base64").toString()),
    );
  };
  return cache.once(digest([[...files], helm.identity]), evaluate, Array.isArray);
}

const started = oncePer<Sandbox, Map<string, Lazy<Filled>>>(() => new Map());

/** Throws Pending. */
export function evaluateGo(render: RenderContext, texts: readonly string[], rows: readonly JsonObject[]): Filled {
  return getOrAdd(started(render.sandbox), digest([texts, rows]), () =>
    lazy(() => fillGoTemplates(render, texts, rows), false),
  ).get();
}
