import { RunError } from "../base/errors.js";
import { nameOf } from "../base/paths.js";
import { listOf } from "../base/prose.js";
import type { LiveSource } from "../live/source.js";
import type { Target } from "../render/unit.js";
import { areApart } from "../targets/overlap.js";
import type { Workspace } from "../targets/workspace.js";

/** `prod`, in `admin@prod` or in an EKS context's `arn:…:cluster/prod`. */
const clusterIn = (context: string): string => context.replace(/^.*[@/]/, "");

/** The names of the reached targets that live state belongs to. It is never compared with another cluster's. */
export function targetsOfLive(live: LiveSource, reached: Target[], workspace: Workspace): Set<string> {
  const { targets, config, sides } = workspace;
  const others = (target: Target): Target[] => targets.filter(({ name }) => name !== target.name);
  const clusters = targets.filter(({ isCluster }) => isCluster);
  const isClear = (target: Target): boolean =>
    clusters.length < 2 && !others(target).some((other) => areApart(target, other, sides));
  if (workspace.selection.target !== undefined) return new Set(reached.map(({ name }) => name));

  const tests = [
    (target: Target, name: string) =>
      config.targets.some((given) => given.name === target.name && given.context === name),
    (target: Target, name: string) => target.name === name && (target.isCluster || name !== "default"),
    (target: Target, name: string) => nameOf(target.name) === clusterIn(name) && target.name !== "default",
  ];
  const named = tests
    .map((test) => targets.filter((target) => live.names.some((name) => test(target, name))))
    .find((found) => found.length === 1);
  const unclear = reached.filter((target) => !isClear(target));
  if (!named && unclear.length > 0) {
    const choices = listOf(targets.filter((target) => target.isCluster || !isClear(target)).map(({ name }) => name));
    throw new RunError(`${live.label} could belong to any of ${choices}; say which with --target`);
  }
  return new Set(
    reached.filter((target) => !unclear.includes(target) || target.name === named?.[0]?.name).map(({ name }) => name),
  );
}
