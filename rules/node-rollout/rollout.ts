import type { Fact, KubeObject, PathLike } from "../../src/rule-kit/index.js";

/** The nodes that one edit replaces. */
export interface Rollout {
  /** The edited field. */
  path: PathLike;
  /** Whose nodes they are, in words. */
  subject: string;
  /** Undefined where it is unknown. */
  count: number | undefined;
  /** The nodes' names, as far as live state shows them. */
  nodes: string[];
  /** Where the edit only may replace them: what decides it, to follow the word "if". */
  condition?: string | undefined;
  /** Karpenter's NodePools, whose own budgets apply too. */
  nodePools?: KubeObject[];
  /** The setting that ends a blocked drain by force. */
  deadline?: Fact | undefined;
  /** Tells apart several rollouts from one edit. */
  key?: string;
}
