import type { Context, Fact } from "../api/rule.js";
import { finderBy } from "../base/collections.js";
import {
  CONTROLLER_TEXT,
  controllersIn,
  DEPLOYMENT,
  type Controller,
  type Product,
} from "../kube/operators/controllers.js";
import { formatVersion } from "../kube/version.js";

const ofProduct = finderBy(({ product }: Controller) => product);

/** The Deployments that run a known controller once the change is merged. A rule that asks must read Deployments. */
export function installed(context: Context, product: Product): readonly Controller[] {
  const all = context.memo("installed controllers", () => controllersIn(context.search(DEPLOYMENT, CONTROLLER_TEXT)));
  return ofProduct(all, product);
}

export function versionFact({ deployment, path, product, version }: Controller): Fact {
  const note = version && `${deployment.metadata.name} runs ${product} ${formatVersion(version)}`;
  return { object: deployment, path: [...path, "image"], ...(note && { note }) };
}
