import { getObject, getObjects, getStrings, type JsonObject } from "../../base/json.js";

/** `old=new:tag`, `name:tag` or `name@digest`. */
function imageEdit(text: string): JsonObject {
  const [, name, newName = "", newTag, digest] = /^(?:([^=]+)=)?(.+?)(?::([\w.-]+))?(?:@(.+))?$/.exec(text) ?? [];
  return JSON.parse(JSON.stringify({ name: name ?? newName, newName: name && newName, newTag, digest })) as JsonObject;
}

export function kustomizeEdits(source: JsonObject): JsonObject {
  const {
    namePrefix,
    nameSuffix,
    namespace,
    commonLabels,
    commonAnnotations,
    patches,
    components,
    labelWithoutSelector,
    labelIncludeTemplates,
  } = getObject(source, "kustomize") ?? {};
  const labels =
    labelWithoutSelector === true && commonLabels
      ? { labels: [{ pairs: commonLabels, includeTemplates: labelIncludeTemplates }] }
      : { commonLabels };
  const edits = {
    ...{ namePrefix, nameSuffix, namespace, commonAnnotations, patches, components, ...labels },
    images: getStrings(source, "kustomize.images").map(imageEdit),
    replicas: getObjects(source, "kustomize.replicas").map(({ name, count }) => ({ name, count: Number(count) })),
  };
  return Object.fromEntries(
    Object.entries(edits).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)),
  );
}
