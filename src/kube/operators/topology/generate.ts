// What Cluster API's topology controller makes of a Cluster and its ClusterClass.
import { compareText } from "../../../base/collections.js";
import { digest } from "../../../base/digest.js";
import { findAll } from "../../../base/find-all.js";
import { get, getObject, isObject, type Json, type JsonObject, type PathLike, toPath } from "../../../base/json.js";
import { withValue } from "../../../base/with-value.js";
import { describeRef, groupOf, kindOf, type KubeObject, type Ref, splitKind, versionOf } from "../../object.js";
import { classOf, KUBEADM_CONTROL_PLANE } from "../cluster-api.js";
import { classEntry, type FieldAt, isWorker, type Part, type Role, type Slot, slotsOf } from "./parts.js";
import { type FillTemplates, patched, stepsFor } from "./patches.js";
import { builtinsOf, type Variable, variablesOf } from "./variables.js";

/** One side of the change. */
export interface Fleet {
  get(ref: Ref): KubeObject | undefined;
  fill: FillTemplates;
  /** The name that a part's object has, or would have, in the cluster. */
  nameOf(part: Part, slot?: Slot): string;
  /** The class that the Cluster had until now. */
  formerClass?: KubeObject | undefined;
}

/** Something in Git that goes into a generated object. */
export interface Input {
  /** The same on both sides of the change. */
  id: string;
  value: Json | undefined;
  place: FieldAt;
  /** The one field that it decides, if there is one. */
  feeds?: string;
}

export interface Generated {
  id: string;
  part: Part;
  object: KubeObject;
  /** The likeliest cause of a difference comes first. */
  inputs: Input[];
  /** It is a template that is replaced by a copy under a new name, and never updated. */
  isRotated: boolean;
  /** All of it is known, so that it can be validated. */
  isWhole: boolean;
  /** Why its content, or that of its templates, is unknown. */
  doubt?: string | undefined;
  failure?: { place: FieldAt; why: string } | undefined;
}

const inputAt = (id: string, object: KubeObject, path: PathLike, feeds?: string): Input => ({
  id,
  value: get(object, path),
  place: { object, path: toPath(path) },
  ...(feeds && { feeds }),
});

function choiceInputs(cluster: KubeObject, part: Part): Input[] {
  const [written] = findAll(cluster, "spec.topology.{classRef,class}");
  return [
    inputAt("worker class", cluster, [...part.path, "class"]),
    inputAt("class", cluster, written?.path ?? "spec.topology"),
  ];
}

const variableInputs = (variables: Iterable<Variable>): Input[] =>
  [...variables].map(({ name, value, place }) => ({ id: `variable ${name}`, value, place }));

