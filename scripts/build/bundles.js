// The command is CommonJS, since Node's ESM loader would be a fifth of a short run. esbuild splits only ESM by itself, so
// the parts that load on demand are listed here. Each bundle has its own copy of the small modules that several share.
import { resolve } from "node:path";

export const OWN_BUNDLES = {
  cli: "src/cli/main.ts",
  hook: "src/hook/main.ts",
  program: "src/cli/program.ts",
  subcommands: "src/cli/subcommands.ts",
  steps: "src/run/steps.ts",
  fix: "src/run/fix.ts",
  html: "src/report/html/page.ts",
  markdown: "src/report/markdown.ts",
  "gitlab-comment": "src/cli/gitlab-comment.ts",
  "from-report": "src/run/from-report.ts",
  "read-settings": "src/config/read-settings.ts",
  validations: "src/kube/schema/validations.ts",
  expressions: "src/kube/cel/expressions.ts",
  promql: "src/kube/promql.ts",
  "definition-cel": "src/kube/operators/expressions.ts",
  "operator-files": "src/config/operator-files.ts",
  admit: "src/admission/admit.ts",
  "import-module": "src/config/import-module.ts",
};

/** The large libraries, each with the paths that we import from it. Only named imports cross a bundle's edge. */
export const LIBRARY_BUNDLES = {
  ajv: ["ajv"],
  cel: ["@marcbachmann/cel-js", "@marcbachmann/cel-js/evaluator"],
  "client-node": ["@kubernetes/client-node/dist/config.js"],
  commander: ["commander"],
  croner: ["croner"],
  re2js: ["re2js"],
  proxies: ["http-proxy-agent", "https-proxy-agent", "socks-proxy-agent"],
  secretlint: ["@secretlint/core", "@secretlint/secretlint-rule-preset-recommend"],
  tar: ["tar"],
  yaml: ["yaml"],
};

export const libraryEntry = (paths) => paths.map((path) => `exports["${path}"] = require("${path}");`).join("\n");

/** Leaves the other bundles out of this one, and requires them in its place. */
export function apartFromOthers(root) {
  const sources = new Map(Object.entries(OWN_BUNDLES).map(([name, file]) => [resolve(root, file), name]));
  const elsewhere = (name, member = "") => ({ path: `require("./${name}.js")${member}`, namespace: "bundle" });
  return {
    name: "apart-from-others",
    setup(bundler) {
      bundler.onResolve({ filter: /./ }, ({ path, resolveDir, kind, namespace }) => {
        if (namespace === "bundle") return { path, external: true };
        if (kind === "entry-point") return undefined;
        const own = sources.get(resolve(resolveDir, path.replace(/\.js$/, ".ts")));
        if (own) return elsewhere(own);
        const [library] = Object.entries(LIBRARY_BUNDLES).find(([, paths]) => paths.includes(path)) ?? [];
        return library && elsewhere(library, `["${path}"]`);
      });
      bundler.onLoad({ filter: /./, namespace: "bundle" }, ({ path }) => ({ contents: `module.exports = ${path};` }));
    },
  };
}
