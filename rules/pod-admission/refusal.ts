import { type FieldEdit, getString, type JsonObject, type KubeObject, type Path } from "../../src/rule-kit/index.js";

/** One reason for which the API server refuses a pod. */
export interface Refusal {
  /** The Namespace, LimitRange or ResourceQuota that asks for it. */
  by: KubeObject;
  /** From the pod's spec. */
  path: Path;
  /** Holds no list index, so that it stays the same when containers move. */
  says: string;
  fix: string;
  /** Its path starts at the pod's spec too. */
  edit?: FieldEdit;
  /** The same for two refusals that differ only in their amounts. */
  key: string;
}

export const containerName = (container: JsonObject): string => `container ${getString(container, "name") ?? ""}`;
