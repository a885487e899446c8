import { existsSync, lstatSync, readFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { getOrAdd } from "./collections.js";
// A renderer gets no credentials: a pull request chooses the servers that it would send them to.
const INHERITED =
  /^(PATH|PATHEXT|SYSTEMROOT|HOME|USERPROFILE|XDG_(DATA|CONFIG|STATE|CACHE)_HOME|(ASDF|MISE|AQUA)_(\w+_)?(DIR|VERSION|CONFIG|FILE|FILENAME))$/i;
/** HOME stays, since a version manager's shim finds its programs there. These lead the renderers themselves away from it. */
const REDIRECTED =
  "TMPDIR HELM_CACHE_HOME HELM_CONFIG_HOME HELM_DATA_HOME HELMFILE_CACHE_HOME DOCKER_CONFIG KUSTOMIZE_PLUGIN_HOME".split(
    " ",
  );

export function programEnvironment(scratch: string): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    ...Object.fromEntries(REDIRECTED.map((name) => [name, scratch])),
    KUBECONFIG: join(scratch, "no-kubeconfig"),
    // The renderers live for a moment, and would spend a third of it collecting garbage.
    GOGC: "400",
    MISE_AUTO_INSTALL: "false",
    HELMFILE_DISABLE_INSECURE_FEATURES: "true",
    HELMFILE_UPGRADE_NOTICE_DISABLED: "true",
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "http:https",
  };
}

const PIN_FILES = ["mise.toml", ".mise.toml", ".mise/config.toml", ".tool-versions"];
// Only a version number: a `path:` or a backend of the repository's choosing would run its own program.
const PIN =
  /^"?(kustomize|kubectl|helm|helmfile|jsonnet|go-jsonnet)"?(?: *= *| +)"?(v?\d[\w.-]*|latest|system)"?\s*(?:#.*)?$/gm;

/** The versions that the project around a folder pins for asdf or mise, as a `.tool-versions` file. */
export function pinnedVersions(folder: string): string {
  const versions = new Map<string, string>();
  for (let above = folder, last = ""; above !== last; last = above, above = dirname(above)) {
    for (const file of PIN_FILES.map((name) => join(above, name))) {
      if (!existsSync(file) || !lstatSync(file).isFile()) continue;
      for (const [, name = "", version = ""] of readFileSync(file, "utf8").matchAll(PIN))
        getOrAdd(versions, name, () => version);
    }
  }
  return [...versions].map((pin) => `${pin.join(" ")}\n`).join("");
}
