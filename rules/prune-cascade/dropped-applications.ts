import {
  applierKindOf,
  type Change,
  type Context,
  describe,
  get,
  getObjects,
  getString,
  isUnresolved,
  keepsApplications,
  kindOf,
  type KubeObject,
  listOf,
  type Violation,
} from "../../src/rule-kit/index.js";

/** The Applications that an ApplicationSet's list generators name. Undefined where a name cannot be worked out. */
function listedBy(set: KubeObject): string[] | undefined {
  const template = getString(set, "spec.template.metadata.name") ?? "";
  const names = getObjects(set, "spec.generators")
    .flatMap((generator) => getObjects(generator, "list.elements"))
    .map((element) =>
      template.replace(/\{\{\s*\.?([\w.-]+)\s*\}\}/g, (all, key: string) => getString(element, key) ?? all),
    );
  return names.some(isUnresolved) ? undefined : names;
}

/** Where an ApplicationSet's sources cannot be rendered, no removed object shows that an Application leaves it. */
export function droppedApplications(change: Change, context: Context): Violation | undefined {
  const { base, head } = change;
  if (!base || !head || !change.touches("spec.generators", "spec.template.metadata.name")) return undefined;
  // Another kind of generator may bring the same names back.
  const isAllListed = getObjects(head, "spec.generators").every((generator) => get(generator, "list.elements"));
  if (keepsApplications(head) || !isAllListed || !applierKindOf(kindOf(base))?.deletesWhatItManages(base))
    return undefined;
  const listed = listedBy(head);
  const kept = new Set(listed);
  const dropped = listed && listedBy(base)?.filter((name) => !kept.has(name));
  if (!dropped?.length || !context.managedBy(base, "base").incomplete) return undefined;
  return {
    severity: "warning",
    path: change.touches("spec.generators") ? "spec.generators" : "spec.template.metadata.name",
    message: `${describe(head)} will stop generating ${listOf(dropped, 5)}, so Argo CD deletes all that was applied there, which may include stored data`,
    remedy: "to keep what was applied, first merge spec.syncPolicy.preserveResourcesOnDeletion: true",
  };
}