function fromTemplate(cluster: KubeObject, clusterClass: KubeObject, part: Part, slot: Slot, fleet: Fleet): Generated {
  const template = fleet.get(slot.ref);
  const steps = stepsFor(clusterClass, part, slot);
  const external = findAll(clusterClass, "spec.patches.*.external.{generatePatchesExtension,generateExtension}").map(
    ({ value }) => value,
  );
  const text = JSON.stringify(steps.map(({ item, enabledIf }) => [item.valueFrom, enabledIf]));
  const read = [...variablesOf(cluster, clusterClass, part, fleet.formerClass).values()].filter(
    ({ name }) => external.length > 0 || text.includes(name),
  );
  const variables = Object.fromEntries(read.map(({ name, value }) => [name, value]));
  const outcome = patched(
    template,
    steps,
    { ...variables, ...(text.includes("builtin") && { builtin: builtinsOf(cluster, part) }) },
    { fill: fleet.fill, isStored: get(template, "metadata.uid") !== undefined },
  );
  const result = typeof outcome === "string" ? undefined : outcome;
  const content = getObject(result?.template, "spec.template") ?? {};
  const isWhole = result?.template !== undefined && external.length === 0;

  const isRotated =
    part.role === "machineDeployments" || (part.role === "controlPlane" && slot.name === "infrastructure");
  const source = template ? get(template, "spec.template") : slot.ref.name;
  const identity = isWhole
    ? content
    : [source, result?.operations ?? [text, variables], external.length > 0 ? [external, variables] : []];
  const { kind } = splitKind(slot.ref.kind);
  const name =
    fleet.nameOf(part, slot) +
    (isRotated ? `-${digest(JSON.stringify([kind, identity], inKeyOrder)).slice(0, 5)}` : "");
  return {
    ...{ id: `${part.role}/${part.name}/${slot.name}`, part, isRotated, isWhole },
    object: {
      apiVersion: slot.apiVersion,
      kind: isRotated ? kind : kind.replace(/Template$/, ""),
      metadata: { name, namespace: cluster.metadata.namespace },
      spec: isRotated ? { template: content } : (content.spec ?? {}),
    },
    inputs: [
      ...variableInputs(read),
      ...choiceInputs(cluster, part),
      inputAt(`${slot.name} reference`, clusterClass, slot.path),
      ...(template ? [inputAt(`${slot.name} template`, template, "spec.template")] : []),
      {
        ...inputAt(`${slot.name} patches`, clusterClass, "spec.patches"),
        value: [external, ...steps.map(({ item, enabledIf = "" }) => [item, enabledIf])],
      },
    ],
    doubt: isWhole
      ? undefined
      : external.length > 0
        ? "external patches are not run"
        : typeof outcome === "string"
          ? `a patch is unknown, because ${outcome}`
          : `${describeRef(slot.ref)} is not known`,
    failure: result?.failure && { place: { object: clusterClass, path: result.failure.path }, why: result.failure.why },
  };
}

const inKeyOrder = (_key: string, value: Json): Json =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value;

function referenceTo({ apiVersion, kind, metadata: { name } }: KubeObject, holder: string): JsonObject {
  return versionOf(holder) === "v1beta2" ? { apiGroup: groupOf(apiVersion), kind, name } : { apiVersion, kind, name };
}

/** For each field of a generated object, the field of a topology's part or of its class that it is copied from. */
const IN_BOTH = { "spec.replicas": "replicas", "spec.rollout.after": "rollout.after" };
const drainTimeouts = (at: string, oldAt = at): Record<string, string> => ({
  [`${at}.deletion`]: "deletion",
  [`${oldAt}.nodeDrainTimeout`]: "nodeDrainTimeout",
});
const COPIED: Record<Role, Record<string, string>> = {
  infrastructure: {},
  controlPlane: { ...IN_BOTH, ...drainTimeouts("spec.machineTemplate.spec", "spec.machineTemplate") },
  machineDeployments: {
    ...{ ...IN_BOTH, ...drainTimeouts("spec.template.spec") },
    "spec.template.spec.failureDomain": "failureDomain",
    "spec.rollout.strategy": "rollout.strategy",
    "spec.strategy": "strategy",
  },
  machinePools: { ...IN_BOTH, ...drainTimeouts("spec.template.spec"), "spec.failureDomains": "failureDomains" },
};

/** The object that a part stands for, before its settings are copied in. */
function bareOwner(
  cluster: KubeObject,
  part: Part,
  templates: Generated[],
  fleet: Fleet,
  annotations: JsonObject,
): KubeObject {
  const slot = (name: Slot["name"]): KubeObject | undefined =>
    templates.find(({ id }) => id.endsWith(`/${name}`))?.object;
  const { name: clusterName, namespace } = cluster.metadata;
  const metadata = { name: fleet.nameOf(part), namespace, annotations };
  const infrastructure = slot("infrastructure");
  if (!isWorker(part.role)) {
    const plane = slot("controlPlane") ?? {
      apiVersion: `controlplane.${cluster.apiVersion}`,
      kind: "KubeadmControlPlane",
      metadata,
    };
    const isNested = kindOf(plane) === KUBEADM_CONTROL_PLANE && versionOf(plane.apiVersion) === "v1beta2";
    const reference = infrastructure && referenceTo(infrastructure, isNested ? plane.apiVersion : "");
    return reference
      ? withValue(plane, `spec.machineTemplate${isNested ? ".spec" : ""}.infrastructureRef`, reference)
      : plane;
  }
  const [infrastructureRef, configRef] = [infrastructure, slot("bootstrap")].map(
    (object) => object && referenceTo(object, cluster.apiVersion),
  );
  return {
    apiVersion: cluster.apiVersion,
    kind: part.role === "machinePools" ? "MachinePool" : "MachineDeployment",
    metadata,
    spec: { clusterName, template: { spec: { clusterName, infrastructureRef, bootstrap: { configRef } } } },
  };
}

