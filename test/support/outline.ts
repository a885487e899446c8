import { defineRule } from "../../src/api/rule.js";
import { lintStates } from "./lint-states.js";

const SAMPLE_RULES = ["pool-size-bounds", "unreadable-manifest"];

/** `rule file:line [targets]` for the two rules that the samples provoke. */
export const placesIn = ({ findings }) =>
  findings
    .filter(({ rule }) => SAMPLE_RULES.includes(rule))
    .map(({ rule, location, targets }) => `${rule} ${location.file}:${location.line} [${targets}]`);

/** `target verb Kind namespace/name` for everything in the plan. */
export const planIn = ({ plan }) =>
  plan.flatMap((entry) =>
    ["created", "changed", "deleted", "abandoned"].flatMap((verb) =>
      entry[verb].map(
        ({ kind, namespace, name }) => `${entry.target} ${verb} ${kind} ${namespace ? `${namespace}/` : ""}${name}`,
      ),
    ),
  );

export const unreadIn = ({ skipped }) =>
  skipped
    .filter(({ rule }) => !rule)
    .map(({ reason }) => reason)
    .join("\n");

/** Lints `files` against the same files with `edits`, where null deletes. */
export const lintEdit = (files, edits, options = {}) =>
  lintStates({ base: files, head: { ...files, ...edits }, ...options });

/** Everything that `files` render to, by `Kind name`, with its applier and target. */
export async function renderAll(files, options = {}) {
  const seen = {};
  const check = ({ object, applier }, { target }) => {
    seen[`${object.kind} ${object.metadata.name}`] = { object, applier, target };
  };
  const rules = [defineRule({ id: "witness", summary: "Records what it is shown", kinds: "all", check })];
  const report = await lintStates({ base: files, head: files, all: true, rules, ...options });
  return { seen, report };
}
