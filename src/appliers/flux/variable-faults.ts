import type { View } from "../../api/rule.js";
import { getObjects, getString, getStrings, type Json } from "../../base/json.js";
import { valueOf } from "../../kube/lookup.js";
import { describe, kindOf } from "../../kube/object.js";
import { isOlder, parseVersion, type Version } from "../../kube/version.js";
import type { Fault, Rendered, Unit } from "../../render/unit.js";
import type { Variables } from "./substitute.js";

const STRICT_SINCE: Version = [1, 9, 0];
/** An escaped dollar, or the start of an expression: its name, and what follows that. */
const OPENING = /\$\$|\$\{#?(\w*)([^}]?)/g;
const OPERATORS = ["", ":", "=", ",", "^", "/", "#", "%"];
const ESCAPE = "write $${…} where Flux is not meant to fill it in";

function textsIn(value: Json | undefined): string[] {
  if (typeof value === "string") return value.includes("${") && !value.startsWith("ENC[") ? [value] : [];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** Whether an unset variable stops the sync, by the controller that runs or that Git installs. */
function isStrictIn(cluster: View): boolean | undefined {
  const controller = valueOf(
    cluster.get({ kind: "Deployment.apps", namespace: "flux-system", name: "kustomize-controller" }),
  );
  const [container] = getObjects(controller, "spec.template.spec.containers");
  const gate = /StrictPostBuildSubstitutions=(true|false)/.exec(getStrings(container, "args").join())?.[1];
  const version = parseVersion(/:(v[\d.]+)/.exec(getString(container, "image") ?? "")?.[1]);
  return gate === undefined ? version && !isOlder(version, STRICT_SINCE) : gate === "true";
}

/** The expressions in an object that Flux cannot parse, or has no value for. */
export function variableFaults(
  { object, origin }: Rendered,
  { values, complete }: Variables,
  { root, applier }: Unit,
): Fault[] {
  const faults = new Map<string, Fault>();
  const owner = applier.owner ? describe(applier.owner) : "Flux";
  const common = { rule: "undefined-variable", severity: "error", file: origin?.file ?? root, object } as const;
  for (const [whole, name, next = ""] of textsIn(object).flatMap((text) => [...text.matchAll(OPENING)])) {
    if (name === undefined || /^\$\{(random|hidden|unreadable|encrypted)\b/.test(whole)) continue;
    const place = { ...common, key: `${kindOf(object)} ${object.metadata.name} ${whole}`, near: [whole] };
    // With no variable that we can see, Flux may not substitute at all.
    if (Object.keys(values).length === 0) continue;
    if (name === "" || !OPERATORS.includes(next)) {
      const message = `${describe(object)} holds ${whole}…}, which ${owner} cannot parse as a variable, so its sync stops`;
      faults.set(place.key, { ...place, message, remedy: ESCAPE });
    } else if (next === "" && complete && !Object.hasOwn(values, name)) {
      const uses = `${describe(object)} uses \${${name}}, which ${owner} does not define`;
      faults.set(place.key, {
        ...place,
        message: `${uses}, so its sync stops (kustomize-controller 1.9 or later is assumed; an earlier one leaves it empty)`,
        remedy: `define ${name} under postBuild if Flux is meant to fill it in; otherwise write $\${${name}}`,
        refine(cluster) {
          const isStrict = isStrictIn(cluster);
          if (isStrict === undefined) return {};
          return isStrict
            ? { message: `${uses}, so its sync stops` }
            : { severity: "warning", message: `${uses}, so Flux replaces it with nothing` };
        },
      });
    }
  }
  return [...faults.values()];
}
