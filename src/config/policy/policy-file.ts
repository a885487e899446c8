import type { Change, Severity } from "../../api/rule.js";

/** The shape that schemas/policy.schema.json describes. */
export interface PolicyFile {
  version: 1;
  id: string;
  summary?: string;
  description?: string;
  match: {
    kinds: string[];
    namespaces?: string[];
    names?: string[];
    targets?: string[];
    labels?: Record<string, string>;
    changes?: Change["type"][];
  };
  deny: string;
  severity?: Severity;
  field?: string;
  message: string;
  remedy?: string;
}
