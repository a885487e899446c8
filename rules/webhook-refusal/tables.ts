import { groupBy } from "../../src/rule-kit/index.js";
import { AWS } from "./aws-checks.js";
import { CERT_MANAGER } from "./cert-manager-checks.js";
import { CLOUDNATIVE_PG } from "./cloudnative-pg-checks.js";
import { CLUSTER_API } from "./cluster-api-checks.js";
import { CLUSTER_CLASSES } from "./cluster-class-checks.js";
import { EXTERNAL_SECRETS } from "./external-secrets-checks.js";
import { KEDA } from "./keda-checks.js";
import { KUBEADM } from "./kubeadm-checks.js";

export const WEBHOOKS = groupBy(
  [
    ...CLUSTER_API,
    ...CLUSTER_CLASSES,
    ...KUBEADM,
    ...AWS,
    ...CLOUDNATIVE_PG,
    ...CERT_MANAGER,
    ...KEDA,
    ...EXTERNAL_SECRETS,
  ],
  ({ kind }) => kind,
);
