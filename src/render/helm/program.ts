import { RunError } from "../../base/errors.js";
import { findProgram, type Program } from "../../base/programs.js";

export function helmProgram(): Program {
  const helm = findProgram("helm");
  if (!helm) throw new RunError("this change needs a Helm chart rendered; install helm, and put it on PATH");
  return helm;
}
