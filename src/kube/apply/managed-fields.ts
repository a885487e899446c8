import {
  equal,
  get,
  getObject,
  getObjects,
  getString,
  isObject,
  parseJson,
  toPath,
  type Json,
  type JsonObject,
  type PathLike,
} from "../../base/json.js";
import { annotation, type KubeObject } from "../object.js";
import { LAST_APPLIED } from "../secret.js";
import type { Applier } from "./applier.js";

/** One entry of `metadata.managedFields`, or the part of it that lies at some path. */
export interface Manager {
  name: string;
  /** `Apply` for server-side apply, `Update` for every other write. */
  operation: string;
  subresource: string | undefined;
  time: string | undefined;
  /** A FieldsV1 tree: `f:<field>`, `k:<keys of a list item>`, `v:<member of a set>` and `.` for the node itself. */
  fields: JsonObject;
}

export type ApplyMode = "server-side" | "client-side";

/** The managers that each tool writes as. Where the tool is unknown, the first that an object has is taken. */
const TOOL_MANAGERS: Record<Exclude<Applier["tool"], "unknown"> | "kubectl", readonly string[]> = {
  flux: ["kustomize-controller"],
  argocd: ["argocd-controller", "argocd-application-controller"],
  helm: ["helm-controller", "helm"],
  kubectl: ["kubectl", "kubectl-client-side-apply"],
};

/** Empty where the object was read without managedFields, which leaves ownership unknown. */
export function managersOf(object: KubeObject): Manager[] {
  return getObjects(object, "metadata.managedFields").map((entry) => ({
    name: getString(entry, "manager") ?? "",
    operation: getString(entry, "operation") ?? "",
    subresource: getString(entry, "subresource"),
    time: getString(entry, "time"),
    fields: getObject(entry, "fieldsV1") ?? {},
  }));
}

/** The items that a manager holds in a list merged by key. A list that is owned whole has none. */
export function keyedItems(fields: JsonObject): { key: JsonObject; fields: JsonObject }[] {
  return Object.entries(fields).flatMap(([member, inner]) => {
    const key = member.startsWith("k:") ? parseJson(member.slice(2)) : undefined;
    return isObject(key) && isObject(inner) ? [{ key, fields: inner }] : [];
  });
}

function fieldsOfItem(fields: JsonObject, item: Json | undefined): JsonObject | undefined {
  if (!isObject(item)) return getObject(fields, [`v:${JSON.stringify(item)}`]);
  return keyedItems(fields).find(({ key }) => Object.keys(key).every((name) => equal(key[name], item[name])))?.fields;
}

/** Whether these managers hold a map or list as one value, rather than part by part. */
export function ownedWhole(managers: readonly Manager[]): boolean {
  return managers.length > 0 && managers.every(({ fields }) => Object.keys(fields).length === 0);
}

/** Narrows the managers of a map or list to those of one field or item, which `container` holds at `segment`. */
export function ownersWithin(
  managers: readonly Manager[],
  container: Json | undefined,
  segment: string | number,
): readonly Manager[] {
  if (ownedWhole(managers)) return managers;
  return managers.flatMap((manager) => {
    const fields =
      typeof segment === "string"
        ? getObject(manager.fields, [`f:${segment}`])
        : fieldsOfItem(manager.fields, get(container, [segment]));
    return fields ? [{ ...manager, fields }] : [];
  });
}

/** The managers that own a path, a part of it, or an atomic value around it. Their `fields` start at the path. */
export function ownersAt(object: KubeObject, path: PathLike): readonly Manager[] {
  let managers: readonly Manager[] = managersOf(object).filter(({ fields }) => Object.keys(fields).length > 0);
  let container: Json | undefined = object;
  for (const segment of toPath(path)) {
    managers = ownersWithin(managers, container, segment);
    container = get(container, [segment]);
  }
  return managers;
}

/** Whether Flux, Argo CD, Helm or `kubectl apply` writes under this name. */
export function isApplier({ name, subresource }: Manager): boolean {
  return subresource === undefined && Object.values(TOOL_MANAGERS).some((names) => names.includes(name));
}

/** The names under which the applier has written to this object. */
function ownNames(applier: Applier, live: KubeObject): readonly string[] {
  const managers = managersOf(live).filter(({ subresource }) => subresource === undefined);
  if (applier.tool !== "unknown") return TOOL_MANAGERS[applier.tool];
  const known = Object.values(TOOL_MANAGERS).find((names) => managers.some(({ name }) => names.includes(name)));
  if (known) return known;
  // A pipeline may choose its own name. It then applies more of the object than anything else does.
  const size = ({ fields }: Manager): number => JSON.stringify(fields).length;
  const [widest] = managers.filter(({ operation }) => operation === "Apply").sort((a, b) => size(b) - size(a));
  return widest ? [widest.name] : [];
}

/** Makes a test for the managers of `live` whose fields count as the applier's own. */
export function actsFor(applier: Applier, live: KubeObject): (manager: Manager) => boolean {
  const names = ownNames(applier, live);
  // Flux takes over what kubectl wrote, unless it is told to merge.
  const adopts =
    names === TOOL_MANAGERS.flux && annotation(live, "kustomize.toolkit.fluxcd.io/ssa")?.toLowerCase() !== "merge";
  return ({ name, subresource }) =>
    subresource === undefined && (names.includes(name) || (adopts && /^(kubectl|before-first-apply)/.test(name)));
}

/** From the applier's settings, else from the traces on the live object. Undefined where neither tells. */
export function applyMode(applier: Applier, live: KubeObject | undefined): ApplyMode | undefined {
  if (applier.serverSide !== undefined) return applier.serverSide ? "server-side" : "client-side";
  if (applier.tool === "flux") return "server-side";
  if (applier.tool === "argocd") return "client-side";
  if (!live) return undefined;
  if (annotation(live, LAST_APPLIED) !== undefined) return "client-side";
  const own = managersOf(live).filter(actsFor(applier, live));
  if (own.length === 0) return undefined;
  return own.some(({ operation }) => operation === "Apply") ? "server-side" : "client-side";
}

/** What client-side apply last sent. Undefined where that is not recorded, or was withheld as a Secret's is. */
export function lastApplied(live: KubeObject): JsonObject | undefined {
  const sent = parseJson(annotation(live, LAST_APPLIED) ?? "");
  return isObject(sent) && sent.kind !== undefined ? sent : undefined;
}
