import {
  CAPACITY_BUFFER,
  type Context,
  describe,
  installed,
  type KubeObject,
  listOf,
  refOf,
  versionFact,
  type Violation,
} from "../../src/rule-kit/index.js";
import { holdsNodes, resolves } from "./buffer.js";
import { gateOff } from "./gate.js";
import { heldNodes } from "./held-nodes.js";

/** Each finding repeats the evidence, which would otherwise grow with the cluster. */
const MAX_ALIKE = 10;

/** What follows when a change leaves Karpenter with no buffer that it can resolve. */
export interface Stranding extends Pick<Violation, "evidence"> {
  /** The buffers that hold nodes now. */
  buffers: KubeObject[];
  isProven: boolean;
  /** The start of a message. */
  effect: string;
  /** Names what could still clear the fault, as the end of a message. */
  unless: string;
}

export function namespaceIsDeleted({ metadata }: KubeObject, context: Context): boolean {
  return context.changeOf({ kind: "Namespace", name: metadata.namespace ?? "" })?.deletes === true;
}

export function drainFirst(buffers: KubeObject[]): string {
  return `first merge replicas: 0 with no percentage in ${buffers.length > 1 ? "those buffers" : "the buffer"}, and wait for the reason BufferEmpty`;
}

function predict(context: Context): Stranding | undefined {
  const buffers = context.before
    .list(CAPACITY_BUFFER)
    .items.filter((buffer) => holdsNodes(buffer) && resolves(buffer, context.before, context) !== false);
  if (buffers.length === 0) return undefined;
  const survivors = context.after.list(CAPACITY_BUFFER).items.filter((buffer) => !namespaceIsDeleted(buffer, context));
  if (survivors.some((buffer) => resolves(buffer, context.after, context))) return undefined;
  const held = gateOff(context) ? undefined : heldNodes(context);
  if (!held) return undefined;
  const doubtful = survivors.filter((buffer) => resolves(buffer, context.after, context) === undefined);
  const pools = held.pools.length > 0 ? ` of NodePool ${listOf(held.pools)}` : "";
  const nodes = held.nodes.length > 0 ? ` (${listOf(held.nodes)} may be held)` : "";
  const isLive = (buffer: KubeObject): boolean => context.live.get(refOf(buffer)).status === "found";
  return {
    buffers,
    isProven: held.isProven && doubtful.length === 0,
    effect: `Empty nodes${pools} will not scale down${nodes}`,
    unless: doubtful.length > 0 ? `, unless the target of ${listOf(doubtful.map(describe))} exists` : "",
    evidence: [
      buffers.map((object) => ({ object, path: isLive(object) ? "status.replicas" : "spec" })),
      held.evidence,
      installed(context, "Karpenter").map(versionFact),
    ].flatMap((facts) => facts.slice(0, MAX_ALIKE)),
  };
}

export function strandingIn(context: Context): Stranding | undefined {
  return context.memo("stranding", () => predict(context));
}
