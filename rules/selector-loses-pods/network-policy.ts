import {
  describe,
  formatSelector,
  get,
  getList,
  getObject,
  getStrings,
  matches,
  oncePer,
  parseSelector,
  SelectorIndex,
  type KubeObject,
  type Member,
  type Path,
  type Selector,
  type Violation,
} from "../../src/rule-kit/index.js";
import { NETWORK_POLICY } from "./selecting.js";
import { namesOf, type Selection } from "./selection.js";

const DIRECTIONS = [
  { type: "Ingress", field: "ingress", peers: "from" },
  { type: "Egress", field: "egress", peers: "to" },
] as const;
type Direction = (typeof DIRECTIONS)[number];

const hasRules = (policy: KubeObject, { field }: Direction): boolean => getList(policy, ["spec", field]).length > 0;

function isolates(policy: KubeObject, direction: Direction): boolean {
  const types = getStrings(policy, "spec.policyTypes");
  return types.length > 0
    ? types.includes(direction.type)
    : direction.type === "Ingress" || hasRules(policy, direction);
}

const policyIndex = oncePer(
  (policies: readonly KubeObject[]) =>
    new SelectorIndex(policies, (one) => parseSelector(get(one, "spec.podSelector"))),
);

export interface Denial {
  policy: KubeObject;
  direction: string;
  /** No other policy allows those pods anything in that direction. */
  isTotal: boolean;
}

/** Another policy that goes on isolating pods once they have lost this one's allow rules. */
export function denialOf({ after, context, namespace }: Selection, members: readonly Member[]): Denial | undefined {
  const policies = policyIndex(context.after.list(NETWORK_POLICY, namespace).items);
  const denials = DIRECTIONS.filter((direction) => isolates(after, direction) && hasRules(after, direction)).flatMap(
    (direction) =>
      members.flatMap(({ labels }) => {
        const covering = policies
          .matching([labels])
          .filter((other) => other.metadata.name !== after.metadata.name && isolates(other, direction));
        const isTotal = !covering.some((other) => hasRules(other, direction));
        return covering[0] ? { policy: covering[0], direction: direction.field, isTotal } : [];
      }),
  );
  return denials.find(({ isTotal }) => isTotal) ?? denials[0];
}

/** The peers that name pods of the policy's own namespace. */
function peersOf(policy: KubeObject | undefined, { field, peers }: Direction): { path: Path; selector: Selector }[] {
  return getList(policy, ["spec", field]).flatMap((rule, ruleIndex) =>
    getList(rule, [peers]).flatMap((peer, peerIndex) => {
      const pods = getObject(peer, "podSelector");
      if (!pods || getObject(peer, "namespaceSelector")) return [];
      return { path: ["spec", field, ruleIndex, peers, peerIndex, "podSelector"], selector: parseSelector(pods) };
    }),
  );
}

/** A peer that stops matching pods which go on running, and which no other peer lets through. */
export function lostPeer(selection: Selection): Violation | undefined {
  for (const direction of DIRECTIONS) {
    const [were, are] = [peersOf(selection.before, direction), peersOf(selection.after, direction)];
    // With peers added or removed, positions no longer tell which is which.
    if (were.length !== are.length) continue;
    for (const [index, { path, selector }] of are.entries()) {
      const matchesLater = selection.pick("later", selector).length > 0;
      if (matchesLater && selection.pick("now", selector).length > 0) continue;
      const lost = selection
        .surviving(selection.pick("now", were[index]?.selector))
        .filter(({ labels }) => !are.some((other) => other.path !== path && matches(other.selector, labels)));
      const cause = lost.length > 0 && !selection.dependsOnUnresolved(selector) && selection.cause(path, lost);
      if (!cause) continue;
      const until = matchesLater ? " until they are replaced" : "";
      return {
        ...cause,
        severity: "warning",
        message: `${describe(selection.after)} will stop allowing ${direction.field} ${direction.peers} the pods of ${namesOf(lost)}${until}`,
        remedy: `select the peer by labels that those pods carry both before and after the change, in place of ${formatSelector(selector)}`,
        evidence: selection.evidence(path, selector, lost),
      };
    }
  }
  return undefined;
}