/** Without the class, whatever the Cluster says may change the templates. */
function unknownTemplate(cluster: KubeObject, part: Part, fleet: Fleet): Generated {
  const inputs = [...variableInputs(variablesOf(cluster, undefined, part).values()), ...choiceInputs(cluster, part)];
  const identity = digest(
    JSON.stringify(
      [
        classOf(cluster)?.name,
        Object.fromEntries(inputs.filter(({ id }) => id !== "class").map(({ id, value }) => [id, value])),
      ],
      inKeyOrder,
    ),
  );
  const metadata = { name: `${fleet.nameOf(part)}-${identity.slice(0, 5)}`, namespace: cluster.metadata.namespace };
  return {
    ...{ id: `${part.role}/${part.name}/infrastructure`, part, inputs, isRotated: true, isWhole: false },
    object: { apiVersion: `infrastructure.${cluster.apiVersion}`, kind: "MachineTemplate", metadata },
    doubt: "its ClusterClass is not known",
  };
}

/** The objects of one part: its templates, and then the MachineDeployment, MachinePool or control plane. */
export function generate(cluster: KubeObject, part: Part, fleet: Fleet): Generated[] {
  const ref = classOf(cluster);
  const clusterClass = ref && fleet.get(ref);
  const entry = classEntry(clusterClass, part.role, part.item.class);
  const templates = clusterClass
    ? slotsOf(clusterClass, part.role, entry).map((slot) => fromTemplate(cluster, clusterClass, part, slot, fleet))
    : [unknownTemplate(cluster, part, fleet)];
  if (part.role === "infrastructure") return clusterClass ? templates : [];

  const setting = (field: string, feeds: string): Input =>
    get(part.item, field) === undefined && clusterClass && entry && get(entry.item, field) !== undefined
      ? inputAt(feeds, clusterClass, [...entry.path, ...toPath(field)], feeds)
      : inputAt(feeds, cluster, [...part.path, ...toPath(field)], feeds);
  const settings = [
    inputAt(
      "version",
      cluster,
      "spec.topology.version",
      isWorker(part.role) ? "spec.template.spec.version" : "spec.version",
    ),
    ...Object.entries(COPIED[part.role]).map(([feeds, field]) => setting(field, feeds)),
  ];
  const annotations = {
    ...getObject(findAll(entry?.item, "{template.,}metadata")[0]?.value, "annotations"),
    ...getObject(part.item, "metadata.annotations"),
  };
  const object = settings.reduce(
    (owner, { feeds = "", value }) => (value === undefined ? owner : withValue(owner, feeds, value)),
    bareOwner(cluster, part, templates, fleet, annotations),
  );
  const plane = templates.find(({ id }) => id.endsWith("/controlPlane"));
  const others = templates.filter((one) => one !== plane);
  const owner: Generated = {
    ...{ id: `${part.role}/${part.name}`, part, object, isRotated: false, failure: plane?.failure },
    inputs: [...templates.flatMap(({ inputs }) => inputs), ...settings, inputAt("part", cluster, part.path)],
    // Where another control plane keeps its machine template is not known.
    isWhole: plane?.isWhole === true && (others.length === 0 || kindOf(object) === KUBEADM_CONTROL_PLANE),
    doubt: templates.find(({ doubt }) => doubt)?.doubt,
  };
  return [...others, owner];
}
