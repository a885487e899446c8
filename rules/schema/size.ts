import { getObject, sizeBehind, type GroupKind, type Json, type KindSchema } from "../../src/rule-kit/index.js";
import { Checklist } from "./checklist.js";
import { invalid } from "./problem.js";

const MIB = 1024 * 1024;
const MAX_REQUEST_BYTES = 3 * MIB;
/** etcd's default, which a cluster may raise. */
const MAX_STORED_BYTES = 1.5 * MIB;

function dataBytes({ object }: Checklist, kind: GroupKind): number {
  const sizeOf = (value: Json | undefined, field: string): number =>
    kind === "Secret"
      ? sizeBehind(value)
      : Buffer.byteLength(typeof value === "string" ? value : "", field === "data" ? "utf8" : "base64");
  return ["data", "binaryData", "stringData"]
    .flatMap((field) => Object.values(getObject(object, field) ?? {}).map((value) => sizeOf(value, field)))
    .reduce((sum, size) => sum + size, 0);
}

export function checkSize(list: Checklist, kind: GroupKind, schema: KindSchema | undefined): void {
  if (kind === "ConfigMap" || kind === "Secret") {
    const field = ["data", "binaryData", "stringData"].find((name) => list.object[name]) ?? "data";
    if (dataBytes(list, kind) > MIB)
      list.add(invalid([field], "must hold at most 1 MiB", "split it, or move the bulk to a volume"));
    return;
  }
  const { length } = JSON.stringify(list.object);
  if (length <= MAX_STORED_BYTES) return;
  const [field = "spec"] = Object.keys(list.object).sort(
    (a, b) => JSON.stringify(list.object[b] ?? null).length - JSON.stringify(list.object[a] ?? null).length,
  );
  const says = (limit: string): string => `makes the object larger than the ${limit}`;
  if (length > MAX_REQUEST_BYTES)
    list.add(invalid([field], says("3 MiB that the API server accepts"), "split the object"));
  // Built-in kinds are stored in a denser form.
  else if (!schema?.isNative)
    list.add({
      ...invalid([field], says("1.5 MiB that etcd stores by default"), "split the object"),
      severity: "warning",
    });
}
