import { loadConfig, type Config } from "../config/config.js";
import { pathInside, type Revisions } from "../git/comparison.js";
import type { RunSettings } from "./options.js";

/** The configuration, as this run's other options narrow it. */
export async function readConfig(revisions: Revisions, settings: RunSettings): Promise<Config> {
  const config = await loadConfig(revisions, settings.config);
  const { live, cwd = "." } = settings.live;
  // A dump that lies in the repository is live state, not something to apply.
  const dumps = new Set(live?.map((file) => pathInside(revisions.root, cwd, file)));
  return { ...config, includes: (file) => !dumps.has(file) && config.includes(file) };
}
