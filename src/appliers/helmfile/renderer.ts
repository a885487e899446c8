import { getOrAdd, oncePer, unique } from "../../base/collections.js";
import { digest } from "../../base/digest.js";
import { getString, getStrings } from "../../base/json.js";
import { parentOf } from "../../base/paths.js";
import { demandAll, lazy, type Lazy } from "../../base/pending.js";
import type { Applier } from "../../kube/apply/applier.js";
import type { RenderContext } from "../../render/context.js";
import type { Obstacle } from "../../render/fetched-unit.js";
import { installedRelease } from "../../render/helm/installed.js";
import { HELM } from "../../render/helm/release.js";
import type { Build, Discovered, Renderer } from "../../render/renderer.js";
import type { Output, Unit } from "../../render/unit.js";
import { HELM_BEHAVIOUR } from "../helm/behaviour.js";
import { fetchObstacle, NO_KINDS } from "../sync.js";
import { type HelmfileRelease, helmReleaseOf, releasesOf } from "./releases.js";
import { filesNamed, loadStates, Unfollowable } from "./state.js";
import { filesReadBy } from "./templates.js";

const STATE_FILE = /(^|\/)(helmfile\.ya?ml|helmfile\.d\/[^/]+\.ya?ml)(\.gotmpl)?$/;
const DEFAULT_ENVIRONMENT = "default";

// A release that leaves the state is not uninstalled. Only `installed: false` does that.
const APPLIER: Applier = {
  tool: "helm",
  behaviour: HELM_BEHAVIOUR,
  prune: true,
  createsNamespace: true,
  deletesWithOwner: false,
  applies: "always",
  adopts: false,
  ignored: [],
};

interface Resolved {
  releases: HelmfileRelease[];
  obstacle?: Unfollowable;
  files: string[];
  environments: string[];
}

async function resolve(render: RenderContext, file: string, environment: string): Promise<Resolved> {
  const loading = { render, environment, files: new Set<string>(), environments: new Set<string>() };
  const outcome = await loadStates(file, loading)
    .then(async (states) => ({
      releases: (await Promise.all(states.map((state) => releasesOf(render, state, environment)))).flat(),
    }))
    .catch((error: unknown) => {
      if (error instanceof Unfollowable) return { releases: [], obstacle: error };
      throw error;
    });
  return { ...outcome, files: [...loading.files], environments: [...loading.environments] };
}

/** Loading the default environment shows which others there are. */
async function resolveAll(render: RenderContext, file: string): Promise<Map<string, Resolved>> {
  const first = await resolve(render, file, DEFAULT_ENVIRONMENT);
  const names = first.environments.length > 0 ? first.environments : [DEFAULT_ENVIRONMENT];
  return new Map(
    await Promise.all(
      names.map(
        async (name) => [name, name === DEFAULT_ENVIRONMENT ? first : await resolve(render, file, name)] as const,
      ),
    ),
  );
}

function applierUnit(id: string, root: string, inputs: string[], output: Output): Unit {
  return {
    type: "applier",
    id,
    root,
    inputs,
    key: digest(output),
    applier: APPLIER,
    kinds: NO_KINDS,
    output: () => output,
  };
}

function releaseUnits(render: RenderContext, release: HelmfileRelease, target: string | undefined): Unit[] {
  const { spec, state } = release;
  const [name = "", namespace] = [getString(spec, "name"), getString(spec, "namespace")];
  const id = `helmfile ${namespace ?? ""}/${name}: `;
  const isInstalled = spec.installed !== false && getString(spec, "labels.installedTemplate")?.trim() !== "false";
  const helm = isInstalled ? helmReleaseOf(render, release) : undefined;
  let obstacle: Obstacle | undefined;
  if (helm && !("chart" in helm)) obstacle = helm;
  else if (helm && typeof helm.chart !== "string") obstacle = fetchObstacle(render, helm.chart);
  const own = [...getStrings(spec, "values"), ...getStrings(spec, "secrets")].flatMap(
    (entry) => filesNamed(render.tree, parentOf(state.file), entry) ?? [],
  );
  const read = own.flatMap((file) => filesReadBy(render.tree.text(file) ?? "", parentOf(file)));
  const inputs = [...state.files, ...read, ...(obstacle ? own : [])];
  if (obstacle) {
    const key = digest([
      id,
      helm !== obstacle ? helm : [spec, release.scope],
      own.map((file) => render.tree.files.get(file)),
    ]);
    const output =
      "why" in obstacle
        ? {
            gaps: [
              {
                reason: `what release ${name} applies is unknown: ${obstacle.why}`,
                remedy: obstacle.remedy,
                file: state.file,
                key,
                namespace,
              },
            ],
          }
        : { failure: { message: `release ${name}: ${obstacle.problem}`, file: state.file, near: [obstacle.near] } };
    return [applierUnit(id, state.file, inputs, { objects: [], ...output })];
  }
  const parent = applierUnit(id, state.file, inputs, { objects: [] });
  if (!helm || !("chart" in helm)) return [parent];
  const placement = { id, applier: APPLIER, namespace, parent, target };
  return [parent, ...installedRelease(render, helm, placement, "install")];
}

