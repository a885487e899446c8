import { type Check, exclusive, isSet, matching, required, under, valueOr, type Webhook } from "./webhook.js";

const NAMES = ["commonName", "literalSubject", "dnsNames", "uris", "emailAddresses", "ipAddresses", "otherNames"];

const CERTIFICATE: Check[] = [
  {
    at: "",
    holds: NAMES.map((field) => isSet(field)).join(" || "),
    says: "names no subject",
    fix: "set dnsNames or commonName",
  },
  {
    at: "commonName",
    holds: "self.size() <= 64",
    says: "is over 64 characters",
    fix: "remove it, and list the name under dnsNames",
  },
  { at: "ipAddresses.*", holds: "isIP(self)", says: "is not an IP address", fix: "move it to dnsNames" },
  matching(
    "{duration,renewBefore}",
    /^([0-9.]+(ns|us|ms|s|m|h))+$/,
    "a Go duration",
    "write it in hours, such as 2160h",
  ),
  { at: "duration", holds: "duration(self) >= duration('1h')", says: "is under an hour", fix: "allow at least 1h" },
  {
    at: "renewBefore",
    holds: `duration(self) >= duration('5m') && duration(self) < duration(${valueOr("spec.duration", "'2160h'", "object")})`,
    says: "must be at least 5m, and less than the duration",
    fix: "remove it, to renew after two thirds of the duration",
  },
  exclusive("", "renewBefore", "renewBeforePercentage"),
  {
    at: "issuerRef",
    field: "kind",
    holds: `${valueOr("kind", "''")} in ['', 'Issuer', 'ClusterIssuer'] || !(${valueOr("group", "''")} in ['', 'cert-manager.io'])`,
    says: "is neither Issuer nor ClusterIssuer",
    fix: "correct it, or set the group of the external issuer",
  },
  {
    at: "privateKey",
    field: "size",
    holds: `self.size == 0 || (${valueOr("algorithm", "'RSA'")} == 'RSA' ? self.size >= 2048 && self.size <= 8192 : self.algorithm != 'ECDSA' || self.size in [256, 384, 521])`,
    says: "does not suit the algorithm",
    fix: "use 2048 to 8192 for RSA, and 256, 384 or 521 for ECDSA",
  },
];

const ISSUER: Check[] = [
  { at: "", holds: "self.size() <= 1", says: "has more than one type of issuer", fix: "keep one" },
  required("acme", "server"),
  required("acme", "privateKeySecretRef.name"),
  {
    at: "acme.solvers.*",
    holds: "has(self.http01) != has(self.dns01)",
    says: "needs exactly one of http01 and dns01",
    fix: "give each its own solver",
  },
];

export const CERT_MANAGER: Webhook[] = [
  { kind: "Certificate.cert-manager.io", checks: under("spec", CERTIFICATE) },
  ...["Issuer", "ClusterIssuer"].map((kind) => ({ kind: `${kind}.cert-manager.io`, checks: under("spec", ISSUER) })),
].map((webhook) => ({ operator: "cert-manager", versions: ["v1"], ...webhook }));
