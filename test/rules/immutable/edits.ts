// Every small edit of a sample, worked out from the sample, the object that the server stored, and its OpenAPI.
import { equal, formatPath, get, isObject } from "../../../src/base/json.js";
import { withValue } from "../../../src/base/with-value.js";
import { parseQuantity } from "../../../src/kube/quantity.js";

const NOT_EDITED = /^(apiVersion|kind|status|metadata\.(?!labels|annotations).*|.*last-applied.*)$/;

function resolve(schema, document) {
  const reference = schema?.$ref ?? schema?.allOf?.[0].$ref;
  if (!reference) return schema ?? {};
  const name = reference.split("/").at(-1);
  return { ...document.components.schemas[name], isQuantity: name.endsWith(".Quantity") };
}

/** Other values for a field that is set. A quantity is raised, lowered, and written another way. */
function mutations(value, schema) {
  if (schema.enum) return schema.enum.filter((other) => other !== value).slice(0, 3);
  if (schema.isQuantity) {
    const thousandths = parseQuantity(value) / 1_000_000n;
    return [`${thousandths * 2n}m`, `${thousandths / 2n}m`, `${thousandths}m`];
  }
  if (typeof value === "boolean") return [!value];
  if (typeof value === "number") return [value + 1, value - 1];
  if (typeof value === "string") return [/^[\d.]+$/.test(value) ? value.replace(/\d+$/, (n) => +n + 1) : `${value}x`];
  if (Array.isArray(value)) return value.length > 1 ? [value.toReversed()] : [];
  return schema.additionalProperties ? [{ ...value, added: "1" }] : [];
}

/** Values for a field that is not set: its zero, and the smallest one that means something. */
function additions(schema, document) {
  if (schema.enum) return schema.enum.slice(0, 3);
  if (schema.isQuantity) return ["1"];
  const first = (inner) => additions(resolve(inner, document), document).at(-1);
  switch (schema.type) {
    case "boolean":
      return [false, true];
    case "integer":
      return [0, 1];
    case "array":
      return [[], [first(schema.items)]];
    case "object": {
      if (schema.additionalProperties) return [{}, { added: first(schema.additionalProperties) }];
      const required = (schema.required ?? []).map((key) => [key, first(schema.properties[key])]);
      return required.length > 0 ? [Object.fromEntries(required)] : [{}];
    }
    default:
      return ["", "added"];
  }
}

function merged(value, patch) {
  if (!isObject(patch)) return patch ?? undefined;
  return Object.keys(patch).reduce((map, key) => withValue(map, [key], merged(map[key], patch[key])), value ?? {});
}

/** `{ name, head }` for each edit. The sample's own `edits` are merge patches, for those that take several fields. */
export function editsOf({ object, edits = [], skip = /^$/, grows = true }, stored, document) {
  const root = Object.values(document.components.schemas).find((schema) =>
    schema["x-kubernetes-group-version-kind"]?.some(({ kind }) => kind === object.kind),
  );
  const heads = new Map(edits.map((patch) => [JSON.stringify(patch), merged(object, patch)]));
  const set = (path, value) =>
    heads.set(`${formatPath(path)} = ${JSON.stringify(value)}`, withValue(object, path, value));

  function visit(path, schema) {
    if (path.length > 0 && [NOT_EDITED, skip].some((pattern) => pattern.test(formatPath(path)))) return;
    const [declared, filled] = [get(object, path), get(stored, path)];
    if (declared === undefined) {
      if (filled !== undefined) for (const value of [filled, ...mutations(filled, schema)]) set(path, value);
      if (grows) for (const value of additions(schema, document)) set(path, value);
      return;
    }
    if (path.length > 0 && formatPath(path) !== "metadata") {
      for (const value of [undefined, ...mutations(declared, schema)]) set(path, value);
    }
    if (typeof declared !== "object") return;
    const keys = Array.isArray(declared) ? declared.keys() : Object.keys({ ...schema.properties, ...declared });
    for (const key of keys) {
      visit([...path, key], resolve(schema.properties?.[key] ?? schema.items ?? schema.additionalProperties, document));
    }
  }

  visit([], root);
  return [...heads].filter(([, head]) => !equal(head, object)).map(([name, head]) => ({ name, head }));
}
