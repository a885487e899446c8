import { defineRule } from "../../src/rule-kit/index.js";

export default defineRule({
  id: "undefined-variable",
  summary: "A Flux or Kustomize variable has no value, or cannot be parsed",
  // Only the build knows its variables, so the check step raises these findings itself.
  kinds: [],
  check: () => undefined,
});
