import { findAll } from "../../../base/find-all.js";
import { get, getObject, getString, itemsAt, type Json, type JsonObject, type Path } from "../../../base/json.js";
import { type KubeObject, type Ref, splitKind } from "../../object.js";
import { classOf, referenceIn, WORKER_LISTS, type WorkerList } from "../cluster-api.js";

export type Role = "infrastructure" | "controlPlane" | WorkerList;

/** A field of an object in Git, for a finding to point at. */
export interface FieldAt {
  object: KubeObject;
  path: Path;
}

export interface Entry {
  item: JsonObject;
  path: Path;
}

/** The infrastructure, the control plane or one worker of a Cluster's topology. */
export interface Part extends Entry {
  role: Role;
  /** A worker's name, or else words. */
  name: string;
}

/** A template that a ClusterClass names for a part. */
export interface Slot {
  name: "infrastructure" | "bootstrap" | "controlPlane";
  ref: Ref;
  apiVersion: string;
  path: Path;
}

export const isWorker = (role: Role): role is WorkerList => role !== "infrastructure" && role !== "controlPlane";

export function partsOf(cluster: KubeObject | undefined): Part[] {
  if (!classOf(cluster)) return [];
  const plane = ["spec", "topology", "controlPlane"];
  return [
    { role: "infrastructure", name: "the infrastructure", item: {}, path: ["spec", "topology"] },
    { role: "controlPlane", name: "the control plane", item: getObject(cluster, plane) ?? {}, path: plane },
    ...WORKER_LISTS.flatMap((role) =>
      itemsAt(cluster, ["spec", "topology", "workers", role]).map((entry) => ({
        role,
        name: getString(entry.item, "name") ?? "",
        ...entry,
      })),
    ),
  ];
}

/** What a ClusterClass says of a role: for a worker, of the worker class with that name. */
export function classEntry(
  clusterClass: KubeObject | undefined,
  role: Role,
  name: Json | undefined,
): Entry | undefined {
  if (isWorker(role)) return itemsAt(clusterClass, ["spec", "workers", role]).find(({ item }) => item.class === name);
  const item = getObject(clusterClass, ["spec", role]);
  return item && { item, path: ["spec", role] };
}

const SLOTS: Record<"infrastructure" | "controlPlane" | "worker", [Slot["name"], string][]> = {
  infrastructure: [["infrastructure", ""]],
  controlPlane: [
    ["controlPlane", ""],
    ["infrastructure", "machineInfrastructure"],
  ],
  worker: [
    ["bootstrap", "{template.,}bootstrap"],
    ["infrastructure", "{template.,}infrastructure"],
  ],
};

export function slotsOf(clusterClass: KubeObject, role: Role, entry: Entry | undefined): Slot[] {
  return SLOTS[isWorker(role) ? "worker" : role].flatMap(([name, at]) =>
    findAll(entry?.item, `${at}.{templateRef,ref}`).flatMap(({ value, path }) => {
      const ref = referenceIn(value, clusterClass.metadata.namespace);
      return ref
        ? { name, ref, apiVersion: getString(value, "apiVersion") ?? "", path: [...(entry?.path ?? []), ...path] }
        : [];
    }),
  );
}

/** A patch's selector names worker classes whole, or with `*` at one end. */
export function namesClass(pattern: string, name: string): boolean {
  if (pattern.startsWith("*")) return name.endsWith(pattern.slice(1));
  return pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : pattern === name;
}

export const MATCHED_BY = {
  infrastructure: "infrastructureCluster",
  controlPlane: "controlPlane",
  machineDeployments: "machineDeploymentClass",
  machinePools: "machinePoolClass",
} as const;

export const isOfType = ({ ref, apiVersion }: Slot, selector: Json | undefined): boolean =>
  get(selector, "kind") === splitKind(ref.kind).kind && get(selector, "apiVersion") === apiVersion;
