import { defineRule } from "../../src/rule-kit/index.js";

export default defineRule({
  id: "unreadable-manifest",
  summary: "A manifest does not parse, or the change breaks a Kustomize or Helm build",
  // There is no object to check, so the check step raises these findings itself.
  kinds: [],
  check: () => undefined,
});
