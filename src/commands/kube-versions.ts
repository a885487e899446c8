import { getOrAdd } from "../base/collections.js";
import { tryGit } from "../git/run.js";

/** How the tools that build clusters write a version: Talos, k3s and RKE2, and Terraform's modules. */
const WRITTEN = [
  /siderolabs\/kubelet:v(1\.\d+)/,
  /\bv(1\.\d+)\.\d+[+-](?:k3s|rke2)/,
  /\b(?:kubernetes|kube|k8s|cluster|eks)_?version["']?\s*[:=]\s*["']?v?(1\.[2-9]\d)\b/i,
];
const HINTS = ["siderolabs/kubelet:", "k3s", "rke2", "version"];

/** The minor versions of Kubernetes that the repository's own cluster settings name, each with a file that does. */
export function kubeVersionsIn(root: string): Map<string, string> {
  const { output } = tryGit(
    root,
    "grep",
    "-I",
    "-i",
    "-z",
    "-E",
    `(${HINTS.join("|")}).*1\\.[2-9][0-9]|1\\.[2-9][0-9].*(k3s|rke2)`,
    "--",
    "*.yaml",
    "*.yml",
    "*.j2",
    "*.tf",
    "*.tfvars",
    "*.hcl",
    "*.env",
    ":!*Chart.yaml",
    ":!.github",
  );
  const found = new Map<string, string>();
  for (const [file = "", line = ""] of output.split("\n").map((row) => row.split("\0"))) {
    const version = /^\s*(#|\/\/)/.test(line)
      ? undefined
      : WRITTEN.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
    if (version && !/(^|\/)(examples?|tests?|docs?|charts|archive)\//.test(file)) getOrAdd(found, version, () => file);
  }
  return found;
}
