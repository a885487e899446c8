// All that a rule may import, built in or not. The package exports it as `lint-manifests/rule-kit`.
export {
  defineRule,
  type Change,
  type Context,
  type Fact,
  type Rule,
  type RuleOption,
  type Severity,
  type View,
  type Violation,
  type FieldEdit,
  type FieldFix,
} from "../api/rule.js";
export type { Build, BuildContext, BuildOutput, BuildViolation, Failure, VariableProblem } from "../api/build.js";
export { worstFirst } from "../api/severity.js";
export type { ApplierKind } from "../appliers/applier-kind.js";
export { argoDestinationOf, keepsApplications } from "../appliers/argo/settings.js";
export { APPLIER_KINDS, applierKindOf } from "../appliers/kinds.js";
export { isApplier, isApplierSetting } from "../appliers/unknown.js";
export { append, compareText, finderBy, getOrAdd, groupBy, oncePer, total, unique } from "../base/collections.js";
export { oncePerText } from "../base/per-text.js";
export { findAll, finderOf, type Found } from "../base/find-all.js";
export {
  differences,
  equal,
  formatPath,
  get,
  getList,
  getNumber,
  getObject,
  getObjects,
  getString,
  getStrings,
  isObject,
  itemsAt,
  pathOfPointer,
  toPath,
  type Json,
  type JsonObject,
  type Path,
  type PathLike,
} from "../base/json.js";
export { nearest } from "../base/nearest.js";
export { demandAll, lazy, settle, type Lazy } from "../base/pending.js";
export { count, listOf } from "../base/prose.js";
export { fitsWildcards } from "../base/wildcards.js";
export { withValue } from "../base/with-value.js";
export type { Applier, ApplyMode, Behaviour } from "../kube/apply/applier.js";
export { applyChange } from "../kube/apply/apply.js";
export { pointsAt } from "../kube/apply/ignored.js";
export {
  actsFor,
  applyMode,
  keyedItems,
  managersOf,
  ownedWhole,
  ownersWithin,
  type Manager,
} from "../kube/apply/managed-fields.js";
export { indexItems } from "../kube/apply/merge-keys.js";
export { fluxOwnerOf } from "../kube/gitops/applied-by.js";
export { APPLICATION, APPLICATION_SET, FLUX_KUSTOMIZATION, HELM_RELEASE } from "../kube/gitops/kinds.js";
export { isBuiltIn, isBuiltInGroup } from "../kube/groups.js";
export { scaledValue } from "../kube/int-or-percent.js";
export { kubectlName } from "../kube/kubectl.js";
export { LabelIndex } from "../kube/labels/label-index.js";
export { SelectorIndex } from "../kube/labels/selector-index.js";
export {
  formatSelector,
  holds,
  matches,
  parseSelector,
  selectorFromLabels,
  type Requirement,
  type Selector,
} from "../kube/labels/selector.js";
export { ABSENT, defining, inNamespace, valueOf, type Listing } from "../kube/lookup.js";
export {
  DATA_KEY,
  DNS_1035_LABEL,
  DNS_LABEL,
  DNS_SUBDOMAIN,
  LABEL_VALUE,
  PATH_SEGMENT,
  PORT_NAME,
  QUALIFIED_NAME,
  type Syntax,
} from "../kube/names.js";
export {
  annotation,
  controllerOf,
  CRD,
  describe,
  describeRef,
  groupKind,
  groupOf,
  keyOf,
  kindDefinedBy,
  kindOf,
  label,
  labelsOf,
  ownersOf,
  qualifiedName,
  refKey,
  refOf,
  splitKind,
  versionOf,
  type GroupKind,
  type KubeObject,
  type Ref,
} from "../kube/object.js";
export {
  AUTOSCALER_MAX_SIZE,
  AUTOSCALER_MIN_SIZE,
  AWS_MACHINE_POOL,
  AWS_MANAGED_CONTROL_PLANE,
  AWS_MANAGED_MACHINE_POOL,
  classOf,
  CLUSTER,
  CLUSTER_CLASS,
  CLUSTER_NAME_LABEL,
  clusterNameOf,
  clusterOf,
  DEPLOYMENT_NAME_LABEL,
  hasAutoscalerBounds,
  hasExternalAutoscaler,
  inCluster,
  INFRASTRUCTURE_REF,
  KUBEADM_CONTROL_PLANE,
  MACHINE,
  MACHINE_DEPLOYMENT,
  MACHINE_HEALTH_CHECK,
  MACHINE_POOL,
  MACHINE_SET,
  ofClass,
  onInfrastructure,
  referenceAt,
  referenceIn,
  REPLICAS_MANAGED_BY,
  SET_NAME_LABEL,
  WORKER_KINDS,
  WORKER_LISTS,
  workerClassIn,
  type WorkerList,
  CLASS_TEMPLATES,
  isPaused,
} from "../kube/operators/cluster-api.js";
export {
  CONTROLLER_TEXT,
  controllerIn,
  DEPLOYMENT,
  predates,
  settingOf,
  type Controller,
  type Product,
} from "../kube/operators/controllers.js";
export { CAPACITY_BUFFER, NODE_CLAIM, NODE_POOL, NODE_POOL_LABEL, limitsOf } from "../kube/operators/karpenter.js";
export {
  comparable,
  machineLabelsOf,
  nameAsLabel,
  nameLabelOf,
  rollingEdits,
  templateLabelsPath,
} from "../kube/operators/machine-template.js";
export { isOperand } from "../kube/operators/operand.js";
export {
  fewestCpus,
  requirementsOf,
  REQUIREMENTS,
  isSatisfiable,
  allowedValues,
  impliedBy,
  meets,
} from "../kube/operators/requirements.js";
export {
  isWorker,
  partsOf,
  type Role,
  slotsOf,
  classEntry,
  isOfType,
  MATCHED_BY,
  namesClass,
  type FieldAt,
} from "../kube/operators/topology/parts.js";
export {
  defaulted,
  definitionsIn,
  variablesAt,
  TOPOLOGY_VARIABLES,
  overridesOf,
  type Variable,
} from "../kube/operators/topology/variables.js";
export { parseQuantity, UNIT } from "../kube/quantity.js";
export { isUntouched, itemKey } from "../kube/schema/correlate.js";
export { withDefaults } from "../kube/schema/defaults.js";
export { schemaInCrd, servedByCrd } from "../kube/schema/documents.js";
export { SchemaReader } from "../kube/schema/read.js";
export { childOf, hasRules, type KindSchema, type RuleSet, type Schema } from "../kube/schema/schema.js";
export type { BrokenRule } from "../kube/schema/validations.js";
export { isSecret } from "../kube/secrets/recognise.js";
export { holdsUnresolved, isUnresolved, PLACEHOLDERS, UNFORESEEABLE } from "../kube/unresolved.js";
export { formatVersion, isOlder, parseVersion, type Version } from "../kube/version.js";
export {
  CONTROL_PLANE_VERSIONS,
  parseGates,
  type Program,
  type ProgramVersion,
  releaseOf,
} from "../kube/versioned-programs.js";
export { podOf } from "../kube/workloads/as-admitted.js";
export {
  AUTOSCALER_KINDS,
  HORIZONTAL_AUTOSCALER,
  minimumPath,
  SCALE_TARGET,
  SCALED_OBJECT,
  scaleTargetOf,
} from "../kube/workloads/autoscaler.js";
export {
  allowedDisruptions,
  allowedDisruptionsNow,
  budgetLimitPath,
  budgetSelector,
  DISRUPTION_BUDGET,
  forbidsAllDisruption,
} from "../kube/workloads/disruption-budget.js";
export { needsEviction } from "../kube/workloads/eviction.js";
export { isSpent, MACHINES, podFamilyOf, PODS, type Family } from "../kube/workloads/family.js";
export { paceOf } from "../kube/workloads/pace.js";
export { formatAmount, usageOf, isInScope, measureOf, type Measure } from "../kube/workloads/pod-usage.js";
export { CLAIM, claimsOf, deletesItsClaims, STATEFUL_SET, STORAGE_CLASS, VOLUME } from "../kube/workloads/storage.js";
export {
  POD_TEMPLATE_PATHS,
  podTemplateOf,
  REPLICAS,
  WORKLOAD_KINDS,
  podSpecOf,
  podSpecPath,
  containersOf,
  makesPods,
} from "../kube/workloads/workload.js";
export { breachesOf, describeBreach } from "../kube/workloads/pod-security.js";
export {
  ADMISSION_POLICY,
  CONSTRAINT_TEMPLATE,
  ENFORCED_KINDS,
  isPolicyKind,
  POLICY_BINDING,
  POLICY_KINDS,
  POLICY_VARIABLES,
} from "../admission/kinds.js";
export type { Validator } from "../admission/outcome.js";
export { type AdmissionRequest, NAME_LABEL } from "../admission/request.js";
export { admission, type Denial, denialsOf } from "./admission-policy.js";
export {
  webhooksFor,
  requestOf,
  VALIDATING_WEBHOOKS,
  MUTATING_WEBHOOKS,
  reaches,
  clusterAt,
  resourceOf,
} from "./admission-request.js";
export { budgetWindows } from "./budget-windows.js";
export { controlPlaneVersionOf, WORKER_VERSION } from "./control-plane.js";
export { checkGenerated, withGenerated } from "./generated.js";
export { isDeclared } from "./in-git.js";
export { goesAnyway } from "./indirect-deletion.js";
export { installed, versionFact } from "./installed.js";
export { controlledBy, machinesOf } from "./machines.js";
export { indexMembers, newOperands, type Member, type MemberIndex } from "./members.js";
export { type Image, type ImageConfig, parseImageReference, USUAL_PLATFORMS, variantFor } from "../kube/image.js";
export { imagesPulledBy } from "./images.js";
export { mayRunOn, type Misfit, misfitOn, misfitOnAll } from "./node-fit.js";
export { newlyRefused } from "./newly-refused.js";
export * from "./network.js";
export { reportNew } from "./new-faults.js";
export * from "./references/index.js";
export { BUILT_IN_OPERATORS, isAmong, isPattern, type Link, type Operators } from "../kube/operators/catalog.js";
export {
  listed,
  type Immutable,
  type ImmutableField,
  type Loss,
  type PoolSize,
  type SizeOutcome,
} from "../kube/operators/definition.js";
export { checksIn, type WebhookCheck } from "../kube/operators/refusals.js";
export { builtInSchemas, cel, crdRules, isAheadOfCluster, patterns, schemaOf } from "./schemas.js";
export { sizeBehind, isSopsEncrypted } from "../kube/secrets/redact.js";
export { holdsSecrets } from "../kube/secrets/recognise.js";
export * from "./texts.js";
export type { GeneratedChange } from "./topology-changes.js";
export { topologyChanges, clustersReached, runningAs } from "./topology-changes.js";
export { workloadsIn, indexByPodLabels, CONTROLLER_KINDS, asksForNewPods } from "./workloads.js";
export { type Update, updatesIn } from "../predict/updates.js";
