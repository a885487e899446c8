// Compiling our chunks would be a fifth of a short run. So the build stores V8's bytecode beside them, for the Node that
// runs it, which for a hook or a clone is the one that they will run on.
import { Script } from "node:vm";
import { setFlagsFromString } from "node:v8";

// The next three functions are copied into the command as text, so they use nothing but each other and their arguments.

export function bytecodeFolder() {
  return `bytecode/${process.versions.v8}-${process.platform}-${process.arch}`;
}

function wrapped(code) {
  return `(function (module, exports, require, __filename, __dirname) {${code}\n})`;
}

/** A `require` that takes chunks from their bytecode. V8 refuses bytecode that does not fit, and compiles the text. */
function chunkLoader(require, dist) {
  const { existsSync, readFileSync } = require("node:fs");
  if (!existsSync(`${dist}/${bytecodeFolder()}`)) {
    if (!process.argv.includes("--no-cache")) require("node:module").enableCompileCache?.();
    return require;
  }
  const modules = new Map();
  // Code that is compiled by hand has no import() of its own.
  load.import = (url) => import(url);
  return load;

  function load(specifier) {
    if (!specifier.startsWith("./")) return require(specifier);
    const name = specifier.slice(specifier.lastIndexOf("/") + 1);
    if (!modules.has(name)) {
      const [module, filename] = [{ exports: {} }, `${dist}/chunks/${name}`];
      const stored = `${dist}/${bytecodeFolder()}/${name}.bin`;
      const options = { filename, cachedData: existsSync(stored) ? readFileSync(stored) : undefined };
      const run = new (require("node:vm").Script)(wrapped(readFileSync(filename, "utf8")), options).runInThisContext();
      run(module, module.exports, load, filename, `${dist}/chunks`);
      modules.set(name, module);
    }
    return modules.get(name).exports;
  }
}

export function withChunkLoader(entryCode) {
  const [, shebang, code] = /^(#!.*\n)([^]*)$/.exec(entryCode);
  const loader = [bytecodeFolder, wrapped, chunkLoader].join("\n");
  return `${shebang}"use strict";\n${loader}\n((require) => {${code}\n})(chunkLoader(require, __dirname));\n`;
}

export function bytecodeOf(code) {
  // V8 would leave out the functions that have not run yet. The flag must be back before it stamps the result.
  setFlagsFromString("--no-lazy");
  const script = new Script(wrapped(code));
  setFlagsFromString("--lazy");
  return script.createCachedData();
}
