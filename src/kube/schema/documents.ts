// Finds a kind's schema in each sort of document that can hold one.
import { getOrAdd } from "../../base/collections.js";
import { getObject, getObjects, getString, getStrings, isObject, type Json, type JsonObject } from "../../base/json.js";
import { isBuiltIn, isBuiltInGroup } from "../groups.js";
import { groupOf, versionOf } from "../object.js";
import { isReference, SchemaReader } from "./read.js";
import type { KindSchema } from "./schema.js";

export interface TypeName {
  apiVersion: string;
  kind: string;
}

export const typeKey = ({ apiVersion, kind }: TypeName): string => `${apiVersion} ${kind}`;

const fromCrds = new WeakMap<JsonObject, KindSchema>();

function crdVersion(crd: JsonObject, version: string): JsonObject | undefined {
  return getObjects(crd, "spec.versions").find(({ name }) => name === version);
}

export function schemaInCrd(crd: JsonObject, { apiVersion, kind }: TypeName): KindSchema | undefined {
  if (getString(crd, "spec.group") !== groupOf(apiVersion) || getString(crd, "spec.names.kind") !== kind) return;
  const raw = getObject(crdVersion(crd, versionOf(apiVersion)), "schema.openAPIV3Schema");
  if (!raw) return undefined;
  return getOrAdd(fromCrds, raw, () => ({
    root: new SchemaReader().read(raw),
    origin: `the CRD ${getString(crd, "metadata.name") ?? ""}`,
    isNative: false,
    isComplete: true,
  }));
}

function typesOf(raw: Json | undefined): string[] {
  return getObjects(raw, ["x-kubernetes-group-version-kind"]).map((type) => {
    const [group, version, kind = ""] = ["group", "version", "kind"].map((part) => getString(type, part));
    return typeKey({ apiVersion: [group, version].filter(Boolean).join("/"), kind });
  });
}

const definitionsOf = (document: Json): JsonObject =>
  getObject(document, "components.schemas") ?? getObject(document, "definitions") ?? getObject(document, "$defs") ?? {};

const catalogues = new WeakMap<JsonObject, { reader: SchemaReader; names: Map<string, string> }>();

/** In OpenAPI v3, or the v2 of `swagger.json`. */
export function schemaInOpenApi(document: JsonObject, type: TypeName, origin: string): KindSchema | undefined {
  const definitions = definitionsOf(document);
  const { reader, names } = getOrAdd(catalogues, document, () => ({
    // Version 2 cannot say that an object keeps unknown fields.
    reader: new SchemaReader(definitions, document.swagger === undefined),
    names: new Map(Object.entries(definitions).flatMap(([name, raw]) => typesOf(raw).map((key) => [key, name]))),
  }));
  const name = names.get(typeKey(type));
  if (name === undefined) return undefined;
  // The schema of a CRD is written out in place. That of an aggregated API refers to its Go types.
  const isNative = isBuiltIn(type) || isReference(getObject(definitions, [name, "properties", "spec"]));
  return { root: reader.definition(name), origin, isNative, isComplete: true };
}

/** The layouts of kubeconform: `deployment-apps-v1.json`, `service-v1.json`, `<group>/<kind>_<version>.json`. */
function isNamedFor(file: string, { apiVersion, kind }: TypeName): boolean {
  const [group, version] = [groupOf(apiVersion), versionOf(apiVersion)];
  const [stem, folder = ""] = file
    .toLowerCase()
    .replace(/\.\w+$/, "")
    .split("/")
    .reverse();
  const named = (separator: string, ...middle: string[]): boolean =>
    stem === [kind.toLowerCase(), ...middle.filter(Boolean), version].join(separator);
  const inOwnFolder = folder === group || (!/\.[a-z]+$/.test(folder) && !isBuiltInGroup(group));
  return ["-", "_"].some(
    (separator) =>
      named(separator, group) || named(separator, group.split(".")[0] ?? "") || (inOwnFolder && named(separator)),
  );
}

function schemaInJsonSchema(file: string, document: JsonObject, type: TypeName): KindSchema | undefined {
  const stated = typesOf(document);
  const apiVersions = getStrings(document, "properties.apiVersion.enum");
  if (stated.length > 0 ? !stated.includes(typeKey(type)) : !isNamedFor(file, type)) return undefined;
  if (!isObject(document.properties) || (apiVersions.length > 0 && !apiVersions.includes(type.apiVersion))) return;
  return {
    root: new SchemaReader(definitionsOf(document), false).read(document),
    origin: file,
    isNative: isBuiltIn(type),
    isComplete: JSON.stringify(document).includes('"additionalProperties":false'),
  };
}

export interface SchemaFile {
  file: string;
  document: Json;
}

function schemaInFile({ file, document }: SchemaFile, type: TypeName): KindSchema | undefined {
  if (!isObject(document)) return undefined;
  if (document.kind === "CustomResourceDefinition") return schemaInCrd(document, type);
  if (typeof document.kind === "string") {
    return schemaInFiles(
      getObjects(document, "items").map((item) => ({ file, document: item })),
      type,
    );
  }
  return schemaInJsonSchema(file, document, type) ?? schemaInOpenApi(document, type, file);
}

const fromFiles = new WeakMap<readonly SchemaFile[], Map<string, KindSchema | undefined>>();

/** The first that any of the files holds. */
export function schemaInFiles(files: readonly SchemaFile[], type: TypeName): KindSchema | undefined {
  const known = getOrAdd(fromFiles, files, () => new Map<string, KindSchema | undefined>());
  return getOrAdd(known, typeKey(type), () =>
    files.reduce<KindSchema | undefined>((first, file) => first ?? schemaInFile(file, type), undefined),
  );
}

/** The apiVersions at which a CRD serves its kind. */
export function servedByCrd(crd: JsonObject): string[] {
  return getObjects(crd, "spec.versions")
    .filter(({ served }) => served)
    .map((version) => `${getString(crd, "spec.group") ?? ""}/${getString(version, "name") ?? ""}`);
}