function unitsOf(
  render: RenderContext,
  file: string,
  { releases, obstacle, files }: Resolved,
  target: string | undefined,
): Unit[] {
  // Whatever else lies beside a state that cannot be followed may feed it.
  const inputs = obstacle
    ? unique([
        ...render.tree.filesUnder(parentOf(file)).filter((other) => /\.gotmpl$|values.*\.ya?ml$/.test(other)),
        ...files,
      ])
    : files;
  const { message = "", remedy, isFault, file: place = file } = obstacle ?? {};
  const key = digest(inputs.map((input) => render.tree.files.get(input)));
  const trouble = isFault
    ? { failure: { message, remedy, file: place, near: [] } }
    : obstacle && { gaps: [{ reason: message, remedy, file: place, key }] };
  return [
    applierUnit(`helmfile ${file}`, file, inputs, { objects: [], ...trouble }),
    ...releases.flatMap((release) => releaseUnits(render, release, target)),
  ];
}

const RELEASES = Buffer.from("releases:");

/** `helmfile -f` takes a file of any name, which is then known by its keys. */
function isState({ tree }: RenderContext, file: string): boolean {
  if (file.includes("helmfile") && STATE_FILE.test(file)) return true;
  if (!/\.ya?ml(\.gotmpl)?$/.test(file) || !tree.bytes(file)?.includes(RELEASES)) return false;
  const text = tree.text(file) ?? "";
  return (
    /^releases:/m.test(text) &&
    /^(repositories|helmDefaults|bases|environments):/m.test(text) &&
    /^[ -]+chart:/m.test(text) &&
    !/^kind:/m.test(text)
  );
}

const loadsIn = oncePer<RenderContext, Map<string, Lazy<Map<string, Resolved>>>>(() => new Map());

function find(render: RenderContext): Discovered {
  const roots = render.tree.declarations.filter((file) => isState(render, file));
  const resolvedAt = (file: string): Map<string, Resolved> =>
    getOrAdd(loadsIn(render), file, () => lazy(() => resolveAll(render, file), false)).get();
  demandAll(roots, resolvedAt);
  const builds = roots.map((file): Build => {
    const environments = resolvedAt(file);
    const [only, ...others] = environments.keys();
    return {
      file,
      folder: /(^|\/)helmfile\.ya?ml/.test(file) ? parentOf(file) : file,
      standsAlone: true,
      variants: () =>
        new Map(
          others.length > 0 || only !== DEFAULT_ENVIRONMENT ? [...environments.keys()].map((name) => [name, file]) : [],
        ),
      units({ target = "" }, { variant = environments.has(target) ? target : DEFAULT_ENVIRONMENT }) {
        const resolved = environments.get(variant) ?? environments.get(only ?? "");
        return resolved ? unitsOf(render, file, resolved, target) : [];
      },
    };
  });
  const used = roots.flatMap((file) =>
    [...resolvedAt(file).values()].flatMap((resolved) =>
      unitsOf(render, file, resolved, undefined).flatMap(({ inputs }) => inputs.filter((input) => input !== file)),
    ),
  );
  return { builds, used, owns: (file) => roots.includes(file) };
}

/** Helmfile is found as a renderer is, and applies as Helm does. */
export const helmfileRenderer: Renderer = { builder: HELM, find };
