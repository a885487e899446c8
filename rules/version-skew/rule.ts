import { CLUSTER_CLASS, defineRule, DEPLOYMENT, MACHINE, WORKER_KINDS } from "../../src/rule-kit/index.js";
import { checkStep, CONTROL_PLANES } from "./steps.js";
import { checkLeftBehind, checkWorker } from "./workers.js";

export default defineRule({
  id: "version-skew",
  summary: "A control plane skips a minor version or goes back, or workers outrun it",
  kinds: [...Object.keys(CONTROL_PLANES), ...WORKER_KINDS],
  reads: [CLUSTER_CLASS, MACHINE, DEPLOYMENT],
  check(change, context) {
    if (!change.head) return;
    const plane = CONTROL_PLANES[change.ref.kind];
    if (!plane) checkWorker(change, context);
    else if (change.touches(plane.path) && !checkStep(change, plane, context) && !context.all) {
      checkLeftBehind(change, plane.path, context);
    }
  },
});
