// Node's ESM loader would be a third of a short run, so the command ships as CommonJS. esbuild splits a bundle only
// as ESM, so each of its chunks is converted afterwards.
import { transform } from "esbuild";

const PROLOGUE = `"use strict";
const __load = async (name) => name.startsWith("file:") ? require.import?.(name) ?? import(name) : require(name);`;
// Plain properties in place of esbuild's getters, which would slow every call between chunks.
const EPILOGUE = 'module.exports = Object.defineProperty({ ...module.exports }, "__esModule", { value: true });';

export async function toCommonJs(text) {
  // Such a module assigns its exports late, which the copy above would miss.
  if (text.includes("__esm("))
    throw new Error("a bundled library requires an ES module, which this build cannot convert");
  const { code } = await transform(text.replace(/^#!.*\n/, "").replace(/\bimport\(/g, "__load("), {
    format: "cjs",
    platform: "node",
    target: "node20.19",
    minifyWhitespace: true,
    minifySyntax: true,
    define: { "import.meta.dirname": "__dirname" },
    banner: `${/^#!.*\n/.exec(text)?.[0] ?? ""}${PROLOGUE}`,
    footer: EPILOGUE,
  });
  return code;
}
