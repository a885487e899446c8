import { groupBy } from "../../src/rule-kit/index.js";
import { AWS } from "./aws-checks.js";
import { CLUSTER_API } from "./cluster-api-checks.js";
import { CLUSTER_CLASSES } from "./cluster-class-checks.js";
import { KUBEADM } from "./kubeadm-checks.js";

export const WEBHOOKS = groupBy([...CLUSTER_API, ...CLUSTER_CLASSES, ...KUBEADM, ...AWS], ({ kind }) => kind);
