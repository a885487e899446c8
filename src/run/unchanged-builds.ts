import { getOrAdd, oncePer, unique } from "../base/collections.js";
import { RunError } from "../base/errors.js";
import { demandAll, settle } from "../base/pending.js";
import { readingsOf } from "../kube/secrets/encodings.js";
import { isCommonWord, KnownValues } from "../kube/secrets/known-values.js";
import type { Unit } from "../render/unit.js";
import type { Workspace } from "../targets/workspace.js";

// A change may repeat a value that some other build puts into a Secret. Rendering every build would make every run
// slow, so a build is rendered only where the output repeats a value from its settings.

const LINE_VALUE = /^[ \t-]*(?:["']?[\w./-]+["']?(?:: +|=(?!=|$)))*["']?(.*?)["']?[ \t]*$/gm;
const FLOW_VALUE = /(?:: +|=|\[|, +)["']?([^\s"',\]}]+)/g;
/** Settings that many builds share: a number, a version, a quantity, an enum, a path, a host, a URL with no login. */
const ORDINARY =
  /^(?:v?\d+(?:\.\d+)+.*|\d{1,7}[A-Za-z]{0,2}|(?:[A-Z][a-z]{1,11}){1,4}(?:IP)?|\/[\w./-]*|[a-z\d-]+(?:\.[a-z\d-]+)+(?:[:/][^@]*)?|\w+:\/\/[^@]*|.*:)$/;

const SHORTEST = 6;

const mayBeSecret = (value: string): boolean =>
  value.length >= SHORTEST && !ORDINARY.test(value) && !(isCommonWord(value) && value.length < 10);

/** The plain objects of a build are no settings, and the Secrets among them are known without rendering. */
function settingsIn({ revisions: { head }, sources }: Workspace, file: string): string[] {
  const text = head.text(file) ?? "";
  const isPlain = /\.ya?ml$/.test(file) && (sources.headers(head, file)?.length ?? 0) > 0;
  if (isPlain && !/\b(?:values\w*|secretGenerator|parameters|substitute|patches)["']?:|\{\{/.test(text)) return [];
  const values = [...text.matchAll(LINE_VALUE), ...text.matchAll(FLOW_VALUE)].map(([, value = ""]) => value);
  return unique(values).filter(mayBeSecret);
}

function repeatedIn(printed: string, settings: readonly string[]): Set<string> {
  const texts = readingsOf(printed).map(({ text }) => text);
  // Indexing a value is costly, so those whose start is nowhere in the text are dropped first.
  const missing = new Set(settings.map((value) => value.slice(0, SHORTEST)));
  for (const text of texts) for (let at = 0; at < text.length; at++) missing.delete(text.slice(at, at + SHORTEST));
  const known = new KnownValues();
  known.add(settings.filter((value) => !missing.has(value.slice(0, SHORTEST))));
  return new Set(
    texts.flatMap((text) =>
      [...known.distinctiveIn(text), ...known.wordsIn(text, false)].map((span) => text.slice(...span)),
    ),
  );
}

/** The files from which a build may fill a Secret. Throws Pending. */
const filesOf = oncePer(
  (unit: Unit): readonly string[] =>
    unit.secretInputs?.() ?? [...unit.inputs, ...(unit.related ?? []), ...(unit.parent ? [unit.parent.root] : [])],
);

/** Lets the mask meet the Secrets of the builds that could be the source of something in `printed`. */
export async function noteUnchangedBuilds(workspace: Workspace, printed: string): Promise<void> {
  if (!printed.split("\n").some(mayBeSecret)) return;
  const builds = workspace.targets.flatMap(({ head }) =>
    head.filter(({ type, kinds }) => type === "build" && kinds?.has("Secret") !== false),
  );
  await settle(() => demandAll(builds, filesOf));
  const files = unique(builds.flatMap(filesOf));
  const byFile = new Map<string, string[]>();
  await settle(() => demandAll(files, (file) => getOrAdd(byFile, file, () => settingsIn(workspace, file))));

  const mask = workspace.sources.secrets;
  const settings = unique([...byFile.values()].flat());
  const shown = new Set([...repeatedIn(printed, settings)].filter((value) => mask.hide(value) === value));
  const shownIn = oncePer((values: string[]) => values.filter((value) => shown.has(value)));
  const noteSecretsOf = async (unit: Unit): Promise<void> => {
    const shared = filesOf(unit).flatMap((file) => shownIn(byFile.get(file) ?? []));
    if (shared.length === 0) return;
    try {
      await settle(() => {
        if (unit.mayHold?.("Secret", undefined) !== false) mask.note(unit.output().secrets);
      });
    } catch (error) {
      // The change does not need this build, so a missing program must not end the run.
      if (!(error instanceof RunError)) throw error;
      mask.note(shared);
    }
  };
  if (shown.size > 0) await Promise.all(builds.map(noteSecretsOf));
}
