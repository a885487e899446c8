// Finds where a change moves the version of Kubernetes, Flux or Argo CD, and which targets that program judges.
import type { Location, Skipped } from "../../api/report.js";
import { oncePer, unique } from "../../base/collections.js";
import { equal, type Path } from "../../base/json.js";
import { nameOf } from "../../base/paths.js";
import { type Side, SIDES } from "../../base/side.js";
import { valueOf } from "../../kube/lookup.js";
import type { KubeObject } from "../../kube/object.js";
import { parseVersion } from "../../kube/version.js";
import { type Program, type ProgramVersion, releaseOf, versionSetBy } from "../../kube/versioned-programs.js";
import type { ObjectChange } from "../../predict/change.js";
import type { TargetState } from "../../predict/target-state.js";
import type { Target } from "../../render/unit.js";
import { installsInChanged } from "../../targets/installed-appliers.js";
import type { TargetLayout } from "../../targets/options.js";
import { installedVersion } from "../program-versions.js";
import type { CheckContext } from "../run-target.js";

type Setting = Omit<ProgramVersion, "isCertain">;

/** One program's version in one target, before and after the change. */
export interface Move {
  program: Program;
  from: Setting;
  to: Setting;
  target: string;
  /** Why it may be another cluster's version. */
  doubt?: string | undefined;
  /** The object that sets the version, where one does. */
  change?: ObjectChange;
  path?: Path;
  /** The line of the version. Throws Pending. */
  locate(): Location;
}

/** The Kubernetes versions that the configuration names on each side. */
export interface ConfiguredVersions extends Record<Side, Pick<TargetLayout, "kubeVersion" | "targets">> {
  file: string;
}

const differ = (from: Setting, to: Setting): boolean =>
  releaseOf(from) !== releaseOf(to) || !equal({ ...from.gates }, { ...to.gates });

function inConfiguration(versions: ConfiguredVersions, { workspace, tracer }: CheckContext): Move[] {
  const { file, head } = versions;
  if (!workspace.edges.isChanged(file) || workspace.selection.kubeVersion !== undefined) return [];
  return workspace.selected.flatMap(({ name }) => {
    const ownIn = ({ targets }: typeof head): string | undefined =>
      targets.find((one) => one.name === name)?.kubeVersion;
    const [from, to] = SIDES.map((side) => parseVersion(ownIn(versions[side]) ?? versions[side].kubeVersion));
    if (!from || !to || !differ({ version: from }, { version: to })) return [];
    const at = ownIn(head) === undefined ? [0, "kubeVersion"] : [0, "targets", name, "kubeVersion"];
    const locate = (): Location => tracer.locator.atPath("head", file, at, true);
    return { program: "Kubernetes", from: { version: from }, to: { version: to }, target: name, locate };
  });
}

const clustersAmong = oncePer((objects: readonly KubeObject[]) =>
  unique(objects.flatMap((object) => versionSetBy(object)?.cluster ?? [])),
);

/** The targets that a control plane runs: those with its cluster's name, or else perhaps the one that holds it. */
function runBy(
  cluster: string,
  change: ObjectChange,
  releases: readonly string[],
  state: TargetState,
  run: CheckContext,
): Pick<Move, "target" | "doubt">[] {
  const named = run.workspace.targets.filter(({ name }) => nameOf(name) === cluster);
  if (named.length > 0) return named.map(({ name }) => ({ target: name }));
  const known =
    run.versionOf("Kubernetes", state)?.version ??
    parseVersion(valueOf(state.source?.serverVersion() ?? { status: "absent" }));
  if (known && !releases.includes(releaseOf({ version: known }))) return [];
  // A management cluster holds many, and none of them need be its own.
  const clusters = clustersAmong(state.head.list(change.ref.kind).items);
  return clusters.length > 1 ? [] : [{ target: state.name, doubt: `if they run in the cluster ${cluster}` }];
}

function inObjects(state: TargetState, run: CheckContext, skipped: Skipped[]): Move[] {
  return state.changes.flatMap((change) => {
    const to = change.type === "modified" ? versionSetBy(change.head) : undefined;
    const from = to && versionSetBy(change.base);
    if (!to || from?.program !== to.program || !differ(from, to) || !run.wants(change.declaration.unit)) return [];
    const { program, cluster } = to;
    const path = releaseOf(from) === releaseOf(to) ? [...to.path.slice(0, -1), "args"] : to.path;
    const locate = (): Location => run.tracer.trace(change.delta, path, state.name);
    const judged =
      cluster === undefined ? [{ target: state.name }] : runBy(cluster, change, [from, to].map(releaseOf), state, run);
    if (judged.length === 0) {
      const reason = `no target has the name of the cluster ${cluster ?? ""}, so its objects were not checked under Kubernetes ${releaseOf(to)}`;
      skipped.push({ reason, file: change.declaration.unit.root });
    }
    return judged.map((where) => ({ ...where, program, from, to, change, path, locate }));
  });
}

const TOOLS = { Flux: "flux", "Argo CD": "argo", Kubernetes: undefined };

/** A version that only the text of a file shows, as that of a remote base or of an operator's settings. */
function inFiles({ workspace, tracer }: CheckContext): Move[] {
  const programs = unique(installsInChanged(workspace.revisions, "head").map(({ program }) => program));
  const movesOf = (program: Program, target: Target): Move[] => {
    const [from, to] = SIDES.map((side) =>
      installedVersion(program, { name: target.name, units: target[side] }, side, workspace),
    );
    if (!from || !to || !differ(from, to) || !workspace.edges.isChanged(to.file)) return [];
    if (!to.isCertain && !target.head.some(({ applier }) => applier.tool === TOOLS[program])) return [];
    const doubt = to.isCertain ? undefined : `if this is the ${program} that applies them`;
    return [
      { program, from, to, target: target.name, doubt, locate: () => tracer.locator.atLine("head", to.file, to.line) },
    ];
  };
  return programs.flatMap((program) => workspace.selected.flatMap((target) => movesOf(program, target)));
}

/** At most one for each program and target. Throws Pending. */
export function findMoves(
  states: readonly TargetState[],
  versions: ConfiguredVersions | undefined,
  run: CheckContext,
): { moves: Move[]; skipped: Skipped[] } {
  const skipped: Skipped[] = [];
  const selected = new Set(run.workspace.selected.map(({ name }) => name));
  const all = [
    ...(versions ? inConfiguration(versions, run) : []),
    ...states.flatMap((state) => inObjects(state, run, skipped)),
    ...inFiles(run),
  ].filter(({ target }) => selected.has(target));
  const byKey = new Map<string, Move>();
  for (const move of all) {
    const key = `${move.program} ${move.target}`;
    if (!byKey.has(key)) byKey.set(key, move);
  }
  return { moves: [...byKey.values()], skipped };
}
