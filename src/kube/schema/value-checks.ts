// Checks single values with ajv. Compiling a whole kind would cost more than the rest of a run, so each node gets a
// validator when it is first met, and nodes that say the same share one.
import { Ajv, type ErrorObject, type ValidateFunction } from "ajv";
import { getOrAdd } from "../../base/collections.js";
import { isObject, type Json, type JsonObject } from "../../base/json.js";
import { parseQuantity } from "../quantity.js";
import { formatKey, FORMATS } from "./formats.js";
import type { Schema } from "./schema.js";

export type ValueError = ErrorObject<string, Record<string, Json | undefined>>;
export type PatternCompiler = (source: string) => { test(text: string): boolean } | undefined;

/** A repository has few distinct quantities, and parsing one is slow. */
const quantities = new Map<string, boolean>();

const STRING_FORMATS: typeof FORMATS = {
  ...FORMATS,
  // Go's decoder passes over line breaks.
  byte: (text) => FORMATS.byte?.(text.replace(/[\r\n]/g, "")) === true,
  quantity: (text) => getOrAdd(quantities, text, () => parseQuantity(text) !== undefined),
};
const INT32 = { type: "number", validate: (value: number) => value >= -(2 ** 31) && value < 2 ** 31 } as const;
const COPIED = /^(type|enum|pattern|required|multipleOf|(min|max)(Length|Items|Properties))$/;

/** OpenAPI's dialect as the JSON Schema that ajv reads, less the keywords that limit nothing. */
function toJsonSchema(raw: Json | undefined): JsonObject {
  const schema: JsonObject = {};
  for (const [keyword, value] of Object.entries(isObject(raw) ? raw : {})) {
    if (COPIED.test(keyword)) schema[keyword] = value;
    else if (keyword === "not" || keyword === "items") schema[keyword] = toJsonSchema(value);
    else if (/^(all|any|one)Of$/.test(keyword) && Array.isArray(value)) schema[keyword] = value.map(toJsonSchema);
    else if (keyword === "properties" && isObject(value)) {
      schema.properties = Object.fromEntries(Object.entries(value).map(([key, field]) => [key, toJsonSchema(field)]));
    } else if (keyword === "format" && typeof value === "string") {
      if (value === "int32" || Object.hasOwn(STRING_FORMATS, formatKey(value))) schema.format = formatKey(value);
    } else if (typeof value === "number" && /^(m|exclusiveM)(in|ax)imum$/.test(keyword)) {
      const exclusive = `exclusiveM${keyword.slice(1)}`;
      schema[isObject(raw) && raw[exclusive] === true ? exclusive : keyword] = value;
    }
  }
  return schema;
}

function typeOf({ intOrString, format, type }: Schema): Json | undefined {
  return intOrString ? ["integer", "string"] : format === "quantity" ? ["number", "string"] : type;
}

/** Most nodes ask only for a string or a map, which needs no validator. */
function isPlainlyRight(value: Json, { type, format, constraints, intOrString }: Schema): boolean {
  if (format !== undefined || constraints !== undefined || intOrString === true) return false;
  return type === "string" ? typeof value === "string" : type === "object" && isObject(value);
}

export class ValueChecks {
  private readonly byNode = new WeakMap<Schema, ValidateFunction | undefined>();
  private readonly byText = new Map<string, ValidateFunction | undefined>();
  private readonly ajv: Ajv;

  /** `patterns` is asked only once a schema has one, so that RE2 need not be loaded before. */
  constructor(private readonly patterns: () => PatternCompiler) {
    const regExp = (source: string): { test(text: string): boolean; toString(): string } => {
      const pattern = patterns()(source);
      // ajv tells patterns apart by their text.
      return { test: (text) => pattern?.test(text) ?? true, toString: () => source };
    };
    this.ajv = new Ajv({
      meta: false,
      validateSchema: false,
      strict: false,
      logger: false,
      messages: false,
      ownProperties: true,
      multipleOfPrecision: 9,
      formats: { ...STRING_FORMATS, int32: INT32 },
      code: { optimize: false, regExp: Object.assign(regExp, { code: "re2" }) },
    });
  }

  private compile(node: Schema): ValidateFunction | undefined {
    const type = typeOf(node);
    const schema = toJsonSchema({ ...(type && { type }), format: node.format, ...node.constraints });
    const text = JSON.stringify(schema);
    if (text.includes('"pattern"')) this.patterns();
    return getOrAdd(this.byText, text, () => {
      try {
        return this.ajv.compile(schema);
      } catch {
        // A malformed schema is the fault of its CRD, not of the objects.
        return undefined;
      }
    });
  }

  /** The first thing that is wrong with the value itself, whatever its fields or items hold. */
  errorOf(value: Json, node: Schema): ValueError | undefined {
    if (isPlainlyRight(value, node)) return undefined;
    let validate = this.byNode.get(node);
    if (!validate) this.byNode.set(node, (validate = this.compile(node)));
    if (!validate || validate(value)) return undefined;
    const errors = (validate.errors ?? []) as ValueError[];
    // Of a failed `anyOf` or `oneOf`, the errors of the branches come first.
    return errors.at(-1);
  }
}
