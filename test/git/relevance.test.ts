import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { compare } from "../../src/git/compare.js";
import { lint } from "../../src/run/lint.js";
import { lacks } from "../support/programs.js";
import { createRepository } from "../support/repository.js";
import { configMap, fluxKustomization, poolChart } from "../support/samples.js";

const PROSE = { "README.md": "old", "app/notes.txt": "old", "app/run.sh": "old" };
const plain = { ...PROSE, "app/map.yaml": configMap("map") };
const built = (fields = {}) => ({ ...plain, "app/kustomization.yaml": { resources: ["map.yaml"], ...fields } });
const copying = (file) => [{ name: "copied", namespace: "shop", files: [file] }];
const GENERATOR = { apiVersion: "builtin", kind: "ConfigMapGenerator", metadata: { name: "made" }, files: ["run.sh"] };
const TEMPLATE = `apiVersion: v1
kind: ConfigMap
metadata: { name: notes, namespace: shop }
data:
  notes: {{ .Files.Get "notes.txt" | quote }}
`;
const chart = { ...PROSE, ...poolChart("app"), "app/templates/notes.yaml": TEMPLATE };

const SIDES = {
  "the working tree": () => ({}),
  "--staged": ({ git }) => (git("add", "--all"), { staged: true }),
  "--head": ({ commit }) => ({ base: "HEAD~1", head: commit() }),
};

describe.concurrent.skipIf(lacks("kustomize") || lacks("helm")).for(Object.keys(SIDES))("from %s", (side) => {
  /** Whether the run goes on to read manifests, and whether reading them all finds anything that changed. */
  async function outcomeOf(files, edits, links = {}) {
    const repository = createRepository(files);
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(repository.root, path));
    repository.commit();
    repository.write(edits);
    // A run from a subfolder judges the whole repository too.
    const cwd = join(repository.root, "elsewhere");
    mkdirSync(cwd);
    const options = { cwd, ...SIDES[side](repository) };
    const { plan, findings, skipped } = await lint({ ...options, shortcuts: false });
    return {
      reads: (await compare(options)).mayTouchManifests(),
      matters: [...plan, ...findings, ...skipped].length > 0,
    };
  }

  test.for([
    ["prose beside manifests", plain, { "README.md": "new", "app/notes.txt": null, "docs/new.md": "new" }],
    [
      "a script that no kustomization names",
      built({ configMapGenerator: copying("notes.txt") }),
      { "app/run.sh": "new" },
    ],
    ["prose outside a chart", chart, { "README.md": "new" }],
  ])("nothing is read for %s", async ([, files, edits], { expect }) => {
    expect(await outcomeOf(files, edits)).toEqual({ reads: false, matters: false });
  });

  test.for([
    ["a file that a kustomization copies", built({ configMapGenerator: copying("run.sh") }), { "app/run.sh": "new" }],
    [
      "a file that a generator copies",
      { ...built({ generators: ["made.yaml"] }), "app/made.yaml": GENERATOR },
      { "app/run.sh": "new" },
    ],
    [
      "a file that a kustomization copies through a link",
      built({ configMapGenerator: copying("link.txt") }),
      { "app/run.sh": "new" },
      { "app/link.txt": "run.sh" },
    ],
    ["a file in a chart", chart, { "app/notes.txt": "new" }],
    [
      "the last file of a folder that Flux applies",
      { "clusters/prod/apps.yaml": fluxKustomization("apps", "./apps"), "apps/.gitkeep": "" },
      { "apps/.gitkeep": null },
    ],
  ])("everything is read for %s", async ([, files, edits, links], { expect }) => {
    expect(await outcomeOf(files, edits, links)).toEqual({ reads: true, matters: true });
  });
});
