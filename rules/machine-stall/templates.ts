import {
  controllerOf,
  describe,
  equal,
  findAll,
  finderBy,
  get,
  isUnresolved,
  listOf,
  MACHINE_DEPLOYMENT,
  MACHINE_SET,
  parseVersion,
  referenceIn,
  refKey,
  refOf,
  REPLICAS,
  rollingEdits,
  valueOf,
  type Change,
  type Context,
  type Fact,
  type KubeObject,
  type Path,
  type Ref,
  type View,
} from "../../src/rule-kit/index.js";

const MACHINE_TEMPLATE = "spec.{template.spec,machineTemplate,machineTemplate.spec}.infrastructureRef";
const IMAGE = "spec.{template.spec.ami.id,awsLaunchTemplate.ami.id,amiVersion}";

const templatesOf = (owner: KubeObject): Ref[] =>
  findAll(owner, "spec.template.spec.{infrastructureRef,bootstrap.configRef}").flatMap(
    ({ value }) => referenceIn(value, owner.metadata.namespace) ?? [],
  );

const using = finderBy((owner: KubeObject) => templatesOf(owner).map(refKey));

function imageOf(owner: KubeObject | undefined, view: View): Fact | undefined {
  const ref = referenceIn(findAll(owner, MACHINE_TEMPLATE)[0]?.value, owner?.metadata.namespace);
  const object = ref && valueOf(view.get(ref));
  const [image] = findAll(object, IMAGE);
  return object && image && typeof image.value === "string" && !isUnresolved(image.value)
    ? { object, ...image }
    : undefined;
}

/** The kubelet comes with the image, so a version means nothing while the image stays. */
export function checkPinnedImage(change: Change, context: Context): void {
  const [version] = findAll(change.head, "spec.{template.spec.version,version}");
  if (!version || change.type !== "modified" || !rollsVersion(change, version.path)) return;
  const [was, is] = [imageOf(change.before, context.before), imageOf(change.after, context.after)];
  if (!is || was?.value !== is.value) return;
  context.report({
    severity: "warning",
    message: `The new nodes of ${describe(change.object)} will boot the old image, because ${JSON.stringify(is.value)} stays pinned while the version changes`,
    remedy: "pin an image that was built for the new version, in the same change",
    path: version.path,
    evidence: [is],
  });
}

function rollsVersion({ base, head }: Change, path: Path): boolean {
  const [from, to] = [base, head].map((side) => parseVersion(get(side, path)));
  return from !== undefined && to !== undefined && !equal([...from], [...to]);
}

export function checkEditedInPlace(change: Change, context: Context): void {
  if (
    change.type !== "modified" ||
    !change.touches("spec.template.spec") ||
    change.base?.apiVersion !== change.head?.apiVersion
  )
    return;
  const users = using(context.after.list(MACHINE_DEPLOYMENT, change.ref.namespace).items, refKey(change.ref)).filter(
    (user) => {
      const own = context.changeOf(refOf(user));
      return (
        get(user, REPLICAS) !== 0 &&
        (!own ||
          (rollingEdits(own.base, own.head).length === 0 && !own.touches("spec.rollout.after", "spec.rolloutAfter")))
      );
    },
  );
  if (users.length === 0) return;
  context.report({
    severity: "warning",
    message: `This edit will reach no running Machine of ${listOf(users.map(describe))}, because a bootstrap template that is edited in place rolls nothing`,
    remedy: "put the edit in a template with a new name, and point the MachineDeployment at it",
    path: "spec.template.spec",
  });
}

/** The old MachineSet needs its templates for as long as the rollout leaves it Machines. */
export function checkDeletedEarly({ ref }: Change, context: Context): void {
  const leaving = using(context.before.list(MACHINE_DEPLOYMENT, ref.namespace).items, refKey(ref)).filter((user) => {
    const after = context.changeOf(refOf(user))?.after;
    return after !== undefined && !templatesOf(after).map(refKey).includes(refKey(ref)) && get(user, REPLICAS) !== 0;
  });
  const sets = using(context.live.list(MACHINE_SET, ref.namespace).items, refKey(ref)).filter((set) => {
    const owner = controllerOf(set);
    const next = owner && valueOf(context.after.get(owner));
    return (
      next !== undefined &&
      !templatesOf(next).map(refKey).includes(refKey(ref)) &&
      (get(set, "status.replicas") ?? get(set, REPLICAS)) !== 0
    );
  });
  const users = sets.length > 0 ? sets : leaving;
  if (users.length === 0) return;
  context.report({
    severity: "warning",
    message: `The template is deleted while ${listOf(users.map(describe))} still has Machines made from it, so the old set can replace none of them and the rollout cannot be undone`,
    remedy: "keep the old template until the rollout has ended",
  });
}
