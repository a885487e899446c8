import {
  AWS_MANAGED_CONTROL_PLANE,
  CLUSTER,
  describe,
  describeRef,
  installed,
  predates,
  referenceAt,
  versionFact,
  type Change,
  type Context,
  type Ref,
} from "../../src/rule-kit/index.js";

/** The control plane that a deletion takes: the object itself, or its Cluster's if that is not deleted by name. */
function doomedControlPlane(change: Change, context: Context): Ref | undefined {
  if (change.ref.kind !== CLUSTER) return change.ref;
  const plane = referenceAt(change.base, "spec.controlPlaneRef");
  return plane && !context.changeOf(plane)?.deletes ? plane : undefined;
}

export function checkOldProvider(change: Change, context: Context): void {
  const plane = change.deletes ? doomedControlPlane(change, context) : undefined;
  if (plane?.kind !== AWS_MANAGED_CONTROL_PLANE || !change.before) return;
  const providers = [
    ...installed(context, "the EKS control plane provider"),
    ...installed(context, "the AWS provider"),
  ];
  const old = providers.find((provider) => predates(provider, [1, 4, 0]));
  if (!providers.some(({ version }) => version)) context.skip("the version of Cluster API's AWS provider is unknown");
  if (!old) return;
  context.report({
    severity: "warning",
    message: `Deleting ${describeRef(plane)} may fail and be retried, because before v1.4.0 the provider takes its own write of ClusterSecurityGroupsReady for another controller's`,
    remedy: `upgrade ${describe(old.deployment)} to v1.4.0 or later first`,
    key: "old provider",
    evidence: [versionFact(old)],
  });
}
