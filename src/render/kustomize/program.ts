import { RunError } from "../../base/errors.js";
import { findProgram, type Program } from "../../base/programs.js";

export function kustomizeProgram(): { program: Program; command: string } {
  const kustomize = findProgram("kustomize");
  if (kustomize) return { program: kustomize, command: "build" };
  const kubectl = findProgram("kubectl", ["version", "--client"]);
  if (kubectl) return { program: kubectl, command: "kustomize" };
  throw new RunError("this change needs a Kustomize build; install kustomize or kubectl, and put it on PATH");
}
