import {
  getObject,
  getObjects,
  getString,
  type GroupKind,
  isUnresolved,
  type Json,
  kindOf,
  type KubeObject,
} from "../../src/rule-kit/index.js";

/** What a reference can need within its target: a Service's port, a Gateway's listener, or a key of a ConfigMap or Secret. */
interface Parts {
  noun: string;
  fields: readonly string[];
  of(object: KubeObject): (Json | undefined)[];
}

const keys = (...fields: string[]): Parts => ({
  noun: "key",
  fields,
  of: (object) => fields.flatMap((field) => Object.keys(getObject(object, field) ?? {})),
});

export const PARTS: Readonly<Record<GroupKind, Parts>> = {
  Service: {
    noun: "port",
    fields: ["spec.ports"],
    of: (service) => getObjects(service, "spec.ports").flatMap(({ name, port }) => [port, name]),
  },
  "Gateway.gateway.networking.k8s.io": {
    noun: "listener",
    fields: ["spec.listeners"],
    of: (gateway) => getObjects(gateway, "spec.listeners").map(({ name }) => name),
  },
  ConfigMap: keys("data", "binaryData"),
  Secret: keys("data", "stringData"),
};

/** Undefined where the object does not show what it will offer. */
export function partsOf(object: KubeObject): (string | number)[] | undefined {
  if (getString(object, "spec.type") === "ExternalName") return undefined;
  const parts = PARTS[kindOf(object)]
    ?.of(object)
    .filter((part) => typeof part === "string" || typeof part === "number");
  return parts?.some(isUnresolved) ? undefined : parts;
}
