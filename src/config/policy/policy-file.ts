import type { Change, Severity } from "../../api/rule.js";

/** The shape that schemas/policy.schema.json describes. */
export interface PolicyFile {
  version: 1;
  id: string;
  summary?: string;
  description?: string;
  match: {
    kinds?: string[];
    podTemplates?: true;
    namespaces?: string[];
    excludeNamespaces?: string[];
    names?: string[];
    targets?: string[];
    labels?: Record<string, string>;
    changes?: Change["type"][];
  };
  variables?: Record<string, string>;
  forEach?: string;
  deny: string;
  severity?: Severity;
  field?: string;
  message: string;
  remedy?: string;
}
