import { defineRule } from "../../src/rule-kit/index.js";

export default defineRule({
  id: "never-applied",
  summary: "A new manifest lies beside a kustomization that does not list it",
  // Its object belongs to no target, so the check step raises these findings itself.
  kinds: [],
  check: () => undefined,
});
