import { build } from "esbuild";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const root = join(import.meta.dirname, "..");

/** The tests' control plane and CRDs. They are TypeScript, which Node 20 cannot import as it is. */
export async function importTestSupport() {
  const [resolveDir, outfile] = [join(root, "test/support"), join(root, "node_modules/.cache/test-support.mjs")];
  await build({
    stdin: { contents: 'export * from "./control-plane.ts"; export * from "./crds.ts";', resolveDir },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    define: { "import.meta.dirname": JSON.stringify(resolveDir) },
  });
  return import(pathToFileURL(outfile));
}
