import type { KubeObject } from "../../src/rule-kit/index.js";
import type { Check } from "./update.js";

/** What the API server, or a webhook, holds fixed in one kind. */
export interface Guard {
  /** The fields that the checks read. A change that touches none of them is not looked at. */
  watches: readonly string[];
  /** Fills in the defaults that depend on the kind or on other fields. */
  fill?: (object: KubeObject) => KubeObject;
  checks: readonly Check[];
  /** Default: delete the object, or rename it. */
  remedy?: (object: KubeObject) => string;
}
