import {
  type Change,
  type Context,
  controllerIn,
  describe,
  type Fact,
  type Violation,
} from "../../src/rule-kit/index.js";
import { howToElect, type Instance, instanceOf } from "./instance.js";
import { type Clash, previously, rivalryOf, running } from "./rivals.js";

function factOf({ controller: { deployment, path }, settings: { lease, namespace, filter } }: Instance): Fact {
  const scope = `${namespace ? `namespace ${namespace}` : "every namespace"}${filter ? ` with watch-filter ${filter}` : ""}`;
  const note = `${describe(deployment)} watches ${scope}, ${lease ? `under lease ${lease}` : "without leader election"}`;
  return { object: deployment, path: [...path, "args"], note };
}

function describeClash(
  clash: Clash,
  own: Instance,
  rival: Instance,
): Pick<Violation, "severity" | "message" | "remedy"> {
  const [self, other] = [describe(own.controller.deployment), describe(rival.controller.deployment)];
  const lease = own.settings.lease ?? "";
  const apart =
    own.controller.product === "Karpenter" ? "the same lease" : "a --namespace or --watch-filter each, with no overlap";
  switch (clash) {
    case "active":
      return {
        severity: "error",
        message: `Two controllers will write the same objects' conditions, because this one and ${other} overlap in scope and share no lease`,
        remedy: `give the two ${apart}`,
      };
    case "starved":
      return {
        severity: "error",
        message: `One shard will never be reconciled, because this controller and ${other} watch different objects but share lease ${lease}`,
        remedy: `give ${self} a lease of its own, by running it in another namespace`,
      };
    case "standby":
      return {
        severity: "info",
        message: `Only one of this controller and ${other} will be active, because they share lease ${lease}`,
        remedy: `remove ${self} unless it is meant as a standby`,
      };
  }
}

/** Whether a rival makes two active writers, which says all that there is to say about leader election too. */
function checkRivals(own: Instance, context: Context): boolean {
  const { worst, hasActive } = rivalryOf(own, context);
  const { path } = own.controller;
  if (worst) {
    context.report({
      ...describeClash(worst.clash, own, worst.rival),
      path: previously(own, context) ? path : [...path, "image"],
      key: "rival",
      evidence: [own, worst.rival].map(factOf),
    });
  }
  return hasActive;
}

function exposureOf(instance: Instance | undefined): "always" | "updates" | undefined {
  if (!instance || instance.settings.lease !== undefined) return undefined;
  return instance.settings.replicas > 1 ? "always" : instance.settings.surges ? "updates" : undefined;
}

function checkElection(own: Instance, change: Change, context: Context): void {
  const [is, was] = [exposureOf(own), exposureOf(previously(own, context))];
  if (!is || (!context.all && (is === was || was === "always"))) return;
  const { controller, settings } = own;
  context.report({
    severity: is === "always" ? "error" : "warning",
    message:
      is === "always"
        ? `All ${settings.replicas} replicas will write the same objects' conditions, because leader election is off`
        : "The old and the new pod will both write conditions during each rolling update, because leader election is off",
    remedy: howToElect(controller),
    path: is === "always" && change.touches("spec.replicas") ? "spec.replicas" : controller.path,
    evidence: [factOf(own)],
  });
}

export function checkController(change: Change, context: Context): void {
  if (!controllerIn(change.head)) return;
  if (instanceOf(change.after) === "unknown") {
    context.skip("a controller's leader election or scope cannot be read");
    return;
  }
  const own = running(change.after);
  if (own && !checkRivals(own, context)) checkElection(own, change, context);
}
