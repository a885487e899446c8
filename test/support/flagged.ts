import { lint } from "../../src/run/lint.js";
import { createRepository } from "./repository.js";

/** A rule for tests of what surrounds rules. It flags a ConfigMap's `data.state: bad`, and the removal of one to keep. */
export const flagged = {
  id: "flagged",
  summary: "A ConfigMap says that it is bad",
  kinds: ["ConfigMap"],
  options: { word: { description: "What to flag.", default: "bad" } },
  check({ head, base }, { options, report }) {
    const state = head ? head.data?.state : base.data?.state === "keep" && options.word;
    if (state !== options.word && state !== "doubtful") return;
    const severity = state === "doubtful" ? "warning" : "error";
    report({ severity, path: "data.state", message: "it is flagged", remedy: "make it good" });
  },
};

/** Text with `state` on line 7, or on line 9 where there is an annotation. */
export function configMap(name, state, { annotation = undefined, namespace = "shop" } = {}) {
  const annotations = annotation ? `  annotations:\n    lint-manifests/ignore: ${JSON.stringify(annotation)}\n` : "";
  const metadata = `metadata:\n  name: ${name}\n  namespace: ${namespace}\n${annotations}`;
  return `apiVersion: v1\nkind: ConfigMap\n${metadata}data:\n  state: ${state}\n`;
}

export const CONFIG = ".lint-manifests.yaml";

/** Commits `base`, writes `head` over it, and judges the working tree with `flagged` on. */
export function lintChange(base, head, options = {}) {
  const repository = createRepository(base);
  repository.write(head);
  return lint({ cwd: repository.root, rules: [flagged], ...options });
}

export const namesOf = (findings) => findings.map(({ object, location }) => object?.name ?? location.file);
