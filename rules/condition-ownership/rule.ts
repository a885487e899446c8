import { CRD, defineRule, DEPLOYMENT } from "../../src/rule-kit/index.js";
import { checkCommittedStatus } from "./committed-status.js";
import { checkController } from "./controllers.js";
import { checkGrants, RBAC_KINDS } from "./grants.js";
import { checkLiveWriters } from "./live-writers.js";
import { checkOldProvider } from "./old-provider.js";

export default defineRule({
  id: "condition-ownership",
  summary: "More than one manager writes an object's conditions",
  kinds: "all",
  reads: [DEPLOYMENT, CRD, ...RBAC_KINDS],
  check(change, context) {
    checkLiveWriters(change, context);
    checkCommittedStatus(change, context);
    checkOldProvider(change, context);
    if (change.ref.kind === DEPLOYMENT) checkController(change, context);
    else if (RBAC_KINDS.includes(change.ref.kind)) checkGrants(change, context);
  },
});
