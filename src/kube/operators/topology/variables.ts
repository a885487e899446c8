import { oncePer } from "../../../base/collections.js";
import { get, getObject, getString, itemsAt, type Json, type JsonObject, type Path } from "../../../base/json.js";
import type { KubeObject } from "../../object.js";
import { withDefaults } from "../../schema/defaults.js";
import { SchemaReader } from "../../schema/read.js";
import type { Schema } from "../../schema/schema.js";
import { classOf } from "../cluster-api.js";
import { comparable } from "../machine-template.js";
import { isWorker, type FieldAt, type Part } from "./parts.js";

export interface Variable {
  name: string;
  value: Json;
  place: FieldAt;
}

export function variablesAt(cluster: KubeObject, at: Path): Variable[] {
  return itemsAt(cluster, at).map(({ item, path }) => ({
    name: getString(item, "name") ?? "",
    value: item.value ?? null,
    place: { object: cluster, path },
  }));
}

export const TOPOLOGY_VARIABLES = ["spec", "topology", "variables"];
export const overridesOf = (cluster: KubeObject, part: Part): Variable[] =>
  variablesAt(cluster, [...part.path, "variables", "overrides"]);

export const definitionsIn = oncePer(
  (clusterClass: KubeObject) =>
    new Map(
      itemsAt(clusterClass, "spec.variables").map(({ item, path }) => [
        getString(item, "name") ?? "",
        {
          path,
          isRequired: item.required === true,
          schema: new SchemaReader().read(getObject(item, "schema.openAPIV3Schema") ?? {}),
        },
      ]),
    ),
);

/** A value with the defaults of its schema. */
export function defaulted(value: Json | undefined, schema: Schema | undefined): Json | undefined {
  return schema
    ? withDefaults(value === undefined ? {} : { value }, { properties: new Map([["value", schema]]) }).value
    : value;
}

/**
 * What a part's patches read, by name. The webhook writes defaults into the Cluster, so those of the `former` class
 * stay when the class changes its mind.
 */
export function variablesOf(
  cluster: KubeObject,
  clusterClass: KubeObject | undefined,
  part: Part,
  former?: KubeObject,
): Map<string, Variable> {
  const defaults = [clusterClass, former].flatMap((object) =>
    object
      ? [...definitionsIn(object)].flatMap(([name, { schema, path }]) =>
          schema.default === undefined ? [] : { name, value: schema.default, place: { object, path } },
        )
      : [],
  );
  const definitions = clusterClass && definitionsIn(clusterClass);
  return new Map(
    [...defaults, ...variablesAt(cluster, TOPOLOGY_VARIABLES), ...overridesOf(cluster, part)].map((variable) => [
      variable.name,
      { ...variable, value: defaulted(variable.value, definitions?.get(variable.name)?.schema) ?? null },
    ]),
  );
}

/** The names that the controller makes up are stood in for by ones that never change. */
export function builtinsOf(cluster: KubeObject, { role, name, item }: Part): JsonObject {
  const { namespace, labels, annotations, uid = "" } = cluster.metadata;
  const version = comparable(get(cluster, "spec.topology.version"), undefined);
  const classRef = { name: classOf(cluster)?.name, namespace: classOf(cluster)?.namespace };
  const network = getObject(cluster, "spec.clusterNetwork");
  const own = { name: isWorker(role) ? `${cluster.metadata.name}-${name}` : cluster.metadata.name };
  const common = { ...own, version, replicas: item.replicas, metadata: item.metadata };
  const worker = {
    ...common,
    class: item.class,
    topologyName: name,
    infrastructureRef: own,
    bootstrap: { configRef: own },
  };
  return {
    cluster: {
      ...{ name: cluster.metadata.name, namespace, uid, metadata: { labels, annotations } },
      topology: { version, classRef, class: classRef.name, classNamespace: classRef.namespace },
      network: network && {
        serviceDomain: network.serviceDomain,
        services: get(network, "services.cidrBlocks"),
        pods: get(network, "pods.cidrBlocks"),
      },
    },
    ...(role === "controlPlane" && { controlPlane: { ...common, machineTemplate: { infrastructureRef: own } } }),
    ...(role === "machineDeployments" && { machineDeployment: worker }),
    ...(role === "machinePools" && { machinePool: worker }),
  };
}
