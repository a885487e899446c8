import {
  describe,
  finderBy,
  getList,
  getObjects,
  getString,
  getStrings,
  groupBy,
  groupKind,
  isUnresolved,
  itemsAt,
  keyOf,
  listOf,
  refKey,
  splitKind,
  unique,
  valueOf,
  type Change,
  type Context,
  type KubeObject,
  type Path,
  type Ref,
  type View,
} from "../../src/rule-kit/index.js";
import { isNodeLifecycleGroup, isSharedGroup, SHARED_RESOURCES } from "./sharing.js";

const RBAC = "rbac.authorization.k8s.io";
const ROLES = [`Role.${RBAC}`, `ClusterRole.${RBAC}`];
const BINDINGS = [`RoleBinding.${RBAC}`, `ClusterRoleBinding.${RBAC}`];
export const RBAC_KINDS = [...ROLES, ...BINDINGS];

const WRITING_VERBS = ["update", "patch", "*"];

interface StatusWrite {
  /** `awsmachines.infrastructure.cluster.x-k8s.io`. */
  resource: string;
  /** Of the rule, within the role. */
  path: Path;
}

interface Grant extends StatusWrite {
  account: string;
  role: KubeObject;
  binding: KubeObject;
}

/** Only a status that is named counts. A wildcard marks an administrator, not a controller of that kind. */
function statusWritesIn(role: KubeObject | undefined): StatusWrite[] {
  return itemsAt(role, "rules").flatMap(({ item, path }) => {
    const writes = getStrings(item, "verbs").some((verb) => WRITING_VERBS.includes(verb));
    if (!writes || getList(item, "resourceNames").length > 0) return [];
    const plurals = getStrings(item, "resources").flatMap((name) => /^([a-z0-9]+)\/status$/.exec(name)?.[1] ?? []);
    return getStrings(item, "apiGroups")
      .filter((group) => !isSharedGroup(group))
      .flatMap((group) => plurals.map((plural) => ({ resource: groupKind(group, plural), path })))
      .filter(({ resource }) => !SHARED_RESOURCES.has(resource));
  });
}

function roleOf(binding: KubeObject): Ref {
  const kind = getString(binding, "roleRef.kind") ?? "";
  const namespace = kind === "Role" ? binding.metadata.namespace : undefined;
  return { kind: groupKind(RBAC, kind), namespace, name: getString(binding, "roleRef.name") ?? "" };
}

function accountsOf(binding: KubeObject): string[] {
  return getObjects(binding, "subjects")
    .filter(({ kind }) => kind === "ServiceAccount")
    .map((one) => `${getString(one, "namespace") ?? binding.metadata.namespace ?? ""}/${getString(one, "name") ?? ""}`)
    .filter((account) => !isUnresolved(account));
}

function grantsIn(view: View): Grant[] {
  const list = (kinds: string[]): KubeObject[] => kinds.flatMap((kind) => view.list(kind).items);
  const bindingsByRole = groupBy(list(BINDINGS), (binding) => refKey(roleOf(binding)));
  return list(ROLES).flatMap((role) =>
    statusWritesIn(role).flatMap((write) =>
      (bindingsByRole.get(keyOf(role)) ?? []).flatMap((binding) =>
        accountsOf(binding).map((account) => ({ ...write, account, role, binding })),
      ),
    ),
  );
}

const grantsUnder = finderBy(({ resource, role, binding }: Grant) => [
  resource,
  ...[binding.metadata.namespace ?? "", keyOf(role), keyOf(binding)].map((key) => `${resource} ${key}`),
]);

const grantsOn = (side: "before" | "after", context: Context): Grant[] =>
  context.memo(`grants ${side}`, () => grantsIn(context[side]));

/** The accounts that write a status already where a grant applies, and the first grant that one of them keeps. */
function holdersFor(
  { resource, binding }: Grant,
  context: Context,
): { accounts: Set<string>; first: Grant | undefined } {
  const { namespace } = binding.metadata;
  return context.memo(`holders ${resource} ${namespace ?? ""}`, () => {
    const keys = namespace ? [`${resource} `, `${resource} ${namespace}`] : [resource];
    const overlapping = (side: "before" | "after"): Grant[] =>
      keys.flatMap((key) => grantsUnder(grantsOn(side, context), key));
    const accounts = new Set(overlapping("before").map(({ account }) => account));
    return { accounts, first: overlapping("after").find(({ account }) => accounts.has(account)) };
  });
}

/** The resources whose status a role newly lets its holders write. */
function addedTo(role: Change | undefined): string[] {
  const old = new Set(statusWritesIn(role?.base).map(({ resource }) => resource));
  return unique(statusWritesIn(role?.head).map(({ resource }) => resource)).filter((resource) => !old.has(resource));
}

/** What a changed binding hands out. Where its role gains the same, the finding is the role's. */
function handedOutBy(change: Change, context: Context): string[] {
  if (!change.head || !change.touches("subjects", "roleRef") || accountsOf(change.head).length === 0) return [];
  const role = roleOf(change.head);
  const added = addedTo(context.changeOf(role));
  const writes = statusWritesIn(valueOf(context.after.get(role)));
  return unique(writes.map(({ resource }) => resource)).filter((resource) => !added.includes(resource));
}

/** Reports a service account that gains write access to a status that another account holds. */
export function checkGrants(change: Change, context: Context): void {
  if (change.type === "unchanged") return;
  const isRole = ROLES.includes(change.ref.kind);
  const resources = isRole ? addedTo(change) : handedOutBy(change, context);
  const seconds = resources.flatMap((resource) =>
    grantsUnder(grantsOn("after", context), `${resource} ${refKey(change.ref)}`).flatMap((grant) => {
      const { accounts, first } = holdersFor(grant, context);
      // A status that several accounts write already is shared on purpose, unless its kind is known to have one writer.
      const isShared = accounts.size > 1 && !isNodeLifecycleGroup(splitKind(resource).group);
      return first && !isShared && !accounts.has(grant.account) ? [{ grant, first }] : [];
    }),
  );
  const [example] = seconds;
  if (!example) return;
  const named = (pick: (second: (typeof seconds)[number]) => string): string => listOf(unique(seconds.map(pick)));
  context.report({
    severity: "warning",
    message: `Service account ${named(({ grant }) => grant.account)} will be able to write the status of ${named(({ grant }) => grant.resource)}, as ${named(({ first }) => first.account)} can; if both do, they may overwrite each other's conditions`,
    remedy: `unless it is meant to write conditions, grant only get on that status in ${describe(example.grant.role)}`,
    path: isRole ? example.grant.path : "subjects",
    evidence: [example.grant, example.first].map(({ role, path, account, binding }) => ({
      object: role,
      path,
      note: `${describe(binding)} gives ${account} the status writes of ${describe(role)}`,
    })),
  });
}
