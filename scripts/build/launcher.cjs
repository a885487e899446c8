// Bundled into dist/cli.js and dist/hook.js.
const { existsSync, readFileSync } = require("node:fs");

const BYTECODE_FOLDER = `bytecode/${process.versions.v8}-${process.platform}-${process.arch}`;

const wrapped = (code) => `(function (module, exports, require, __filename, __dirname) {${code}\n})`;

/** Runs a bundle, from its bytecode where there is some. V8 refuses bytecode that does not fit, and compiles the text. */
function launch(dist, entry, nodeRequire) {
  if (!existsSync(`${dist}/${BYTECODE_FOLDER}`) && !process.argv.includes("--no-cache")) {
    require("node:module").enableCompileCache?.();
  }
  const bundles = new Map();
  function load(specifier) {
    if (!specifier.startsWith("./")) return nodeRequire(specifier);
    const name = specifier.slice(2);
    const [filename, stored] = [`${dist}/bundles/${name}`, `${dist}/${BYTECODE_FOLDER}/${name}.bin`];
    if (!bundles.has(name)) {
      if (!existsSync(stored)) return nodeRequire(filename);
      const module = { exports: {} };
      const script = new (require("node:vm").Script)(wrapped(readFileSync(filename, "utf8")), {
        filename,
        cachedData: readFileSync(stored),
      });
      script.runInThisContext()(module, module.exports, load, filename, `${dist}/bundles`);
      bundles.set(name, module.exports);
    }
    return bundles.get(name);
  }
  load(entry);
}

module.exports = { BYTECODE_FOLDER, launch, wrapped };
