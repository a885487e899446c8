import { oncePer } from "../../base/collections.js";
import { RunError } from "../../base/errors.js";
import { findProgram, type Program } from "../../base/programs.js";
import { Sandbox } from "../../base/sandbox.js";

function findKustomize(): { program: Program; command: string } {
  const kustomize = findProgram("kustomize");
  if (kustomize) return { program: kustomize, command: "build" };
  const kubectl = findProgram("kubectl", ["version", "--client"]);
  if (kubectl) return { program: kubectl, command: "kustomize" };
  throw new RunError("this change needs a Kustomize build; install kustomize or kubectl, and put it on PATH");
}

/** Looked up once in a run. */
export const kustomizeProgram = oncePer<Sandbox, ReturnType<typeof findKustomize>>(findKustomize);
