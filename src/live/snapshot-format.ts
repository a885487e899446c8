import { Ajv, type ValidateFunction } from "ajv";
import schema from "../../schemas/snapshot.schema.json" with { type: "json" };
import { RunError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { GroupKind, KubeObject } from "../kube/object.js";

export const SNAPSHOT_VERSION = 1;

export interface RecordedKind {
  namespaces?: string[] | undefined;
  forbidden?: string[] | undefined;
  objects: Record<string, KubeObject[]>;
}

/** schemas/snapshot.schema.json describes each field. */
export interface SnapshotFile {
  lintManifestsSnapshot: typeof SNAPSHOT_VERSION;
  takenAt: string;
  context?: string | undefined;
  target?: string | undefined;
  defaultNamespace?: string | undefined;
  serverVersion?: string | undefined;
  served?: Record<GroupKind, string[]>;
  undiscovered?: string[];
  everyKind?: boolean;
  kinds: Record<GroupKind, RecordedKind>;
  openApi?: Record<string, JsonObject> | undefined;
}

let validate: ValidateFunction<SnapshotFile> | undefined;

export function checkSnapshot(document: JsonObject, file: string): SnapshotFile {
  const version = document.lintManifestsSnapshot;
  if (typeof version === "number" && version > SNAPSHOT_VERSION) {
    throw new RunError(
      `${file} is a snapshot of format ${version}, and this release reads format ${SNAPSHOT_VERSION}; upgrade lint-manifests`,
    );
  }
  validate ??= new Ajv({ meta: false, validateSchema: false }).compile<SnapshotFile>(schema);
  if (validate(document)) return document;
  const { instancePath = "", message = "" } = validate.errors?.[0] ?? {};
  throw new RunError(
    `${file} is a damaged snapshot (${instancePath || "it"} ${message}); take it again with lint-manifests snapshot`,
  );
}

/** One object to a line, so that a committed snapshot has a readable diff. */
export function formatSnapshot({ kinds, served, openApi, ...header }: SnapshotFile): string {
  const block = (brackets: string, lines: string[]): string =>
    lines.length === 0 ? brackets : `${brackets.charAt(0)}\n${lines.join(",\n")}\n${brackets.charAt(1)}`;
  const plain = (value: unknown): string => JSON.stringify(value);
  const members = <T>(record: Record<string, T | undefined>, format: (value: T) => string = plain): string[] =>
    Object.entries(record).flatMap(([key, value]) => (value === undefined ? [] : `${plain(key)}: ${format(value)}`));
  const formatKind = ({ objects, ...coverage }: RecordedKind): string => {
    const versions = members(objects, (items) => block("[]", items.map(plain)));
    return `{${[...members(coverage), `"objects": {${versions.join(", ")}}`].join(", ")}}`;
  };
  return `${block("{}", [
    ...members(header),
    ...members({ kinds }, (record) => block("{}", members(record, formatKind))),
    ...members<object>({ served, openApi }, (record) => block("{}", members({ ...record }))),
  ])}\n`;
}
