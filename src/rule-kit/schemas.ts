import type { Context } from "../api/rule.js";
import { getOrAdd } from "../base/collections.js";
import { lazy } from "../base/pending.js";
import { isBuiltIn } from "../kube/groups.js";
import { defining } from "../kube/lookup.js";
import { CRD, groupOf, kindOf, versionOf } from "../kube/object.js";
import { schemaInCrd, schemaInFiles, schemaInOpenApi, type TypeName } from "../kube/schema/documents.js";
import type { KindSchema } from "../kube/schema/schema.js";

export const builtInSchemas = lazy(() => import("../kube/schema/built-in.js"));
export const patterns = lazy(() => import("../kube/pattern.js"));
export const cel = lazy(() => import("../kube/cel/expressions.js"));
export const crdRules = lazy(() => import("../kube/schema/validations.js"));

function fromGit(context: Context, type: TypeName, side: "base" | "head"): KindSchema | undefined {
  const crd = isBuiltIn(type) ? undefined : context.crdOf(kindOf(type), side);
  return crd && schemaInCrd(crd, type);
}

function fromCluster(context: Context, type: TypeName): KindSchema | undefined {
  const document = context.openApi(type.apiVersion);
  if (document.status === "found") return schemaInOpenApi(document.value, type, "the cluster");
  if (document.status === "absent" || isBuiltIn(type)) return undefined;
  // A dump has no OpenAPI, but may have the CRD.
  const [crd] = defining(context.live.list(CRD).items, kindOf(type));
  return crd && schemaInCrd(crd, type);
}

function published(context: Context, type: TypeName): KindSchema | undefined {
  const found = context.publishedSchema(type);
  const file = `${groupOf(type.apiVersion)}/${type.kind.toLowerCase()}_${versionOf(type.apiVersion)}.json`;
  const schema = found && schemaInFiles([{ file, document: found.document }], type);
  return schema && { ...schema, origin: found.origin, isAdvisory: found.isAdvisory };
}

// By apiVersion, then kind, since a joined key would be built and hashed anew for every object.
const newSchemaIndex = (): Map<string, Map<string, KindSchema | undefined>> => new Map();

/** A kind's schema: from its CRD in Git, else the cluster, the configured folders, the built-in set or a published one. */
export function schemaOf(context: Context, type: TypeName, side: "base" | "head" = "head"): KindSchema | undefined {
  const known = context.memo(side === "head" ? "schemas at head" : "schemas at base", newSchemaIndex);
  return getOrAdd(
    getOrAdd(known, type.apiVersion, () => new Map<string, KindSchema | undefined>()),
    type.kind,
    () =>
      fromGit(context, type, side) ??
      fromCluster(context, type) ??
      schemaInFiles(context.schemaFiles(), type) ??
      (isBuiltIn(type) ? context.use(builtInSchemas).builtInSchema(type) : published(context, type)),
  );
}
