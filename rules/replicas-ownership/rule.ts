import { AUTOSCALER_KINDS, checkGenerated, defineRule, get, REPLICAS } from "../../src/rule-kit/index.js";
import { checkNewAutoscaler, checkPinned } from "./pinned.js";
import { checkRemoved, DEFAULTS_TO_ONE } from "./removed.js";

export default defineRule({
  id: "replicas-ownership",
  summary: "Git pins replicas that an autoscaler manages, or removes them so that the count falls to 1",
  // An autoscaler can target any kind that has a scale subresource.
  kinds: "all",
  reads: [...AUTOSCALER_KINDS, ...DEFAULTS_TO_ONE],
  check(change, context) {
    const { base, head, ref } = change;
    if (!head) return;
    if (AUTOSCALER_KINDS.includes(ref.kind)) checkNewAutoscaler(head, context);
    else if (get(head, REPLICAS) !== undefined) checkPinned(change, head, context);
    else if (get(base, REPLICAS) !== undefined) checkRemoved(change, context);
    else if (DEFAULTS_TO_ONE.includes(ref.kind)) checkPinned(change, head, context);
  },
  checkTarget(context) {
    checkGenerated(context, (change, inner) => {
      if (change.head && change.touches(REPLICAS) && get(change.head, REPLICAS) === undefined)
        checkRemoved(change, inner);
    });
  },
});
