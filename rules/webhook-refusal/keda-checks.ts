import { SCALED_OBJECT } from "../../src/rule-kit/index.js";
import { type Check, isSet, under, type Webhook } from "./webhook.js";

const TRIGGERS: Check[] = [
  { at: "triggers", holds: "self.size() > 0", says: "is empty", fix: "add a trigger" },
  {
    at: "triggers",
    holds: "[self.filter(one, has(one.name)).map(one, one.name)].all(names, names.distinct() == names)",
    says: "has two with the same name",
    fix: "give each trigger its own name",
  },
  {
    at: "triggers.*",
    field: "useCachedMetrics",
    holds: "!self.useCachedMetrics || !(self.type in ['cpu', 'memory', 'cron'])",
    says: "is not for this type of trigger",
    fix: "remove it",
  },
];

const HAS_EVENT_TRIGGER = "object.spec.triggers.exists(one, !(one.type in ['cpu', 'memory']))";

const SCALING: Check[] = [
  {
    at: "fallback",
    holds: "self.failureThreshold >= 0 && self.replicas >= 0",
    says: "has a negative number",
    fix: "use 0 or more",
  },
  {
    at: "fallback",
    holds: `${isSet("spec.advanced.scalingModifiers", "object")} || ${HAS_EVENT_TRIGGER}`,
    says: "needs a trigger other than cpu and memory",
    fix: "remove the fallback",
  },
  {
    at: "minReplicaCount",
    holds: `self > 0 || ${HAS_EVENT_TRIGGER}`,
    says: "needs a trigger other than cpu and memory",
    fix: "set it to 1",
  },
];

/** The order of the replica counts is for pool-size-bounds. */
export const KEDA: Webhook[] = [
  {
    kind: SCALED_OBJECT,
    checks: [
      {
        at: "metadata.name",
        holds: `self.size() <= (${isSet("spec.advanced.horizontalPodAutoscalerConfig.name", "object")} ? 63 : 54)`,
        says: "is too long for the name of its HorizontalPodAutoscaler",
        fix: "use at most 54 characters",
      },
      ...under("spec", [...TRIGGERS, ...SCALING]),
    ],
  },
  { kind: "ScaledJob.keda.sh", checks: under("spec", TRIGGERS) },
].map((webhook) => ({ operator: "KEDA", ...webhook }));
