import {
  type Change,
  CRD,
  deletesItsClaims,
  describe,
  type Fact,
  get,
  isBuiltIn,
  kindOf,
  kubectlName,
  type KubeObject,
  listOf,
  type Path,
  type Severity,
  unique,
  type Violation,
} from "../../src/rule-kit/index.js";
import type { Refusal, Update } from "./update.js";

/** One field's refusal, with the update that it was found in. */
export interface Refused extends Refusal {
  update: Update;
  by: "The API server" | "The admission webhook";
}

interface Loss {
  severity: Severity;
  /** Completes "… will be deleted and created again, which …". */
  effect: string;
}

const STOPS_PODS: Loss = { severity: "warning", effect: "stops all its pods at once" };
const LOSSES = new Map<string, Loss>([
  ["Job.batch", { severity: "info", effect: "runs it again" }],
  ["Deployment.apps", STOPS_PODS],
  ["DaemonSet.apps", STOPS_PODS],
  ["ReplicaSet.apps", STOPS_PODS],
  ["StatefulSet.apps", { severity: "warning", effect: "stops all its pods and leaves its existing claims unchanged" }],
  ["Pod", { severity: "warning", effect: "stops its containers" }],
  ["Service", { severity: "warning", effect: "cuts its traffic and gives up its addresses" }],
  ["PersistentVolumeClaim", { severity: "error", effect: "loses the data on its volume" }],
  ["PersistentVolume", { severity: "error", effect: "takes the volume and its data from its claim" }],
  [CRD, { severity: "error", effect: "deletes every object of its kind" }],
]);

function lossOf(old: KubeObject): Loss {
  if (deletesItsClaims(old)) {
    return { severity: "error", effect: "deletes its claims and their data, as whenDeleted is Delete" };
  }
  if (old.kind.endsWith("MachineTemplate")) return { severity: "warning", effect: "rolls out no existing machine" };
  const otherwise: Loss = isBuiltIn(old)
    ? { severity: "info", effect: "leaves a moment without it" }
    : { severity: "warning", effect: "lets its controller tear down whatever it stands for" };
  return LOSSES.get(kindOf(old)) ?? otherwise;
}

/** The field as Git writes it: the deepest part of the path that the change touches. */
function editedPath(change: Change, refused: Path): Path {
  const isText = refused[0] === "data" && change.touches(["stringData", ...refused.slice(1)]);
  const path = isText ? ["stringData", ...refused.slice(1)] : refused;
  const depth = path.findLastIndex((_, index) => change.touches(path.slice(0, index + 1)));
  return change.type === "modified" && depth >= 0 ? path.slice(0, depth + 1) : path;
}

function evidenceOf(change: Change, { path, update: { old, next, isLive } }: Refused): Fact[] {
  const side = (object: KubeObject, source: Fact["source"] & string): Fact[] => {
    const value = get(object, path);
    return typeof value === "object" && path.length < 2
      ? []
      : [{ object: change.object, path, source, value: value ?? null }];
  };
  return [...side(old, isLive ? "live" : "base"), ...side(next, "after")];
}

/** A Job that cleans itself up may be gone by the time that the change is applied. */
function expiryOf({ old, isLive }: Update): string | undefined {
  const expires = !isLive && old.kind === "Job" && get(old, "spec.ttlSecondsAfterFinished") !== undefined;
  return expires ? "ttlSecondsAfterFinished has removed the Job by then" : undefined;
}

/** The update fails as a whole, so all that is refused in it makes one finding. */
export function outcomeOf(change: Change, all: readonly Refused[]): Violation | undefined {
  const certain = all.filter(({ unless }) => unless === undefined);
  const refusals = certain.length > 0 ? certain : all.slice(0, 1);
  const [first] = refusals;
  if (!first) return undefined;
  const { object, applier } = change;
  const unless = first.unless ?? expiryOf(first.update);
  const because = listOf(unique(refusals.map((refusal) => refusal.because)), 4) + (unless ? `, unless ${unless}` : "");
  const remedy = first.remedy ?? `run kubectl delete ${kubectlName(object)} as you merge`;
  const place = { path: editedPath(change, first.path), evidence: refusals.flatMap((one) => evidenceOf(change, one)) };
  if (!applier.behaviour.recreates(applier, first.update.old)) {
    const message = `${first.by} will refuse this update, because ${because}`;
    return { severity: unless ? "warning" : "error", message, remedy, ...place };
  }
  const { severity, effect } = lossOf(first.update.old);
  return {
    severity: unless && severity === "error" ? "warning" : severity,
    message: `${describe(object)} will be deleted and created again, which ${effect}: it is applied with force, and ${because}`,
    remedy: severity === "info" ? "nothing, if you want it recreated" : remedy,
    ...place,
  };
}
