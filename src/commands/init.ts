import { lstatSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { RunError } from "../base/errors.js";
import { CONFIG_FILE, CONFIG_FILES } from "../config/own-files.js";
import { findRepository } from "../git/repository.js";
import { remoteHostsIn } from "./remote-hosts.js";

const TEMPLATE = `# Every key is optional. Paths and globs start from the root of the repository.
version: 1

# Severities: error, warning, info or off. "lint-manifests rules" lists the rules.
# rules:
#   node-rollout: off
#   pdb-blocks-drain: error

# Files that are never applied to a cluster.
# exclude:
#   - docs/**

# Without these, targets are found from the layout. "lint-manifests targets" shows them.
# targets:
#   prod:
#     paths: [clusters/prod]
#     context: prod

# Findings that you accept. Each needs a reason, and may expire.
# suppressions:
#   - rule: pdb-blocks-drain
#     object: PodDisruptionBudget/shop/ledger
#     reason: The ledger fails over by hand before a drain.
#     expires: 2099-12-31
`;

const REMOTE = `
# Charts, artifacts and repositories are fetched from these, once this file is on the base branch.
remote:
  hosts:
`;

/** Writes a starting configuration at the root of the repository, and gives its path. */
export async function initConfig(cwd: string): Promise<string> {
  const root = findRepository(cwd)?.root ?? cwd;
  const existing = CONFIG_FILES.find((name) => lstatSync(join(root, name), { throwIfNoEntry: false }));
  if (existing) throw new RunError(`${join(root, existing)} already exists; edit it, or remove it first`);
  const file = join(root, CONFIG_FILE);
  const hosts = await remoteHostsIn(cwd);
  await writeFile(file, TEMPLATE + (hosts.length > 0 ? REMOTE + hosts.map((host) => `    - ${host}\n`).join("") : ""), {
    flag: "wx",
  });
  return file;
}
