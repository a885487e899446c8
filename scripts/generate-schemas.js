// Writes the built-in schemas that offline runs use, from a real API server's OpenAPI v3.
// Usage: PATH=.tools/programs/bin:$PATH node scripts/generate-schemas.js
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { importTestSupport } from "./test-support.js";

const root = join(import.meta.dirname, "..");
const OUTPUT = join(root, "src/kube/schema/built-in.generated.json");
const KINDS = "x-kubernetes-group-version-kind";

const shortName = (name) => name.split(".").slice(-3).join(".");
const mapValues = (map, change) => Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value)]));

/** Drops prose and shortens references. `reach` is told of each definition that the schema uses. */
function compact(schema, reach) {
  const { allOf, properties, items, additionalProperties, ...rest } = schema;
  for (const keyword of ["description", "x-kubernetes-unions", KINDS]) delete rest[keyword];
  const target = (rest.$ref ?? allOf?.[0].$ref)?.split("/").at(-1);
  if (target) reach(target);
  return {
    ...rest,
    $ref: target && shortName(target),
    properties: properties && mapValues(properties, (property) => compact(property, reach)),
    items: items && compact(items, reach),
    additionalProperties: additionalProperties && compact(additionalProperties, reach),
  };
}

async function readSchemas(get) {
  const all = {};
  for (const path of Object.keys((await get("/openapi/v3")).paths)) {
    if (/^(api|apis\/[^/]+)\/v\d/.test(path)) Object.assign(all, (await get(`/openapi/v3/${path}`)).components.schemas);
  }
  const [kinds, definitions] = [{}, {}];
  const reach = (name) => {
    if (shortName(name) in definitions) return;
    definitions[shortName(name)] = {};
    definitions[shortName(name)] = compact(all[name], reach);
  };
  for (const [name, schema] of Object.entries(all)) {
    if (!schema[KINDS] || !schema.properties?.metadata?.allOf[0].$ref.endsWith(".ObjectMeta")) continue;
    // Nothing reads the schema of a status, and those are a third of the whole.
    if (schema.properties.status) schema.properties.status = {};
    for (const { group, version, kind } of schema[KINDS]) {
      kinds[`${group && `${group}/`}${version} ${kind}`] = shortName(name);
    }
    reach(name);
  }
  return { release: (await get("/version")).gitVersion.match(/\d+\.\d+/)[0], kinds, definitions };
}

/** One entry a line, so that a new release gives a readable diff. */
function lines(map) {
  const keys = Object.keys(map).sort();
  return `{\n${keys.map((key) => `${JSON.stringify(key)}:${JSON.stringify(map[key])}`).join(",\n")}\n}`;
}

const scratch = mkdtempSync(join(tmpdir(), "generate-schemas-"));
process.env.TMPDIR = scratch;
let plane;
try {
  const { startControlPlane } = await importTestSupport();
  plane = await startControlPlane({
    apiServerFlags: ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"],
  });
  const { release, kinds, definitions } = await readSchemas(async (path) => (await plane.request("GET", path)).body);
  writeFileSync(
    OUTPUT,
    `{"version":1,"release":"${release}",\n"kinds":${lines(kinds)},\n"definitions":${lines(definitions)}}\n`,
  );
  console.log(`${Object.keys(kinds).length} kinds of Kubernetes ${release}`);
} finally {
  await plane?.stop();
  rmSync(scratch, { recursive: true, force: true });
}
