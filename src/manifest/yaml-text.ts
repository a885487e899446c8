import { stringify } from "yaml";
import type { Json } from "../base/json.js";

/** YAML 1.1 quotes `on` and `no`, which Kubernetes would read as booleans. */
export const yamlText = (value: Json): string =>
  stringify(value, { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false });
