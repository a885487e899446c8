import {
  get,
  getList,
  getObject,
  getObjects,
  getString,
  isUnresolved,
  LABEL_VALUE,
  QUALIFIED_NAME,
  type Json,
  type KubeObject,
  type Path,
  type Syntax,
} from "../../src/rule-kit/index.js";
import { conflict, invalid, missing, quote, type Problem } from "./problem.js";

const ANNOTATION_KEY: Syntax = { ...QUALIFIED_NAME, accepts: (key) => QUALIFIED_NAME.accepts(key.toLowerCase()) };
const MAX_ANNOTATION_BYTES = 256 * 1024;

/** Collects the problems of one object. */
export class Checklist {
  readonly problems: Problem[] = [];

  constructor(readonly object: KubeObject) {}

  add(problem: Problem): void {
    this.problems.push(problem);
  }

  /** A value that is no string has been reported already, or is allowed. */
  syntax(text: Json | undefined, syntax: Syntax, what: string, at: Path, ...within: Path): void {
    if (typeof text !== "string" || syntax.accepts(text) || isUnresolved(text)) return;
    const problem = invalid([...at, ...within], `is not a valid ${what}: ${quote(text)}`, `use ${syntax.description}`);
    this.add({ ...problem, cause: "metadata" });
  }

  labels(...at: Path): void {
    const labels = getObject(this.object, at) ?? {};
    for (const key in labels) {
      this.syntax(key, QUALIFIED_NAME, "label key", at, key);
      this.syntax(labels[key], LABEL_VALUE, "label value", at, key);
    }
  }

  /** The labels and annotations of the object, or of a template in it. */
  metadata(owner: Path): void {
    this.labels(...owner, "metadata", "labels");
    const at = [...owner, "metadata", "annotations"];
    let bytes = 0;
    for (const [key, value] of Object.entries(getObject(this.object, at) ?? {})) {
      this.syntax(key, ANNOTATION_KEY, "annotation key", at, key);
      bytes += key.length + (typeof value === "string" ? Buffer.byteLength(value) : 0);
    }
    if (bytes > MAX_ANNOTATION_BYTES) {
      this.add({ ...invalid(at, "must hold at most 256 KiB", "move the bulk to a ConfigMap"), cause: "metadata" });
    }
  }

  labelSelector(...at: Path): void {
    this.labels(...at, "matchLabels");
    getObjects(get(this.object, at), "matchExpressions").forEach((expression, index) => {
      const item = [...at, "matchExpressions", index];
      const [operator = "", { length }] = [getString(expression, "operator"), getList(expression, "values")];
      if (expression.key) this.syntax(expression.key, QUALIFIED_NAME, "label key", item, "key");
      if (/^(Not)?In$/.test(operator)) {
        if (length === 0) this.add(missing(item, "values", ` with the operator ${operator}`));
      } else if (/^(Exists|DoesNotExist)$/.test(operator)) {
        if (length > 0) this.add(conflict(item, ["values"], `must be empty with ${operator}`, "remove it"));
      } else if (operator !== "" && !isUnresolved(operator)) {
        const says = `must be In, NotIn, Exists or DoesNotExist, but is ${quote(operator)}`;
        this.add(invalid([...item, "operator"], says, "use one of those operators"));
      }
    });
  }

  /** A number within bounds. Any other type is left to the schema. */
  between(value: Json | undefined, least: number, most: number, at: Path, ...within: Path): void {
    if (typeof value !== "number" || (value >= least && value <= most)) return;
    const range = most === Infinity ? `at least ${least}` : `from ${least} to ${most}`;
    this.add(
      invalid([...at, ...within], `must be ${range}, but is ${value}`, `use a number ${range.replace("at", "of at")}`),
    );
  }

  /** At most one of the fields may be set. */
  exclusive(map: Json | undefined, fields: readonly string[], at: Path): void {
    const [first, second] = fields.filter((field) => (get(map, [field]) ?? "") !== "");
    if (first && second) this.add(conflict(at, [second], `cannot be set together with ${first}`, "remove one of them"));
  }
}
