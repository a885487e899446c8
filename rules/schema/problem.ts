import type { FieldEdit, Json, Path, Severity } from "../../src/rule-kit/index.js";

/** One thing that is wrong with an object, whether or not the change caused it. */
export interface Problem {
  cause: "unknown-field" | "type" | "value" | "required" | "duplicate" | "relation" | "metadata";
  /** The field to point at. */
  path: Path;
  /** The value that was judged, where that is more than `path`: the map that lacks a field, a rule's `self`. */
  scope?: Path;
  /** The other side of a conflict, to point at where that is the side that changed. */
  alsoAt?: Path;
  /** Follows the field's path: "must be an integer". Holds no list index, so that a moved item keeps its problem. */
  says: string;
  fix: string;
  /** Where just one edit can have been meant. */
  edit?: FieldEdit | undefined;
  /** Default: error. */
  severity?: Severity;
  /** The field that an unknown one was meant to be. */
  meant?: string;
}

export function missing(scope: Path, field: string, why = ""): Problem {
  return { cause: "required", path: [...scope, field], scope, says: `is required${why}`, fix: `set ${field}` };
}

export function invalid(path: Path, says: string, fix: string): Problem {
  return { cause: "value", path, says, fix };
}

/** A conflict between the fields under `scope`. */
export function conflict(scope: Path, path: Path, says: string, fix: string): Problem {
  return { cause: "relation", path: [...scope, ...path], scope, says, fix };
}

/** Whether fields that Git does not set could cure it. */
export const dependsOnWhole = ({ cause }: Problem): boolean => cause === "required" || cause === "relation";

/** The causes that the server holds against a custom resource on every update that touches their value. */
export const canRatchet = ({ cause }: Problem): boolean =>
  cause === "value" || cause === "required" || cause === "relation";

/** A scalar, short enough for a sentence. */
export function quote(value: Json | undefined): string {
  const text = JSON.stringify(value ?? null);
  return text.length > 80 ? `${text.slice(0, 76)}..."` : text;
}
