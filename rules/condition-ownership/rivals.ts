import {
  compareText,
  CONTROLLER_TEXT,
  DEPLOYMENT,
  equal,
  finderBy,
  groupBy,
  isDeclared,
  keyOf,
  refOf,
  type Context,
  type KubeObject,
} from "../../src/rule-kit/index.js";
import { instanceOf, type Instance } from "./instance.js";

export type Clash = "active" | "standby" | "starved";

export function running(deployment: KubeObject | undefined): Instance | undefined {
  const instance = instanceOf(deployment);
  return instance !== "unknown" && instance && instance.settings.replicas > 0 ? instance : undefined;
}

export function previously({ controller: { deployment } }: Instance, context: Context): Instance | undefined {
  const change = context.changeOf(refOf(deployment));
  return running(change ? change.before : deployment);
}

function clashOf(one: Instance | undefined, other: Instance | undefined): Clash | undefined {
  if (!one || !other) return undefined;
  const [a, b] = [one.settings, other.settings];
  if (!a.duties.some((duty) => b.duties.includes(duty))) return undefined;
  const overlap = (["namespace", "filter"] as const).every(
    (key) => a[key] === "" || b[key] === "" || a[key] === b[key],
  );
  if (a.lease !== undefined && a.lease === b.lease) return overlap ? "standby" : "starved";
  return overlap ? "active" : undefined;
}

/** A running controller, with what it was before the change. */
interface Party {
  now: Instance;
  old: Instance | undefined;
  /** Orders two rivals, so that their one finding lands on the one that the change did most to. */
  blame: string;
}

function partyOf(now: Instance, context: Context): Party {
  const old = previously(now, context);
  const { deployment } = now.controller;
  const rank = !old ? 3 : !equal(old.settings, now.settings) ? 2 : Number(isDeclared(deployment, context));
  return { now, old, blame: `${rank} ${keyOf(deployment)}` };
}

const byBlame = (a: Party, b: Party): number => compareText(a.blame, b.blame);

/** All that a clash depends on. */
function stanceOf(instance: Instance | undefined): string {
  const { duties, lease, namespace, filter } = instance?.settings ?? {};
  return JSON.stringify([duties, lease, namespace, filter]);
}

const hasMoved = ({ now, old }: Party): boolean => stanceOf(now) !== stanceOf(old);

/** The least to blame first. Two parties speak for all of the same stance, since one of them may be the asker. */
function partiesIn(context: Context): Record<"all" | "moved", Party[]> {
  const parties = context
    .search(DEPLOYMENT, CONTROLLER_TEXT)
    .flatMap((one) => running(one) ?? [])
    .map((instance) => partyOf(instance, context))
    .sort(byBlame);
  const alike = groupBy(parties, ({ now, old }) => stanceOf(now) + stanceOf(old));
  const all = [...alike.values()].flatMap((same) => same.slice(0, 2)).sort(byBlame);
  return { all, moved: all.filter(hasMoved) };
}

const filedUnder = finderBy(({ now: { settings } }: Party) =>
  settings.duties.flatMap((duty) => [
    duty,
    ...(["lease", "namespace", "filter"] as const).map((key) => `${duty} ${key} ${settings[key] ?? ""}`),
  ]),
);

/** The keys under which every party is filed whose scope overlaps this one. */
function scopeKeys({ settings }: Instance): string[] {
  const key = (["namespace", "filter"] as const).find((one) => settings[one] !== "");
  return settings.duties.flatMap((duty) => (key ? [`${duty} ${key} `, `${duty} ${key} ${settings[key]}`] : duty));
}

function leaseKeys({ settings: { duties, lease } }: Instance): string[] {
  return lease === undefined ? [] : duties.map((duty) => `${duty} lease ${lease}`);
}

/** The clashes that the change brings a controller into, or under `--all` every one. */
export function rivalryOf(
  instance: Instance,
  context: Context,
): { worst: { rival: Instance; clash: Clash } | undefined; hasActive: boolean } {
  const own = partyOf(instance, context);
  const parties = context.memo("parties", () => partiesIn(context))[context.all || hasMoved(own) ? "all" : "moved"];
  const first = (clash: Clash): Party | undefined => {
    const isRival = ({ now, old, blame }: Party): boolean =>
      blame !== own.blame && clashOf(own.now, now) === clash && (context.all || clashOf(own.old, old) !== clash);
    const keys = clash === "starved" ? leaseKeys(instance) : scopeKeys(instance);
    return keys.flatMap((key) => filedUnder(parties, key).find(isRival) ?? []).sort(byBlame)[0];
  };
  const clashes = (["active", "starved", "standby"] as const).flatMap((clash) => {
    const rival = first(clash);
    return rival ? { rival: rival.now, clash, isBlamed: own.blame > rival.blame } : [];
  });
  return { worst: clashes.find(({ isBlamed }) => isBlamed), hasActive: clashes[0]?.clash === "active" };
}
