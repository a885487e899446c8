import {
  DNS_1035_LABEL,
  DNS_LABEL,
  DNS_SUBDOMAIN,
  isBuiltIn,
  PATH_SEGMENT,
  type GroupKind,
  type KindSchema,
  type Syntax,
} from "../../src/rule-kit/index.js";
import type { Checklist } from "./checklist.js";

const shorter = (limit: number): Syntax => ({
  description: DNS_SUBDOMAIN.description.replace("253", String(limit)),
  accepts: (text) => text.length <= limit && DNS_SUBDOMAIN.accepts(text),
});

/** Every other kind's name is a DNS subdomain. */
const NAME_SYNTAX = new Map<GroupKind, Syntax>([
  ["Namespace", DNS_LABEL],
  ["Service", DNS_1035_LABEL],
  ["StatefulSet.apps", DNS_LABEL],
  // A Job's name becomes a label value, and a CronJob adds eleven characters to make it.
  ["Job.batch", shorter(63)],
  ["CronJob.batch", shorter(52)],
  ...[
    ...["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"].map((kind) => `${kind}.rbac.authorization.k8s.io`),
    "APIService.apiregistration.k8s.io",
    "CertificateSigningRequest.certificates.k8s.io",
    "ClusterTrustBundle.certificates.k8s.io",
    "CSIDriver.storage.k8s.io",
    "Event",
    "IPAddress.networking.k8s.io",
    "LeaseCandidate.coordination.k8s.io",
    "PodDisruptionBudget.policy",
  ].map((kind) => [kind, PATH_SEGMENT] as const),
]);

const METADATA = ["metadata"];

export function checkMetadata(list: Checklist, kind: GroupKind, schema: KindSchema | undefined): void {
  const { apiVersion, metadata } = list.object;
  // An aggregated API has naming rules of its own, and a kind with no schema may belong to one.
  const isKnown = schema && (!schema.isNative || isBuiltIn({ apiVersion }));
  const syntax = isKnown ? (NAME_SYNTAX.get(kind) ?? DNS_SUBDOMAIN) : PATH_SEGMENT;
  list.syntax(metadata.name, syntax, `${list.object.kind} name`, METADATA, "name");
  list.syntax(metadata.namespace, DNS_LABEL, "namespace name", METADATA, "namespace");
  list.metadata([]);
}
