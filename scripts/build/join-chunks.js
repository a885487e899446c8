// esbuild makes a chunk of every set of modules that different parts share, and each costs Node a millisecond to load.
import { build } from "esbuild";
import { createHash } from "node:crypto";
import { basename } from "node:path";

/** For each entry module, the chunks that it imports at once and no earlier one does. esbuild lists indirect ones too. */
export function chunksByStage(entryPoints, { outputs }) {
  const taken = new Set();
  return entryPoints.map((entryPoint) =>
    Object.values(outputs)
      .find((output) => output.entryPoint === entryPoint)
      .imports.filter(({ kind, external }) => kind === "import-statement" && !external)
      .map(({ path }) => basename(path))
      .filter((name) => !taken.has(name) && taken.add(name)),
  );
}

/** Bundles chunks into one, whose `parts` holds the exports of each by its name. `texts` has every chunk by name. */
export async function joinChunks(names, texts) {
  const members = {
    name: "members",
    setup(bundler) {
      bundler.onResolve({ filter: /./ }, ({ path }) =>
        names.includes(basename(path)) ? { path: basename(path), namespace: "chunk" } : { path, external: true },
      );
      bundler.onLoad({ filter: /./, namespace: "chunk" }, ({ path }) => ({ contents: texts.get(path) }));
    },
  };
  const contents = `${names.map((name, index) => `import * as part${index} from "./${name}";`).join("\n")}
    export const parts = { ${names.map((name, index) => `"${name}": { ...part${index} }`).join(", ")} };`;
  const { outputFiles } = await build({
    stdin: { contents },
    bundle: true,
    format: "esm",
    platform: "node",
    plugins: [members],
    write: false,
    logLevel: "error",
  });
  const { text } = outputFiles[0];
  return { name: `joined-${createHash("sha256").update(text).digest("hex").slice(0, 8)}.js`, text, names };
}

/** Points CommonJS code's `require` of each member at the joined chunk. */
export function requiringJoined(code, joined) {
  return code.replace(/require\("(\.\/(?:chunks\/)?)([\w-]+\.js)"\)/g, (call, folder, name) => {
    const home = joined.find(({ names }) => names.includes(name));
    return home ? `require("${folder}${home.name}").parts["${name}"]` : call;
  });
}
