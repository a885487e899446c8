// Bundles the command into dist/, and the library and the Action into dist/library/.
// Chunks load on demand, which keeps start-up short.
// Every library is bundled, so the package has no runtime dependency. It must stay so: in a global install from Git,
// which is how pre-commit installs, two npm processes race to unpack each dependency into one folder.
import { build } from "esbuild";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { bytecodeFolder, bytecodeOf, withChunkLoader } from "./build/bytecode.js";
import { toCommonJs } from "./build/commonjs.js";
import { chunksByStage, joinChunks, requiringJoined } from "./build/join-chunks.js";
import { loginOnly } from "./build/login-only.js";
import { noticesFor } from "./build/notices.js";

const root = join(import.meta.dirname, "..");
const dist = join(root, "dist");

// A run loads these one after another, and may stop after the first.
const STAGES = ["src/cli/main.ts", "src/git/revisions.ts", "src/run/steps.ts"];

// V8 reads JSON several times faster than it compiles the same data as code.
const jsonAsText = {
  name: "json-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.generated\.json$/ }, ({ path }) => ({
      contents: `export default JSON.parse(${JSON.stringify(readFileSync(path, "utf8"))});`,
    }));
  },
};

const settings = {
  absWorkingDir: root,
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  plugins: [loginOnly, jsonAsText],
  metafile: true,
  logLevel: "warning",
};

function write(path, content, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

function writeCode(path, code) {
  const isEntry = dirname(path) === dist;
  write(path, isEntry ? withChunkLoader(code) : code, isEntry ? 0o755 : 0o644);
  if (!isEntry) write(join(dist, bytecodeFolder(), `${basename(path)}.bin`), bytecodeOf(code));
}

async function buildCommand() {
  const entryPoints = { cli: "src/cli/main.ts", hook: "src/hook/main.ts" };
  const { outputFiles, metafile } = await build({ ...settings, entryPoints, outdir: dist, write: false });
  const texts = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  const joined = await Promise.all(chunksByStage(STAGES, metafile).map((names) => joinChunks(names, texts)));
  const files = [
    ...outputFiles.filter(({ path }) => !joined.some(({ names }) => names.includes(basename(path)))),
    ...joined.map(({ name, text }) => ({ path: join(dist, "chunks", name), text })),
  ];
  await Promise.all(
    files.map(async ({ path, text }) => writeCode(path, requiringJoined(await toCommonJs(text), joined))),
  );
  write(join(dist, "package.json"), '{ "type": "commonjs" }\n');
  write(join(dist, "THIRD-PARTY-NOTICES.txt"), noticesFor(Object.keys(metafile.inputs), root));
}

async function buildLibrary() {
  await build({
    ...settings,
    entryPoints: { index: "src/index.ts", action: "src/action/main.ts" },
    outdir: join(dist, "library"),
    external: ["@actions/core"],
    // Bundled CommonJS libraries still use require() for Node's own modules, and __filename.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    define: { __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
  });
  write(join(dist, "library/package.json"), '{ "type": "module" }\n');
}

const buildWorker = () =>
  build({ ...settings, entryPoints: ["src/manifest/parse-worker.ts"], outdir: dist, splitting: false, format: "cjs" });

rmSync(dist, { recursive: true, force: true });
await Promise.all([buildCommand(), buildLibrary(), buildWorker()]);
