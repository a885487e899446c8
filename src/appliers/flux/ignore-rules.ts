import { getObject, getString, getStrings, type JsonObject } from "../../base/json.js";
import type { IgnoredFields } from "../../kube/apply/applier.js";
import { annotation, groupOf, label, versionOf, type KubeObject } from "../../kube/object.js";

/** A pattern that is more than a list of names, or a selector that is more than equalities, is taken to match. */
function selects(target: JsonObject, object: KubeObject): boolean {
  const { apiVersion, kind, metadata } = object;
  const fields = {
    group: groupOf(apiVersion),
    version: versionOf(apiVersion),
    kind,
    name: metadata.name,
    namespace: metadata.namespace,
  };
  const isNamed = Object.entries(fields).every(([key, actual]) => {
    const wanted = getString(target, key)?.replace(/^\^?\(?|\)?\$?$/g, "");
    return !wanted || /[*+?[(\\]/.test(wanted) || wanted.split("|").includes(actual ?? "");
  });
  const holds = (key: string, read: typeof label): boolean =>
    (getString(target, key) ?? "").split(",").every((term) => {
      const [, name, operator, value] = /^\s*([\w./-]+)\s*(==?|!=)\s*([\w.-]*)\s*$/.exec(term) ?? [];
      return name === undefined || (read(object, name) === value) === (operator !== "!=");
    });
  return isNamed && holds("labelSelector", label) && holds("annotationSelector", annotation);
}

export function ignoreRules(rules: JsonObject[], onApply: boolean): IgnoredFields[] {
  return rules.map((rule) => {
    const only = getObject(rule, "target");
    return {
      pointers: getStrings(rule, "paths"),
      managers: [],
      onApply,
      only,
      isFor: (object) => selects(only ?? {}, object),
    };
  });
}
