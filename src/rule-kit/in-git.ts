import type { Context } from "../api/rule.js";
import { refOf, type KubeObject } from "../kube/object.js";

/** Whether Git declares an object once the change is merged. */
export function isDeclared(object: KubeObject, context: Context): boolean {
  return context.head.get(refOf(object)).status === "found";
}
