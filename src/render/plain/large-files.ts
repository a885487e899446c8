import type { Side } from "../../base/side.js";
import { twinsOf } from "../../manifest/chunks.js";
import { changedUnits, type Target, type Unit } from "../unit.js";
import { DocumentUnit } from "./document-unit.js";
import { FileUnit } from "./file-unit.js";

const MANY_OBJECTS = 200;

const isLarge = (unit: Unit | undefined): unit is FileUnit =>
  unit instanceof FileUnit && (unit.headers?.length ?? 0) >= MANY_OBJECTS;

/** Undefined where a document cannot be scanned, or where two edited ones could not be told apart. */
function documentsOf(base: FileUnit, head: FileUnit): Record<Side, Unit[]> | undefined {
  const [before, after] = [base.documents, head.documents];
  if (!before || !after) return undefined;
  const twins = twinsOf(before, after);
  const atHead = after.map((chunk, index) => new DocumentUnit(head, chunk, twins[index] && index));
  const places = new Map(twins.map((twin, index) => [twin, index]));
  const atBase = before.map((chunk) => {
    const place = places.get(chunk);
    // Each side has its own applier. With none, one unit serves both.
    const shared = place === undefined || (base.parent ?? head.parent) ? undefined : atHead[place];
    return shared ?? new DocumentUnit(base, chunk, place);
  });
  const areDistinct = (units: DocumentUnit[]): boolean => {
    const ids = units.filter(({ place }) => place === undefined).map(({ id }) => id);
    return new Set(ids).size === ids.length;
  };
  return areDistinct(atBase) && areDistinct(atHead) ? { base: atBase, head: atHead } : undefined;
}

/** Takes each large edited file apart, so that an edit to one of its documents does not cost parsing them all. */
export function withLargeFilesSplit(target: Target): Target {
  const changed = changedUnits(target);
  const atBase = new Map(changed.base.map((unit) => [unit.id, unit]));
  const parts = new Map<Unit, Unit[]>();
  for (const head of changed.head.filter(isLarge)) {
    const base = atBase.get(head.id);
    if (!isLarge(base) || base.namespace !== head.namespace) continue;
    const documents = documentsOf(base, head);
    if (documents) parts.set(base, documents.base).set(head, documents.head);
  }
  if (parts.size === 0) return target;
  const split = (units: Unit[]): Unit[] => units.flatMap((unit) => parts.get(unit) ?? unit);
  return { ...target, base: split(target.base), head: split(target.head) };
}
