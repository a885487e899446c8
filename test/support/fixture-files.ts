import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "./repository.js";

const FIXTURES = join(PROJECT_ROOT, "fixtures");

/** Every YAML file of the fixtures, relative to their folder. */
export const fixtureFiles = readdirSync(FIXTURES, { recursive: true })
  .filter((file) => /\.ya?ml$/.test(file))
  .sort();

export const fixtureText = (file) => readFileSync(join(FIXTURES, file), "utf8");
