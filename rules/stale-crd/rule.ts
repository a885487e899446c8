import {
  CRD,
  defineRule,
  describe,
  get,
  getObject,
  getObjects,
  kindDefinedBy,
  type KubeObject,
  listOf,
  refOf,
  servedByCrd,
  splitKind,
} from "../../src/rule-kit/index.js";

/** The fields directly under `spec`. Deeper ones change with every release of Kubernetes. */
function fieldsOf(crd: KubeObject | undefined): Set<string> {
  const fields = getObjects(crd, "spec.versions").flatMap((version) =>
    Object.keys(getObject(version, "schema.openAPIV3Schema.properties.spec.properties") ?? {}).map(
      (field) => `spec.${field}`,
    ),
  );
  return new Set(fields);
}

export default defineRule({
  id: "stale-crd",
  summary: "A chart upgrade brings new CRDs or versions in crds/, which its applier will not apply",
  kinds: [CRD],

  check({ base, head, applier, ref, type, live }, context) {
    const { owner, skipsUpgrades } = applier;
    const isInstall = owner ? context.changeOf(refOf(owner))?.type === "created" : context.declaredCount("base") === 0;
    if (!head || !skipsUpgrades || type === "unchanged" || isInstall) return;
    // Such charts' CRDs are often applied apart from them.
    if (context.declarationsOf(ref, "head").some((other) => !other.applier.skipsUpgrades)) return;
    const current = live.status === "found" ? live.value : base;
    const versions = servedByCrd(head).filter((version) => !current || !servedByCrd(current).includes(version));
    const fields = current ? [...fieldsOf(head)].filter((field) => !fieldsOf(current).has(field)) : [];
    if (versions.length + fields.length === 0) return;

    const kind = kindDefinedBy(head);
    const users = context.head
      .list(kind)
      .items.filter(
        (object) => versions.includes(object.apiVersion) || fields.some((field) => get(object, field) !== undefined),
      );
    const lacking = listOf([...versions, ...fields], 4);
    const [user] = users;
    context.report({
      severity: user ? "warning" : "info",
      message: user
        ? `${describe(user)} needs ${lacking}, but the upgrade does not apply the chart's crds/ folder, so the cluster refuses it or drops the field`
        : `The upgrade does not apply the chart's crds/ folder, so ${splitKind(kind).kind} stays without ${lacking}`,
      remedy: owner ? `set spec.upgrade.crds: CreateReplace on ${describe(owner)}` : "apply the CRD before this change",
    });
  },
});
