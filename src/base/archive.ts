import { Parser, type ReadEntry } from "tar";
import { messageOf } from "./errors.js";
import { resolveInside } from "./paths.js";

// Helm's own limit for a chart, once it is decompressed.
const MAX_UNPACKED_BYTES = 100 * 1024 * 1024;

/** The plain files of a tar archive, compressed or not. A string says why it cannot be read. `links` gains its symbolic links. */
export function unpack(archive: Buffer, links?: Map<string, string>): Promise<Map<string, Buffer> | string> {
  return new Promise((resolve) => {
    const files = new Map<string, Buffer>();
    let size = 0;
    const parser = new Parser({ strict: true });
    parser.on("entry", (entry: ReadEntry) => {
      const path = resolveInside("", entry.path);
      if ((size += entry.size) > MAX_UNPACKED_BYTES)
        parser.abort(new Error(`it unpacks to more than ${MAX_UNPACKED_BYTES >> 20} MiB`));
      const chunks: Buffer[] = [];
      entry.on("data", (chunk) => chunks.push(chunk));
      entry.on("end", () => {
        if (path && entry.type === "SymbolicLink") links?.set(path, entry.linkpath ?? "");
        if (path && /^(Old|Contiguous)?File$/.test(entry.type)) files.set(path, Buffer.concat(chunks));
      });
    });
    parser.on("error", (error) => resolve(messageOf(error)));
    parser.on("end", () => resolve(files));
    parser.end(archive);
  });
}
